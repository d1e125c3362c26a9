package rank

import (
	"cmp"
	"slices"

	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// How many candidates each source adds to the pool.
const (
	byKeywords = 28
	byVector   = 24
	byClause   = 6
	maxPool    = 256 // for adding suppliers
	maxColumns = 64
	// A term in more records than this hardly changes which few are best for a clause.
	maxTellingRecords = 600
)

// column is one distinct term of a query.
type column struct {
	term         int32
	first        int     // in the plan's terms
	weight, idf  float32 // weight includes idf
	clauses      uint8
	records      int // how many hold it
	from, to     int // in matches
	alreadyFound float32
}

type scored struct {
	record int32
	score  float32
}

// gather fills the pool: the best records by keywords, by vector and for each clause, those that the
// query names, and the suppliers of them all.
func (s *Searcher) gather(p *Plan) {
	n := s.Index.Len()
	if len(s.slots) != n {
		s.slots = make([]int32, n)
	}
	s.readColumns(p)
	s.keywords = num.Zeroed(s.keywords, n)
	for i := range s.columns {
		c := &s.columns[i]
		c.records = s.Index.Keywords.AddScores(s.keywords, c.term, c.weight)
	}
	for _, record := range p.Named {
		if s.Accepts(record) {
			s.admit(record).Named = true
		}
	}
	s.admitBest(s.keywords, byKeywords, 0)
	for clause := 0; clause < len(p.Clauses) && len(p.Clauses) > 1; clause++ {
		s.clause = num.Zeroed(s.clause, n)
		for i := range s.columns {
			if column := &s.columns[i]; column.clauses>>clause&1 != 0 && column.records <= maxTellingRecords {
				s.Index.Keywords.AddScores(s.clause, column.term, column.weight)
			}
		}
		s.admitBest(s.clause, byClause, 0)
	}
	if s.scan(p) {
		s.admitBest(s.cosines, byVector, -2)
	}
	for _, ask := range p.Asks {
		if ask.Pull+ask.Lift > 0 && s.Accepts(ask.Record) {
			s.admit(ask.Record)
		}
	}
	for i := 0; i < len(s.pool) && len(s.pool) < maxPool; i++ {
		if links := s.Index.Links.At(int(s.pool[i].Record)); len(links) > 0 {
			for _, link := range links {
				if supplier := link.Supplier(); s.slots[supplier] == 0 && s.Accepts(supplier) {
					s.admit(supplier).supplierOnly = true
				}
			}
		}
	}
}

func (s *Searcher) readColumns(p *Plan) {
	s.columns = s.columns[:0]
	byOrigin := [...]float32{Typed: 1, Added: 1, Weak: s.Weights.Weak, Compound: s.Weights.Compound, Joined: s.Weights.Joined, Corrected: s.Weights.Typo}
	for i, term := range p.Terms {
		if term.Weight *= byOrigin[term.Origin]; p.Clauses[term.Clause].Aside {
			term.Weight *= s.Weights.AsideTerms
		}
		if term.Weight <= 0 {
			continue
		}
		idf := s.Index.Keywords.IDF[term.ID]
		at := slices.IndexFunc(s.columns, func(c column) bool { return c.term == term.ID })
		if at < 0 {
			s.columns = append(s.columns, column{term: term.ID, first: i, idf: idf, weight: idf * term.Weight, clauses: 1 << term.Clause})
			continue
		}
		c, weight := &s.columns[at], num.Mul(idf, term.Weight)
		c.weight = min(max(c.weight, weight)+num.Mul(s.Weights.Repeat, min(c.weight, weight)), 3*max(weight, idf))
		c.clauses |= 1 << term.Clause
	}
	if len(s.columns) > maxColumns {
		slices.SortStableFunc(s.columns, func(a, b column) int { return cmp.Compare(b.weight, a.weight) })
		s.columns = s.columns[:maxColumns]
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
		s.pool = append(s.pool, candidate{Hit: Hit{Record: record, Supplies: -1}})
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
	top := s.top[:0]
	for record := vector.FirstAbove(scores, floor); record < len(scores); record += 1 + vector.FirstAbove(scores[record+1:], floor) {
		if !s.Accepts(int32(record)) {
			continue
		}
		if len(top) < n {
			top = append(top, scored{})
		}
		score, at := scores[record], len(top)-1
		for ; at > 0 && top[at-1].score < score; at-- {
			top[at] = top[at-1]
		}
		if top[at] = (scored{int32(record), score}); len(top) == n {
			floor = top[n-1].score
		}
	}
	s.top = top
	return top
}

// appendRest continues past the pool, in order of the plain fused score.
func (s *Searcher) appendRest(k int) {
	s.clause = num.Zeroed(s.clause, s.Index.Len())
	floor := float32(0)
	for record, score := range s.keywords {
		s.clause[record] = score * s.evidence.keywordScale
	}
	for record, cosine := range s.cosines {
		s.clause[record], floor = s.clause[record]+num.Mul(s.similarity(cosine), s.Weights.Vector), -1e9
	}
	for i := range s.pool {
		if s.pool[i].chosen {
			s.clause[s.pool[i].Record] = floor
		}
	}
	rest := s.best(s.clause, k-len(s.hits), floor)
	var shift float32
	if len(rest) > 0 && len(s.hits) > 0 {
		shift = min(0, s.hits[len(s.hits)-1].Score-rest[0].score)
	}
	for _, next := range rest {
		hit := Hit{Record: next.record, Score: next.score + shift, Keyword: s.keywords[next.record], Clause: -1, Supplies: -1}
		if len(s.hits) > 0 {
			hit.Score = min(hit.Score, s.hits[len(s.hits)-1].Score)
		}
		if len(s.cosines) > 0 {
			hit.Cosine = s.similarity(s.cosines[next.record])
		}
		s.hits = append(s.hits, hit)
	}
	s.noteTerms(s.hits[len(s.hits)-len(rest):])
}

// noteTerms finds the terms of hits that describe didn't see. It needs every slot to be free.
func (s *Searcher) noteTerms(hits []Hit) {
	for i := range hits {
		s.slots[hits[i].Record] = int32(i + 1)
	}
	for i := range s.columns {
		s.postings = s.Index.Keywords.Among(s.postings, s.columns[i].term, s.slots, len(hits))
		for _, posting := range s.postings {
			hits[s.slots[posting.Record]-1].terms |= 1 << i
		}
	}
	for i := range hits {
		s.slots[hits[i].Record] = 0
	}
}
