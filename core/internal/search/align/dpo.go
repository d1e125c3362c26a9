package align

import (
	"maps"
	"slices"

	"github.com/toolsift/toolsift/core/internal/num"
)

// startWeights are those of the first reference policy: the ranker, with the prior in full.
var startWeights = Weights{{Raise, prior, 0}: 1}

const (
	descentSteps = 120
	learningRate = 0.15
	leastWeight  = 0.02
)

// penalty is the L2 penalty on a weight's distance from its start.
func (s signal) penalty() float64 {
	switch s {
	case prior:
		return 4 // it rests on far more evidence than one catalog's examples give
	case keywordShare, cosineShare, nearGap:
		return 1
	case companion:
		return 0.3
	}
	return 0.2
}

// pair is a better and a worse rewrite of one query.
type pair struct{ chosen, rejected Taken }

// queryPairs is the pairs of one query.
type queryPairs struct {
	edits []Edit
	pairs []pair
	share float64 // what each pair counts for, so that each query counts the same
}

// trainingBatch holds the pairs of many queries in flat arrays, with their features numbered.
type trainingBatch struct {
	features []feature
	numbers  map[feature]int32
	editEnds []int32 // in terms
	terms    []term
	pairs    []flatPair
	signed   []int32 // edits: e for a chosen one, and ^e for a rejected one
}

type term struct {
	feature int32
	x       float32
}

type flatPair struct {
	end   int32 // in signed
	share float32
}

// add keeps only the edits in which a pair's rewrites differ. The rest cancel out of the loss, as
// do the normalisers of both policies.
func (p *trainingBatch) add(l queryPairs) {
	numbers := map[uint16]int32{}
	number := func(i uint16) int32 {
		if _, known := numbers[i]; !known {
			numbers[i] = p.addEdit(&l.edits[i])
		}
		return numbers[i]
	}
	for _, pair := range l.pairs {
		for _, i := range pair.chosen {
			if !slices.Contains(pair.rejected, i) {
				p.signed = append(p.signed, number(i))
			}
		}
		for _, i := range pair.rejected {
			if !slices.Contains(pair.chosen, i) {
				p.signed = append(p.signed, ^number(i))
			}
		}
		p.pairs = append(p.pairs, flatPair{int32(len(p.signed)), float32(l.share)})
	}
}

func (p *trainingBatch) addEdit(e *Edit) int32 {
	if p.numbers == nil {
		p.numbers = map[feature]int32{}
	}
	for _, v := range e.features {
		number, known := p.numbers[v.feature]
		if !known {
			number, p.features = int32(len(p.features)), append(p.features, v.feature)
			p.numbers[v.feature] = number
		}
		p.terms = append(p.terms, term{number, float32(v.x)})
	}
	p.editEnds = append(p.editEnds, int32(len(p.terms)))
	return int32(len(p.editEnds) - 1)
}

// gradient writes to out the gradient at theta of the DPO loss, which is for each pair
//
//	-log sigmoid((log p(chosen) - log ref(chosen)) - (log p(rejected) - log ref(rejected)))
//
// Here theta is the weights' distance from the reference's. DPO's beta is 1, which keeps them in logits.
func (p *trainingBatch) gradient(out, theta []float64) {
	shifts, pulls := make([]float64, len(p.editEnds)), make([]float64, len(p.editEnds))
	start := int32(0)
	for e, end := range p.editEnds {
		for _, t := range p.terms[start:end] {
			shifts[e] += num.Mul(theta[t.feature], float64(t.x))
		}
		start = end
	}
	start = 0
	for _, pair := range p.pairs {
		edits, margin := p.signed[start:pair.end], 0.0
		for _, e := range edits {
			if e >= 0 {
				margin += shifts[e]
			} else {
				margin -= shifts[^e]
			}
		}
		pull := num.Mul(float64(pair.share), num.Sigmoid(-margin))
		for _, e := range edits {
			if e >= 0 {
				pulls[e] -= pull
			} else {
				pulls[^e] += pull
			}
		}
		start = pair.end
	}
	clear(out)
	start = 0
	for e, end := range p.editEnds {
		for _, t := range p.terms[start:end] {
			out[t.feature] += num.Mul(pulls[e], float64(t.x))
		}
		start = end
	}
}

// solve minimises the penalised loss with Adam, from the weights of the reference that the pairs were
// drawn from. The loss is convex.
func (p *trainingBatch) solve(from Weights, pause func() error) (Weights, error) {
	n := len(p.features)
	theta, gradient := make([]float64, n), make([]float64, n)
	adam := num.Adam{MeanDecay: 0.8, SquareDecay: 0.99, Epsilon: 1e-9}
	for step := range descentSteps {
		if step%max(1, 200_000/(len(p.terms)+1)) == 0 {
			if err := pause(); err != nil {
				return nil, err
			}
		}
		p.gradient(gradient, theta)
		for i, f := range p.features {
			gradient[i] += num.Mul(f.signal.penalty(), theta[i]+from[f]-startWeights[f])
		}
		adam.Step(gradient)
		rate := learningRate * float64(descentSteps-step) / descentSteps
		for i, f := range p.features {
			// No weight goes under 0, so teaching never lowers a tool.
			theta[i] = max(theta[i]-num.Mul(rate, gradient[i]), -from[f])
		}
	}
	weights := Weights{}
	maps.Copy(weights, from)
	for i, f := range p.features {
		weights[f] = float64(float32(from[f] + theta[i])) // as it is stored
	}
	maps.DeleteFunc(weights, func(f feature, weight float64) bool { return weight < leastWeight && startWeights[f] == 0 })
	return weights, nil
}
