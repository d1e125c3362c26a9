package parser

import "slices"

// The values of the features that remember an example. Each is large, as it must outweigh many others.
const (
	readingMemory = 2
	trustMemory   = 4
)

// Adapted returns a copy with the changes that a user's examples made to its weights.
func (m *Model) Adapted(changes map[int]float32) *Model {
	adapted := m.Clone()
	adapted.base = m
	for at, change := range changes {
		adapted.Weights.Add(uint32(at), change)
	}
	return adapted
}

// NewAdapter returns a Learner for a user's examples. The weights of a question's own words learn at the
// full rate. All others bear on every question, so they learn at sharedPace times that.
// It must learn from each question before its model reads the next.
func NewAdapter(adapted *Model, rate, sharedPace float32) *Learner {
	adapted.own = &ownFeatures{}
	return &Learner{Model: adapted, Rate: rate, sharedPace: sharedPace}
}

// ownFeatures finds the features of the last question read that name its whole wording, or an uncommon word of it.
type ownFeatures struct {
	keys   []key
	places Weights
}

func (o *ownFeatures) start(q *Question) {
	if o == nil {
		return
	}
	o.places.clear()
	o.keys = append(o.keys[:0], q.wording())
	for i := range q.tokens {
		if t := &q.tokens[i]; t.isContent() && t.commonness < everydayLevel {
			o.keys = append(o.keys, t.key)
		}
	}
}

func (o *ownFeatures) note(at uint32, keys []key) {
	if o == nil {
		return
	}
	for _, k := range keys {
		if slices.Contains(o.keys, k) {
			o.places.Add(at, 1)
		}
	}
}

func (l *Learner) rateAt(at uint32) float32 {
	if own := l.Model.own; own != nil && own.places.Get(at) == 0 {
		return l.Rate * l.sharedPace
	}
	return l.Rate
}

// addMemory gives an adapted model a feature for this very question and reading, so that it can learn an
// example without moving any other question.
func (q *Question) addMemory(p *part, value float32, name string, h *hypothesis) {
	if q.model.base == nil {
		return
	}
	read, inBase := q.programOf(h), part{model: q.model.base}
	keys := []key{q.wording(), keyOf(read.String())}
	// The place may hash onto another feature's, whose weight would sway a question that was never taught.
	inBase.add(name, keys...)
	if inBase.score == 0 {
		p.addValue(value, name, keys...)
	}
}

// wording is the same for questions that differ only in case, punctuation and the endings of words.
func (q *Question) wording() key {
	hash := keyOf("wording")
	for i := range q.tokens {
		if t := &q.tokens[i]; t.IsWord() {
			hash = hash.with(t.key)
		}
	}
	return hash
}
