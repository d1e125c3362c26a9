package align

import (
	_ "embed" // for the weights
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/search/rank"
)

// The prior is a small network that says how far to raise a taught tool for a query. It was trained
// on many catalogs, each with a few examples, so a policy starts from it and not from nothing.
const (
	// PriorInputs is how many values it reads.
	PriorInputs = 33
	priorHidden = 32
)

type priorNetwork struct {
	hidden  [priorHidden][PriorInputs + 1]float64 // each unit's weights, and then its bias
	outputs [2][priorHidden + 1]float64
}

//go:embed prior.bin
var priorWeights []byte

var shippedPrior = sync.OnceValue(func() *priorNetwork {
	network, data := new(priorNetwork), priorWeights
	read := func(row []float64) {
		for i := range row {
			row[i], data = float64(math.Float32frombits(binary.LittleEndian.Uint32(data))), data[4:]
		}
	}
	for i := range network.hidden {
		read(network.hidden[i][:])
	}
	for i := range network.outputs {
		read(network.outputs[i][:])
	}
	return network
})

// lift returns the logits to add to a tool that is gap behind the best: a number of them, and a share of the gap.
func (n *priorNetwork) lift(inputs *[PriorInputs]float64, gap float64) float64 {
	var hidden [priorHidden]float64
	for i := range hidden {
		hidden[i] = max(0, affine(n.hidden[i][:], inputs[:]))
	}
	return softplus(affine(n.outputs[0][:], hidden[:])) + num.Mul(gap, num.Sigmoid(affine(n.outputs[1][:], hidden[:])))
}

func affine(weights, inputs []float64) float64 {
	sum := weights[len(inputs)]
	for i, x := range inputs {
		sum += num.Mul(weights[i], x)
	}
	return sum
}

// support is what the neighbours that need one tool say for it.
type support struct {
	nearest                        neighbour
	count                          int
	votes, secondSimilarity, words float64
	coined                         int
	terms                          uint64
	fit                            float64 // the least that the words of one of them suit the tool
	partners                       float64 // the most probability that the other tools of one of them have
}

func (r *Rewriter) supportOf(record int32) (s support) {
	for _, n := range r.neighbours {
		if !r.needs(int(n.example), record) {
			continue
		}
		if s.count == 0 || n.similarity > s.nearest.similarity {
			s.secondSimilarity, s.nearest = s.nearest.similarity, n
		} else {
			s.secondSimilarity = max(s.secondSimilarity, n.similarity)
		}
		s.count, s.terms = s.count+1, s.terms|n.terms
		s.votes, s.words, s.coined = s.votes+n.vote, max(s.words, n.words), max(s.coined, n.coined)
		if _, fit := r.describeExample(int(n.example), record); s.count == 1 || fit < s.fit {
			s.fit = fit
		}
		partners := 0.0
		for _, other := range r.examples.gold.At(int(n.example)) {
			if int32(other) != record {
				partners += r.pool.chances[int32(other)]
			}
		}
		s.partners = max(s.partners, partners)
	}
	return s
}

// agreement finds the query's term that points most clearly to a tool. It returns how many neighbours
// with that term need the tool, and their share of all the neighbours with it.
func (r *Rewriter) agreement(record int32, terms uint64) (backers int, purity float64) {
	for ; terms != 0; terms &= terms - 1 {
		var holders, needers int
		for _, n := range r.neighbours {
			if n.terms>>bits.TrailingZeros64(terms)&1 == 0 {
				continue
			}
			holders++
			if r.needs(int(n.example), record) {
				needers++
			}
		}
		if share := float64(needers) / float64(holders+1); share > purity {
			backers, purity = needers, share
		}
	}
	return backers, purity
}

// priorInputs describes a taught candidate. After a change here, train the prior again.
func (r *Rewriter) priorInputs(plan *rank.Plan, c rank.Candidate, s *support) [PriorInputs]float64 {
	counts, p := r.counts, &r.pool
	backers, purity := r.agreement(c.Record, s.terms)
	var exampleWords, exampleFit float64
	if s.count > 0 {
		exampleWords, exampleFit = r.describeExample(int(s.nearest.example), c.Record)
	}
	return [...]float64{
		// The examples as a whole. Few sets of tools among many examples means that they are narrow.
		saturate(counts.examples, 20),
		saturate(len(counts.tools), r.index.Len()),
		float64(len(counts.sets)) / float64(counts.examples),
		r.severalShare(),
		// The query, and how sure the ranker is of it.
		float64(min(len(r.vector), 1)),
		saturate(plan.Words(), 8),
		saturate(len(plan.Clauses)-1, 1),
		p.bestChance,
		p.bestCosine,
		r.bestSimilarity(),
		// The tool, as the ranker sees it.
		p.gap(c) / 10,
		p.chances[c.Record],
		float64(c.Cosine),
		float64(c.KeywordShare),
		min(1, p.demands[c.Record]),
		// How often it is taught.
		saturate(r.toolCount(c.Record), 2),
		math.Sqrt(r.toolShare(c.Record)),
		math.Sqrt(r.companionShare(c.Record)),
		// The neighbours that need it.
		saturate(s.count, 2),
		s.votes,
		s.words,
		saturate(s.coined, 2),
		s.partners,
		s.secondSimilarity,
		saturate(backers, 2),
		purity,
		s.fit,
		// The nearest of those.
		s.nearest.cosine,
		s.nearest.similarity,
		saturate(s.nearest.shared, 2),
		min(1, float64(s.nearest.shared)/float64(max(1, plan.Words()))),
		min(1, float64(s.nearest.shared)/max(1, exampleWords)),
		exampleFit,
	}
}

// describeExample returns an example's length, and how well its own words suit a tool. They suit it
// badly where the example is slang, and then the ranker's doubts about the tool count for less.
func (r *Rewriter) describeExample(example int, record int32) (words, fit float64) {
	queries := r.examples.queries
	if len(r.vector) > 0 {
		r.exampleVector = queries.Vectors.RowAsQuery(r.exampleVector, example)
		fit = float64(r.index.Vectors.Cosine(r.exampleVector, int(record)))
	}
	return float64(queries.Keywords.Length(int32(example))), fit
}

// PriorTrace is what the prior sees of one candidate, for its trainer.
type PriorTrace struct {
	Record int32
	Gap    float64
	Inputs []float64 // nil if no example needs it
}

// Trace describes each candidate of a plan.
func (r *Rewriter) Trace(plan *rank.Plan) (traces []PriorTrace) {
	r.findNeighbours(plan)
	r.measurePool(plan)
	for _, c := range r.pool.candidates {
		trace := PriorTrace{Record: c.Record, Gap: r.pool.gap(c)}
		if r.toolCount(c.Record) > 0 {
			support := r.supportOf(c.Record)
			inputs := r.priorInputs(plan, c, &support)
			trace.Inputs = slices.Clone(inputs[:])
		}
		traces = append(traces, trace)
	}
	return traces
}
