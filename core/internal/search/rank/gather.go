package rank

import (
	"slices"

	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// How many candidates each source adds to the pool.
const (
	byKeywords = 20
	byVector   = 24
	byClause   = 5
)

const (
	// A term in more records than this hardly changes which few are best for a clause.
	maxTellingRecords = 600
	// In a larger index, a scan for each clause would cost more than the rest of the search.
	maxClauseScanRecords = 2048
	sampleStep           = 16
)

type scored struct {
	record int32
	score  float32
}

// gather fills the pool: the records that the query names, the best by keywords and by vector, the
// best for each clause, and those that a rewrite asks for.
func (s *Searcher) gather(p *Plan) {
	n := s.Index.Len()
	if len(s.slots) != n {
		s.slots = make([]int32, n)
	}
	s.pool = s.pool[:0]
	s.mergeTerms(p)
	s.keywords = num.Zeroed(s.keywords, n)
	for i := range s.terms {
		term := &s.terms[i]
		term.records = s.Index.Keywords.AddScores(s.keywords, term.id, term.weight)
	}
	for _, record := range p.Named {
		if s.Accepts(record) {
			s.admit(record).Named = true
		}
	}
	s.admitBest(s.keywords, byKeywords, 0)
	if s.scan(p) {
		s.admitBest(s.cosines, byVector, -2)
	}
	for clause := 0; clause < len(p.Clauses) && len(p.Clauses) > 1; clause++ {
		s.gatherForClause(p, clause)
	}
	for _, ask := range p.Asks {
		if s.Accepts(ask.Record) {
			s.admit(ask.Record)
		}
	}
}

func (s *Searcher) gatherForClause(p *Plan, clause int) {
	if p.Clauses[clause].Aside {
		return
	}
	s.scores = num.Zeroed(s.scores, s.Index.Len())
	for i := range s.terms {
		if term := &s.terms[i]; term.clauses>>clause&1 != 0 && term.records <= maxTellingRecords {
			s.Index.Keywords.AddScores(s.scores, term.id, term.weight)
		}
	}
	s.admitBest(s.scores, byClause, 0)
	if own := p.Clauses[clause].Vector; len(own) > 0 && len(s.cosines) > 0 && s.Index.Len() <= maxClauseScanRecords {
		s.Index.Vectors.Scan(own, s.scores)
		s.admitBest(s.scores, byClause, -2)
	}
}

func (s *Searcher) freeSlots() {
	for i := range s.pool {
		s.slots[s.pool[i].Record] = 0
	}
}

// scan fills cosines, and reports whether the query has a direction.
func (s *Searcher) scan(p *Plan) bool {
	if len(p.Vector) > 0 && slices.Equal(p.Vector, s.scanned) {
		return true // another rewrite of the same query
	}
	s.cosines, s.scanned = s.cosines[:0], s.scanned[:0]
	if !slices.ContainsFunc(p.Vector, func(x int16) bool { return x != 0 }) {
		return false
	}
	s.cosines = slices.Grow(s.cosines, s.Index.Len())[:s.Index.Len()]
	s.Index.Vectors.Scan(p.Vector, s.cosines)
	s.chunkCosines = num.Zeroed(s.chunkCosines, len(s.Index.ChunkOf))
	s.Index.Chunks.Scan(p.Vector, s.chunkCosines)
	for chunk, record := range s.Index.ChunkOf {
		s.cosines[record] = max(s.cosines[record], s.chunkCosines[chunk])
	}
	s.scanned = append(s.scanned, p.Vector...)
	return true
}

// Accepts reports whether the filter lets a record through.
func (s *Searcher) Accepts(record int32) bool { return s.Accept == nil || s.Accept(record) }

func (s *Searcher) admit(record int32) *candidate {
	if s.slots[record] == 0 {
		s.pool = append(s.pool, candidate{Hit: Hit{Record: record, Supplies: -1}, server: s.Index.ServerOf(record)})
		s.slots[record] = int32(len(s.pool))
	}
	return &s.pool[s.slots[record]-1]
}

func (s *Searcher) admitBest(scores []float32, n int, floor float32) {
	for _, best := range s.best(scores, n, floor) {
		s.admit(best.record)
	}
}

// best returns the n accepted records that score highest, and over floor. The result is valid until
// the next call.
func (s *Searcher) best(scores []float32, n int, floor float32) []scored {
	if s.Accept == nil && len(scores) > 4*sampleStep*n {
		if guess := s.guessFloor(scores, n, floor); guess > floor && len(s.bestOver(scores, n, guess)) == n {
			return s.top
		}
	}
	return s.bestOver(scores, n, floor)
}

// guessFloor returns, from a sample, a score that a few times n records are likely to exceed. Starting from it
// spares most of the records that would enter the best n only to leave them again.
func (s *Searcher) guessFloor(scores []float32, n int, floor float32) float32 {
	top, place := s.top[:0], 2*n/sampleStep+2
	for record := 0; record < len(scores); record += sampleStep {
		if score := scores[record]; score > floor {
			top = insertScored(top, place, scored{score: score})
			if len(top) == place {
				floor = top[place-1].score
			}
		}
	}
	s.top = top
	return floor
}

func (s *Searcher) bestOver(scores []float32, n int, floor float32) []scored {
	top := s.top[:0]
	for start := 0; start < len(scores); start += vector.SkipBlock {
		start += vector.Skip(scores[start:], floor)
		for i, score := range scores[start:min(start+vector.SkipBlock, len(scores))] {
			if score <= floor || !s.Accepts(int32(start+i)) {
				continue
			}
			top = insertScored(top, n, scored{int32(start + i), score})
			if len(top) == n {
				floor = top[n-1].score
			}
		}
	}
	s.top = top
	return top
}

// insertScored keeps top in order and at most n long. Of equal scores, the earlier stays ahead.
func insertScored(top []scored, n int, next scored) []scored {
	if len(top) < n {
		top = append(top, scored{})
	}
	at := len(top) - 1
	for ; at > 0 && top[at-1].score < next.score; at-- {
		top[at] = top[at-1]
	}
	top[at] = next
	return top
}
