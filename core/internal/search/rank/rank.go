// Package rank orders records for a query. It gathers a small pool of candidates from the keyword
// and vector indexes, scores each with a small trained network, and then picks hits one at a time,
// each in the light of those before it.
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
	Network *Network
	// Accept is the filter, or nil. It is asked only about records that would otherwise be candidates.
	Accept func(record int32) bool

	floor    float32      // the cosine of unrelated texts
	centroid vector.Query // the direction of the mean record

	// For parsing.
	plan        Plan
	tokens      []text.Token
	mentions    []text.Mention
	clauseTexts []string
	vectors     []float32
	scratch     embed.Scratch

	// For gathering.
	terms            []queryTerm
	keywords, scores []float32 // a score for every record
	cosines          []float32 // a long document has that of its best chunk
	chunkCosines     []float32
	scanned          vector.Query // what they are the cosines with
	slots            []int32      // for every record, its place in pool + 1
	top              []scored
	pool             []candidate

	// For scoring.
	postings       []keyword.Posting
	matches        []termMatch
	summary        poolSummary
	servers        []serverSummary // by server, and current only for those in the pool
	inputs         []float32
	networkScratch networkScratch

	// For picking.
	picks     pickState
	logits    []float32
	hitVector vector.Query
	wanted    []wantedTool
	hits      []Hit
	odds      float32 // that some candidate serves the request
}

// NewSearcher returns a Searcher with the shipped network.
func NewSearcher(ix *index.Index, model *embed.Model, mode Mode) *Searcher {
	return &Searcher{
		Index: ix, Model: model, Mode: mode, Network: shippedNetwork(),
		floor: floorOf(ix, model), centroid: vector.NewQuery(nil, ix.Centroid),
	}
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
	Pinned   bool    // the query is the request of an example that needs it
	Asked    float32 // what a rewrite added to its logit

	terms       uint64 // the query's terms that it holds
	outsidePool bool   // its terms weren't looked for
}

// Rank returns the k best records. The first hits are the same for every k. The result is valid
// until the next call.
func (s *Searcher) Rank(p *Plan, k int) []Hit {
	s.hits = s.hits[:0]
	if s.Mode == Vector {
		s.scan(p)
		for _, best := range s.best(s.cosines, k, -2) {
			s.hits = append(s.hits, Hit{Record: best.record, Score: best.score, Cosine: best.score, Supplies: -1})
		}
		return s.hits
	}
	if !s.scorePool(p) {
		return s.hits
	}
	s.pickHits(p, k)
	s.freeSlots()
	if len(s.hits) < k {
		s.appendRest(k)
	}
	return s.hits
}

// scorePool reports whether there are any candidates.
func (s *Searcher) scorePool(p *Plan) bool {
	s.gather(p)
	if len(s.pool) == 0 {
		return false
	}
	s.measure(p)
	s.scoreCandidates(p)
	return true
}

// Matched returns the query's terms that a hit of the last Rank holds, each once.
func (s *Searcher) Matched(p *Plan, hit *Hit) []Term {
	if hit.outsidePool {
		s.findTerms()
	}
	var terms []Term
	for i, term := range s.terms {
		if hit.terms>>i&1 != 0 {
			terms = append(terms, p.Terms[term.first])
		}
	}
	return terms
}

// findTerms finds the terms of every hit, for those that weren't in the pool.
func (s *Searcher) findTerms() {
	for i := range s.hits {
		s.slots[s.hits[i].Record], s.hits[i].outsidePool = int32(i+1), false
	}
	for i := range s.terms {
		s.postings = s.Index.Keywords.Among(s.postings, s.terms[i].id, s.slots, len(s.hits))
		for _, posting := range s.postings {
			s.hits[s.slots[posting.Record]-1].terms |= 1 << i
		}
	}
	for i := range s.hits {
		s.slots[s.hits[i].Record] = 0
	}
}
