package parser

import (
	"strings"

	"github.com/toolsift/toolsift/core/internal/ingest/field"
)

// No reading is surer than this if a word vetoes it.
const vetoCeiling = 0.3

// veto finds a word that a reading can't be trusted without, whatever the model of confidence says.
func (q *Question) veto(h *hypothesis) (word string, found bool) {
	for _, find := range [...]func(*hypothesis) (string, bool){q.unknownNoun, q.unknownUnit, q.oppositeEnd, q.unclearDate} {
		if word, found := find(h); found {
			return word, true
		}
	}
	return "", false
}

// unknownNoun finds what a question counts, if nothing shows that the rows are such things.
func (q *Question) unknownNoun(h *hypothesis) (noun string, found bool) {
	for i := range (span(0, len(q.tokens)) &^ h.used).tokens {
		t := &q.tokens[i]
		isCounted := q.at(i-1) == "many" || q.at(i-1) == "of" && q.at(i-2) == "number"
		toUsed, _ := t.affinityWith(h)
		isKnown := t.tie != untied || t.commonness >= everydayLevel || t.namesRows > 1 || toUsed > 0
		if isCounted && t.isContent() && !isKnown && q.subjectLevel(t) < 2 {
			return q.source(span(i, i+1)), true
		}
	}
	return "", false
}

// unknownUnit finds a word after a number that is far from its column's values, as "km" is for a column of metres.
func (q *Question) unknownUnit(h *hypothesis) (unit string, found bool) {
	for _, t := range h.tests {
		x, isNumber := t.where.Value.(float64)
		next := t.tokens.end()
		if !isNumber || t.column.Type != field.Number || t.column.mayHold(x) || next == len(q.tokens) || h.used.has(next) {
			continue
		}
		if word := &q.tokens[next]; word.isContent() && word.tie == untied && word.commonness < commonestLevel {
			return q.source(span(next, next+1)), true
		}
	}
	return "", false
}

// oppositeEnd finds a first superlative that means the other end of the column that is ranked by.
func (q *Question) oppositeEnd(h *hypothesis) (superlative string, found bool) {
	for i := 0; i < len(q.tokens) && h.shape.isRanked() && h.slots[measured] != nil; i++ {
		if t := &q.tokens[i]; strings.HasSuffix(t.text, "est") && !h.valued.has(i) {
			opposite := surelyHigh + flag(h.shape.descending)
			return t.text, t.affinities[h.slots[measured].column.at].end == opposite
		}
	}
	return "", false
}

// unclearDate finds a date whose day and month may be either way round.
func (q *Question) unclearDate(h *hypothesis) (written string, found bool) {
	var spelt mask // by a value of another column, which is the same either way
	for _, t := range h.tests {
		if t.column.class != date {
			spelt |= t.tokens
		}
	}
	for i := range q.amounts {
		if a := &q.amounts[i]; a.isUnclear && a.tokens&^spelt != 0 {
			return q.source(a.tokens), true
		}
	}
	return "", false
}
