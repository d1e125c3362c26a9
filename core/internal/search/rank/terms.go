package rank

import (
	"sort"

	"github.com/toolsift/toolsift/core/internal/num"
)

const maxQueryTerms = 64

// termKind tells the network what part a term plays in the request.
type termKind uint8

const (
	plainTerm     termKind = iota
	leadingTerm            // it opens a clause, so it is often the action
	valueTerm              // a name, a number or a quotation, which is often an argument
	smallTalkTerm          // or a word of a clause that only sets the scene
	compoundTerm
	correctedTerm
	negatedTerm
	contextTerm
	termKindCount
)

// asks reports whether the request asks for what a term of this kind says.
func (k termKind) asks() bool { return k != negatedTerm && k != contextTerm }

// gatherWeights weigh terms in the keyword score that gathers candidates. The network sees each
// kind's score apart, and learns its own weights.
var gatherWeights = [termKindCount]float32{
	plainTerm: 1, leadingTerm: 1, valueTerm: 1, smallTalkTerm: 0.7, compoundTerm: 0.5, correctedTerm: 0.6, negatedTerm: 0.3, contextTerm: 0.4,
}

// repeatWeight is what each further occurrence of a term adds.
const repeatWeight = 0.15

// queryTerm is one distinct term of a query.
type queryTerm struct {
	id                   int32
	kind                 termKind
	first                int     // its first place in the plan's terms
	weight, idf          float32 // weight includes idf
	salience             float32
	clauses              uint8 // a bit for each clause that has it
	records              int   // how many hold it
	firstMatch, endMatch int
	answered             float32 // the most strongly that a hit holds it
}

// nameIDF is what the term counts for in a name, where it can't count more than once.
func (t *queryTerm) nameIDF() float32 {
	if t.weight < t.idf {
		return t.weight
	}
	return t.idf
}

func (t *Term) kind(p *Plan) termKind {
	switch {
	case t.Origin == FromContext:
		return contextTerm
	case t.negated:
		return negatedTerm
	case t.Origin == Corrected:
		return correctedTerm
	case t.Origin == Compound || t.Origin == Joined:
		return compoundTerm
	case t.Origin == Weak || p.Clauses[t.Clause].Aside:
		return smallTalkTerm
	case t.leading:
		return leadingTerm
	case t.isValue:
		return valueTerm
	}
	return plainTerm
}

// mergeTerms lists the plan's distinct terms. A term takes the kind of its weightiest occurrence.
func (s *Searcher) mergeTerms(p *Plan) {
	s.terms = s.terms[:0]
	for i := range p.Terms {
		term := &p.Terms[i]
		if term.Weight <= 0 {
			continue
		}
		idf, kind := s.Index.Keywords.IDF(term.ID), term.kind(p)
		next := queryTerm{
			id: term.ID, kind: kind, first: i, idf: idf, weight: idf * term.Weight * gatherWeights[kind],
			salience: term.salience, clauses: 1 << term.Clause,
		}
		at := 0
		for at < len(s.terms) && s.terms[at].id != term.ID {
			at++
		}
		if at == len(s.terms) {
			s.terms = append(s.terms, next)
		} else {
			s.terms[at].merge(next)
		}
	}
	if len(s.terms) > maxQueryTerms {
		sort.SliceStable(s.terms, func(i, j int) bool { return s.terms[i].weight > s.terms[j].weight })
		s.terms = s.terms[:maxQueryTerms]
	}
}

func (t *queryTerm) merge(other queryTerm) {
	if !other.kind.asks() {
		return
	}
	if !t.kind.asks() {
		*t = other
		return
	}
	if other.weight > t.weight {
		t.kind, t.weight, other.weight = other.kind, other.weight, t.weight
	}
	t.weight = min(t.weight+num.Mul(repeatWeight, other.weight), 3*t.idf)
	t.clauses |= other.clauses
}
