package embed

import (
	"github.com/toolsift/toolsift/core/internal/model/tensor"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/section"
)

// The widths of the gate's layers. A token's first layer holds the forward and backward keep rates,
// then the values that run forward and backward, then what the token says of itself.
const (
	stateWidth  = 16
	firstWidth  = 6 * stateWidth
	mixedWidth  = 4 * stateWidth
	hiddenWidth = 32
	gateWidth   = tensor.MinOutputs // at least one for each block of a vector
)

// gate is a small recurrent network that weighs each token of a request by the tokens around it. It is
// how a static table can discount "delete" in "don't delete it", or the verb of an earlier turn.
type gate struct {
	first, hidden, last tensor.Linear
	contextBias         []float32 // added to the first layer for the tokens of earlier turns
}

func getGate(f *section.File, dims int) *gate {
	take := slicer[float32](f, "GATE")
	linear := func(inputs, outputs int) (layer tensor.Linear) {
		var weights, bias []float32
		take(&weights, inputs*outputs)
		take(&bias, outputs)
		if f.Check(num.Finite(weights) && num.Finite(bias), "GATE") {
			layer = tensor.NewLinear(weights, bias)
		}
		return layer
	}
	g := &gate{first: linear(dims, firstWidth), hidden: linear(mixedWidth, hiddenWidth), last: linear(hiddenWidth, gateWidth)}
	take(&g.contextBias, firstWidth)
	return g
}

type gateScratch struct {
	directions, first, mixed, hidden, gates []float32
	linear                                  tensor.Scratch
}

// run returns gateWidth values for each token, given their directions. Each is added to 1, to make the
// token's weight in one block of the vector.
func (g *gate) run(s *gateScratch, tokens, contextTokens int) []float32 {
	rows := tensor.Rows(tokens)
	s.first, s.mixed = num.Zeroed(s.first, rows*firstWidth), num.Zeroed(s.mixed, rows*mixedWidth)
	s.hidden, s.gates = num.Zeroed(s.hidden, rows*hiddenWidth), num.Zeroed(s.gates, rows*gateWidth)
	g.first.Apply(s.first, s.directions, &s.linear)
	for t := range tokens {
		row := s.first[t*firstWidth:][:firstWidth]
		for j := 0; j < firstWidth && t < contextTokens; j++ {
			row[j] += g.contextBias[j]
		}
		tensor.Exponentials(row[:2*stateWidth])
		copy(s.mixed[t*mixedWidth:], row[2*stateWidth:])
	}
	var forward, backward [stateWidth]float32
	for t := range tokens {
		advance(&forward, s.first[t*firstWidth:], s.mixed[t*mixedWidth:])
		u := tokens - 1 - t
		advance(&backward, s.first[u*firstWidth+stateWidth:], s.mixed[u*mixedWidth+stateWidth:])
	}
	g.hidden.Apply(s.hidden, s.mixed, &s.linear)
	tensor.GELU(s.hidden)
	g.last.Apply(s.gates, s.hidden, &s.linear)
	return s.gates
}

// advance mixes a token's values into the state, by the odds of keeping it, and stores the state in their place.
func advance(state *[stateWidth]float32, keepOdds, values []float32) {
	odds, own := (*[stateWidth]float32)(keepOdds), (*[stateWidth]float32)(values)
	for j := range state {
		state[j] = (num.Mul(odds[j], state[j]) + own[j]) / (odds[j] + 1)
		own[j] = state[j]
	}
}
