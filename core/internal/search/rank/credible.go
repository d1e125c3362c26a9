package rank

import (
	"math"

	"github.com/toolsift/toolsift/core/internal/num"
)

// Evidence is what a search found, whatever its hits' order.
type Evidence struct {
	Cosine       float32 // the best, with the whole query
	ClauseCosine float32 // the best, with any clause
	Centrality   float32 // the query's mean cosine with all records
	Keyword      float32 // the best BM25F score
	Coverage     float32 // that score as a share of what the query's words could give
	Known        float32 // the share of the query's words that some record has
	Name         float32 // the largest share of a name that the query has
	Named        bool
	Complete     bool // one record has every word of the query
	Foreign      bool // most of its words are in a script that the model hardly knows

	keywordScale float32
}

func (s *Searcher) weighCoverage(p *Plan) {
	e := &s.evidence
	rarest := s.Index.Keywords.Rarest()
	possible := num.Mul(float32(p.unknown), rarest)
	for i := range s.columns {
		possible += s.columns[i].weight
	}
	if p.words > 0 && possible > 0 {
		e.Coverage, e.Known = e.Keyword/possible, 1-float32(p.unknown)/float32(p.words)
	}
	e.Keyword /= rarest
	e.Foreign = s.Model != nil && 2*p.foreign > p.words
}

// Signals is the evidence as the inputs of a logistic model. The first is the constant.
type Signals [8]float32

// Signals returns the evidence of the last Rank.
func (s *Searcher) Signals() Signals {
	e := &s.evidence
	root := func(x float32) float32 { return float32(math.Sqrt(float64(x))) }
	return Signals{1, e.Cosine, e.ClauseCosine, e.Centrality, root(e.Keyword), root(e.Coverage), e.Known, e.Name}
}

// minCosine is the least credible cosine where it is the only evidence.
const minCosine = 0.25

// NoMatch reports whether the last Rank found nothing credible.
func (s *Searcher) NoMatch() bool {
	switch {
	case len(s.hits) == 0:
		return true
	case s.evidence.Named, s.evidence.Complete:
		return false
	case s.Mode == Vector:
		return s.evidence.Cosine < minCosine
	}
	weights, credit := s.Weights, float32(0)
	if s.evidence.Foreign {
		weights = &keywordWeights
	}
	for i, signal := range s.Signals() {
		credit += num.Mul(signal, weights.Credit[i])
	}
	return credit < 0
}
