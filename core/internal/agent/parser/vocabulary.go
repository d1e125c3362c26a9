package parser

import "time"

// The first weights hold how common each word is in questions. A word has two places, as in a Bloom filter.
const vocabularySize = 1 << 17

// A word at least this common keeps its meaning, though some title in a large table has it too.
const everydayLevel = 2

func vocabularyPlaces(word key) [2]key {
	return [2]key{word.with(1) % vocabularySize, word.with(2) % vocabularySize}
}

// commonness is from 0, for a word that few questions have, to 3.
func (m *Model) commonness(word key) key {
	places := vocabularyPlaces(word)
	return key(min(m.Weights[places[0]], m.Weights[places[1]]) + 0.5)
}

// Vocabulary counts, for each word, the tables whose questions have it though the table doesn't.
type Vocabulary map[key]map[*Table]bool

// Add counts the words of a question.
func (v Vocabulary) Add(t *Table, question string) {
	q := t.Read(emptyModel(), question, time.Time{}, false)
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
	m := NewModel()
	for word, tables := range v {
		for _, at := range vocabularyPlaces(word) {
			m.Weights[at] = max(m.Weights[at], float32(level(len(tables), 4, 12, 40)))
		}
	}
	return m
}
