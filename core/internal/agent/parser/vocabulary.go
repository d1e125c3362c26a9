package parser

import "time"

const (
	// A word at least this common keeps its meaning, though some title in a large table has it too.
	everydayLevel = 2
	// A word this common is no typo: "not" doesn't name Note, nor "count" Country.
	commonestLevel = 3
)

// commonnessPlace is where a model keeps how common a word is in questions.
func commonnessPlace(word key) uint32 { return uint32(keyOf("common").with(word)) % Size }

// commonness is from 0, for a word that few questions have, to 3.
func (m *Model) commonness(word key) key {
	return level(m.Weights.Get(commonnessPlace(word)), 0.9, 1.9, 2.9)
}

// Vocabulary counts, for each word, the tables whose questions have it though the table doesn't.
type Vocabulary map[key]map[*Table]bool

// Add counts the words of a question.
func (v Vocabulary) Add(t *Table, question string) {
	q := t.Read(&Model{}, question, time.Time{}, false)
	if q == nil {
		return
	}
	for _, token := range q.tokens {
		if token.tie != untied {
			continue
		}
		if v[token.key] == nil {
			v[token.key] = map[*Table]bool{}
		}
		v[token.key][t] = true
	}
}

// NewModel returns an untrained model that knows how common the words are.
func (v Vocabulary) NewModel() *Model {
	m := &Model{}
	for word, tables := range v {
		m.Weights.Add(commonnessPlace(word), float32(level(len(tables), 4, 12, 40)))
	}
	return m
}
