package rank

import (
	"slices"

	"github.com/toolsift/toolsift/core/internal/num"
)

// Ask makes a record a candidate, and moves it up.
type Ask struct {
	Record int32
	Pull   float32 // how much of the way to third place it goes
	Lift   float32 // what is added to its logit besides
	Later  float32 // what is added to it once the first hit is chosen
	Pinned bool    // it comes before every record that isn't pinned
}

// pullMargin is how far past third place a full pull goes, in logits.
const pullMargin = 0.2

// Candidate is how the ranker judged a record before any Ask.
type Candidate struct {
	Record       int32
	Logit        float32 // as the first hit
	Cosine       float32
	KeywordShare float32 // of the best keyword score
}

// AppendCandidates appends the candidates of the last Rank.
func (s *Searcher) AppendCandidates(to []Candidate) []Candidate {
	for i := range s.pool {
		c := &s.pool[i]
		to = append(to, Candidate{c.Record, c.outputs[0], c.Cosine, c.Keyword / (s.summary.keyword + keywordFloor)})
	}
	return to
}

// Words returns how many searchable words the query has.
func (p *Plan) Words() int { return p.words }

// CopyTo makes to a copy that can be edited. It shares the vectors, which no edit changes.
func (p *Plan) CopyTo(to *Plan) {
	terms, clauses, asks := to.Terms[:0], to.Clauses[:0], to.Asks[:0]
	*to = *p
	to.Terms, to.Clauses, to.Asks = append(terms, p.Terms...), append(clauses, p.Clauses...), append(asks, p.Asks...) //nolint:gocritic // reuses to's memory
}

// Clone returns a copy that outlives the next Parse.
func (p *Plan) Clone() *Plan {
	c := new(Plan)
	p.CopyTo(c)
	c.Vector, c.Named, c.Seams = slices.Clone(p.Vector), slices.Clone(p.Named), slices.Clone(p.Seams)
	c.ungated = slices.Clone(p.ungated)
	for i := range c.Clauses {
		c.Clauses[i].Vector = slices.Clone(c.Clauses[i].Vector)
	}
	return c
}

// Split starts a new clause at one of the seams. Both halves keep the vector, so nothing is embedded again.
func (p *Plan) Split(at int) {
	clause := slices.IndexFunc(p.Clauses, func(c Clause) bool { return c.Start < at && at < c.End })
	if clause < 0 || len(p.Clauses) == maxClauses {
		return
	}
	p.Clauses = slices.Insert(p.Clauses, clause, p.Clauses[clause])
	p.Clauses[clause].End, p.Clauses[clause+1].Start = at, at
	for i := range p.Terms {
		if term := &p.Terms[i]; term.Clause > clause || term.Clause == clause && term.Start >= at {
			term.Clause++
		}
	}
}

// Add adds a term that wasn't typed, to the first clause that asks for something.
func (p *Plan) Add(term int32, weight float32) {
	clause := max(0, slices.IndexFunc(p.Clauses, func(c Clause) bool { return !c.Aside }))
	p.Terms = append(p.Terms, Term{ID: term, Weight: weight, Clause: clause, Origin: Added, salience: 1})
}

// grantAsks adds what a rewrite asks for to the candidates' logits, and marks those that it pins.
func (s *Searcher) grantAsks(asks []Ask) {
	if len(asks) == 0 {
		return
	}
	leading := [3]float32{-100, -100, -100}
	for i := range s.pool {
		logit := s.pool[i].outputs[0]
		for at := range leading {
			if logit > leading[at] {
				leading[at], logit = logit, leading[at]
			}
		}
	}
	goal := leading[min(len(s.pool), len(leading))-1] + pullMargin
	for _, ask := range asks {
		if slot := s.slots[ask.Record]; slot > 0 {
			c := &s.pool[slot-1]
			c.Asked += num.Mul(ask.Pull, max(0, goal-c.outputs[0])) + ask.Lift
			c.outputs[1] += ask.Later
			c.Pinned = c.Pinned || ask.Pinned
		}
	}
}
