package parser

import (
	"math/bits"
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
)

// The model tells no more rows than this apart, except for all of them.
const severalRows = 3

// rowsOf returns the documents that meet a condition, and keeps them. To read every text of a large
// corpus would take too long for scoring, so there a phrase's rows are those that have its words.
func (q *Question) rowsOf(c *condition) *toolbox.Matches {
	if c.rows != nil {
		return c.rows
	}
	phrase := c.where
	if phrase.Not != nil {
		phrase = *phrase.Not
	}
	column, err := q.Column(phrase.Field)
	if words, isText := phrase.Value.(string); err == nil && isText && column.Type == field.Text && len(q.All.Records) > maxReadRows {
		c.rows = q.Holding(words, c.where.HasNegation())
	} else {
		c.rows = q.Matching(c.where)
	}
	return c.rows
}

// countRows counts the documents that meet some tests, and tells whether all do. It stops once it has several, and one that doesn't.
func (q *Question) countRows(tests []test) (count int, isAll bool) {
	isAll = true
	for at, documents := range q.Blocks() {
		var groups [maxConditions]uint64
		for _, t := range tests {
			groups[t.group] |= q.rowsOf(t.condition).Block(at)
		}
		met := documents
		for _, t := range tests {
			met &= groups[t.group]
		}
		count, isAll = count+bits.OnesCount64(met), isAll && met == documents
		if count >= severalRows && !isAll {
			break
		}
	}
	return count, isAll
}

func (q *Question) rowsLevel(h *hypothesis) key {
	if len(h.tests) == 0 {
		return level(len(q.All.Records), 1, 2, severalRows)
	}
	rows, isAll := q.countRows(h.tests)
	// A comparison may well find nothing, and that is no reason to turn it around.
	if rows == 0 && slices.ContainsFunc(h.tests, func(t test) bool { return !t.selects }) {
		rows = 2
	}
	return level(rows, 1, 2, severalRows) + flag(isAll)
}
