// Package align learns to rewrite queries from labelled examples, after the QTA paper (arXiv 2410.03212).
//
// A rewrite is a set of edits to a query's plan. The main edit raises a tool. Its policy is a softmax
// over the ranker's candidates, which adds a weighted sum of features to the ranker's logits. Every
// other edit is taken or left independently, with log-odds that are the reference policy's plus a
// weighted sum of features. An example's own request needs no policy: its tools are pinned first.
package align

import (
	"math/rand/v2"

	"github.com/toolsift/toolsift/core/internal/num"
)

// Kind is a kind of edit.
type Kind uint8

// The edits.
const (
	Drop   Kind = iota // a term
	Stress             // a term, to twice its weight
	Split              // a clause
	Add                // a term of the catalog
	Ask                // for a tool, to join the leading hits
	Favour             // a tool, even over the best hit
	Raise              // a tool, by adding to its logit
	Follow             // the first hit with a tool: a Raise that counts only for later hits
	Pin                // a tool of the example whose request the query is; it has no weights
	kindCount
)

// reference is the frozen policy for the independent edits: the chance of each, whatever the query.
// It edits little, which makes it easy to tell which edit helped.
var reference = [Raise]float64{Drop: 0.04, Stress: 0.04, Split: 0.1, Add: 0.03, Ask: 0.06, Favour: 0.04}

var referenceLogit = func() (logits [Raise]float64) {
	for kind, p := range reference {
		logits[kind] = num.Log(p / (1 - p))
	}
	return logits
}()

// Edit is one edit that could be made to a query.
type Edit struct {
	Kind Kind
	// Target is a place in the plan's terms, a seam, a term of the catalog, or a record.
	Target   int32
	features []value
}

// feature names one weight of a policy.
type feature struct {
	kind   Kind
	signal signal
	of     int32 // a term or a record, for the signals that have a weight for each
}

type value struct {
	feature
	x float64
}

// Weights are what a policy has learned. With none it is the reference.
type Weights map[feature]float64

// sum returns the weighted sum of an edit's features.
func (w Weights) sum(e *Edit) (sum float64) {
	for _, v := range e.features {
		sum += num.Mul(w[v.feature], v.x)
	}
	return sum
}

func (w Weights) logit(e *Edit) float64 { return referenceLogit[e.Kind] + w.sum(e) }

// hasIndependentEdits reports whether any weight is for an edit that is taken independently.
func (w Weights) hasIndependentEdits() bool {
	for f := range w {
		if f.kind < Raise {
			return true
		}
	}
	return false
}

// Chance returns the probability that the policy makes an independent edit.
func (w Weights) Chance(e *Edit) float64 { return num.Sigmoid(w.logit(e)) }

// Taken is a rewrite: the places, in order, of the edits that it makes.
type Taken []uint16

// sampleReference draws a rewrite from the reference policy.
func sampleReference(edits []Edit, random *rand.Rand) (taken Taken) {
	for i := range edits {
		if float64(random.Uint32()) < reference[edits[i].Kind]*(1<<32) {
			taken = append(taken, uint16(i))
		}
	}
	return taken
}

// LogProbability returns the exact logarithm of the probability that the policy makes just the taken edits.
func (w Weights) LogProbability(edits []Edit, taken Taken) float64 {
	sum := 0.0
	for i := range edits {
		sum -= softplus(w.logit(&edits[i]))
	}
	for _, i := range taken {
		sum += w.logit(&edits[i])
	}
	return sum
}

func softplus(x float64) float64 { return max(x, 0) + num.Log(1+num.Exp(min(x, -x))) }
