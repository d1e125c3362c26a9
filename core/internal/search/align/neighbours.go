package align

import (
	"slices"

	"github.com/toolsift/toolsift/core/internal/index/keyword"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/search/rank"
)

const (
	maxNeighbours = 12
	// The nearest examples share one vote, by a softmax this sharp.
	voteSharpness = 12
)

// neighbour is an example that is like the query.
type neighbour struct {
	example        int32
	cosine, words  float64 // each from 0 to 1
	similarity     float64 // both together
	vote           float64 // its share of the vote
	terms          uint64  // a bit for each of the query's terms that it has
	shared, coined int     // how many words it shares with the query, and how many of those the catalog lacks
}

func (r *Rewriter) findNeighbours(plan *rank.Plan) {
	r.neighbours, r.vector = r.neighbours[:0], r.vector[:0]
	r.exampleRanker.Mode = rank.Keyword
	if len(plan.Vector) > 0 && r.examples.queries.Dims == r.index.Dims {
		r.vector = floatsOf(r.vector, plan.Vector[:r.index.Dims])
		r.exampleRanker.Mode = rank.Hybrid
	}
	own := r.exampleRanker.Parse(rank.Query{Text: plan.Text, Vector: r.vector})
	total := num.Exp(voteSharpness * 0.25) // a vote for no tool, which wins where no example is near
	for _, hit := range r.exampleRanker.Rank(own, maxNeighbours) {
		n := neighbour{example: hit.Record, cosine: float64(max(0, min(hit.Cosine, 1)))}
		for _, term := range r.exampleRanker.Matched(own, &hit) {
			if term.Origin != rank.Typed {
				continue
			}
			weight, inCatalog := r.distinctiveness(term)
			n.words, n.shared = n.words+weight, n.shared+1
			n.terms |= 1 << slices.IndexFunc(own.Terms, func(t rank.Term) bool { return t.ID == term.ID })
			if !inCatalog {
				n.coined++
			}
		}
		n.words /= n.words + 1
		if n.similarity = n.words; len(r.vector) > 0 {
			n.similarity = num.Mul(0.7, n.cosine) + num.Mul(0.3, n.words)
		}
		n.vote = num.Exp(voteSharpness * n.similarity)
		r.neighbours, total = append(r.neighbours, n), total+n.vote
	}
	for i := range r.neighbours {
		r.neighbours[i].vote /= total
	}
}

// distinctiveness is highest for a word that few examples have and the catalog lacks, as slang is.
func (r *Rewriter) distinctiveness(term rank.Term) (weight float64, inCatalog bool) {
	examples, rarity := &r.examples.queries.Keywords, float32(1)
	at := r.index.Keywords.OfStem(examples.Stem(term.ID))
	inCatalog = at != keyword.None
	if inCatalog {
		rarity = r.index.Keywords.IDF(at) / r.rarest
	}
	return float64(num.Mul(rarity*rarity, min(1, (examples.IDF(term.ID)+1)/r.rarestAsked))), inCatalog
}

func (r *Rewriter) mayBeNeighbour(example int32) bool {
	return (r.counts.usable == nil || r.counts.usable[example]) && int(example) != r.leftOut &&
		slices.ContainsFunc(r.examples.gold.At(int(example)), func(record uint32) bool { return r.ranker.Accepts(int32(record)) })
}
