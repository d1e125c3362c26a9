package embed

import (
	"github.com/toolsift/toolsift/core/internal/model/tensor"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// AdapterRank is the width between an adapter's two layers.
const AdapterRank = 64

// Adapter moves the vector of a request towards those of the tools that serve such requests.
type Adapter struct {
	// WeakCosine is the least credible cosine of an adapted request with its best tool.
	WeakCosine float32
	down, up   tensor.Linear
}

// getAdapter returns nil if the model has none.
func getAdapter(f *section.File, dims int) *Adapter {
	if _, found := f.Find("QINT"); !found {
		return nil
	}
	size := dims * AdapterRank
	ints, floats := section.Get[int8](f, "QINT", 2*size), section.Get[float32](f, "QFLT", 2*(AdapterRank+dims)+1)
	if !f.Check(num.Finite(floats), "QFLT") {
		return nil
	}
	up := floats[2*AdapterRank:]
	return &Adapter{
		WeakCosine: up[2*dims],
		down:       tensor.Linear{Inputs: dims, Weights: ints[:size], Scales: floats[:AdapterRank], Bias: floats[AdapterRank : 2*AdapterRank]},
		up:         tensor.Linear{Inputs: AdapterRank, Weights: ints[size:], Scales: up[:dims], Bias: up[dims : 2*dims]},
	}
}

// Apply changes each vector of a request in place.
func (a *Adapter) Apply(s *Scratch, vectors []float32) {
	dims := a.down.Inputs
	s.states, s.other = num.Zeroed(s.states, tensor.Tile*dims), num.Zeroed(s.other, tensor.Tile*AdapterRank)
	for ; len(vectors) > 0; vectors = vectors[dims:] {
		v := vectors[:dims]
		vector.Normalize(v)
		a.down.Apply(s.other, v, &s.linear)
		a.up.Apply(s.states, s.other[:AdapterRank], &s.linear)
		for j := range v {
			v[j] += s.states[j]
		}
		if !num.Finite(v) {
			clear(v)
		}
	}
}
