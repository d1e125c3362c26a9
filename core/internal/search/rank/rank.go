// Package rank orders records for a query. It gathers a small pool of candidates from the keyword
// and vector indexes, then picks hits one at a time, each in the light of those before it.
package rank

import (
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/index/keyword"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/text"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// MaxK is the most hits that one search returns.
const MaxK = 1000

// Mode says which scores count.
type Mode uint8

// The modes.
const (
	Hybrid Mode = iota
	Keyword
	Vector
)

// Searcher holds the working memory of searches on one index, for one caller at a time.
type Searcher struct {
	Index   *index.Index
	Model   *embed.Model // nil if queries bring their own vectors, or have none
	Mode    Mode
	Weights *Weights
	// Accept is the filter, or nil. It is asked only about records that would otherwise be candidates.
	Accept func(record int32) bool

	floor     float32
	plan      Plan
	tokens    []text.Token
	mentions  []text.Mention
	scratch   embed.Scratch
	sum, part []float32

	columns          []column
	postings         []keyword.Posting
	matches          []match
	keywords, clause []float32 // a score for every record
	cosines          []float32 // a long document has that of its best chunk
	chunkCosines     []float32
	scanned          vector.Query // what they are the cosines with
	slots            []int32      // for every record, its place in pool + 1
	top              []scored
	pool             []candidate
	hits             []Hit
	evidence         Evidence
}

// NewSearcher returns a Searcher in a mode, with the weights that suit it.
func NewSearcher(ix *index.Index, model *embed.Model, mode Mode) *Searcher {
	s := &Searcher{Index: ix, Model: model, floor: floorOf(ix, model)}
	s.SetMode(mode)
	return s
}

// Hit is a ranked record, with the reasons for its place.
type Hit struct {
	Record   int32
	Score    float32
	Keyword  float32 // BM25F
	Cosine   float32
	Clause   int   // the one that it answers best, or -1
	Supplies int32 // the earlier hit that needs this one, or -1
	Named    bool
	Asked    float32 // what a rewrite added to its score
	terms    uint64  // the columns that it matches
}

// Rank returns the k best records. The first hits are the same for every k. The result is valid
// until the next call.
func (s *Searcher) Rank(p *Plan, k int) []Hit {
	s.hits, s.pool = s.hits[:0], s.pool[:0]
	if s.Mode == Vector {
		s.rankByCosine(p, k)
		return s.hits
	}
	s.gather(p)
	s.describe(p)
	s.choose(p, k)
	for i := range s.pool {
		s.slots[s.pool[i].Record] = 0
	}
	if len(s.hits) < k {
		s.appendRest(k)
	}
	return s.hits
}

func (s *Searcher) rankByCosine(p *Plan, k int) {
	s.evidence = Evidence{}
	s.scan(p)
	for _, best := range s.best(s.cosines, k, -2) {
		s.hits = append(s.hits, Hit{Record: best.record, Score: best.score, Cosine: best.score, Supplies: -1})
		s.evidence.Cosine = max(s.evidence.Cosine, s.similarity(best.score))
	}
}

// Matched returns the query's terms that a hit of the last Rank holds, each once.
func (s *Searcher) Matched(p *Plan, hit *Hit) []Term {
	var terms []Term
	for i, column := range s.columns {
		if hit.terms>>i&1 != 0 {
			terms = append(terms, p.Terms[column.first])
		}
	}
	return terms
}
