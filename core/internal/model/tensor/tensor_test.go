package tensor

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// maker makes rows from one drawn seed, since drawing each of thousands of values is slow.
type maker struct {
	*rand.Rand
	spread float64
}

func newMaker(t *rapid.T) maker {
	return maker{rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), rapid.SampledFrom([]float64{0.01, 1, 40}).Draw(t, "spread")}
}

func (m maker) row(n int) []float32 {
	row := make([]float32, n)
	for i := range row {
		row[i] = float32(m.NormFloat64() * m.spread)
	}
	return row
}

func pick[F any](simd bool, kernel, twin F) F {
	if simd {
		return kernel
	}
	return twin
}

func TestKernelsMatchTheirScalarTwins(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, n := newMaker(t), 8*rapid.IntRange(1, 9).Draw(t, "n")
		x, y, z, rows := m.row(n), m.row(n), m.row(n), m.row(40*n)
		layer := NewLinear(m.row(n*2*Width), m.row(2*Width))
		filled := rapid.IntRange(1, Tile).Draw(t, "rows of the tile")
		for name, run := range map[string]func(simd bool, x, out []float32, lanes *[8]float32){
			"mix":      func(s bool, x, out []float32, _ *[8]float32) { pick(s, mix, mixScalar)(out, x[1:], rows, 40, 0.3) },
			"extremes": func(s bool, x, _ []float32, l *[8]float32) { pick(s, extremes, extremesScalar)(x, l) },
			"addRows":  func(s bool, x, _ []float32, l *[8]float32) { pick(s, addRows, addRowsScalar)(x, y, l) },
			"normalise": func(s bool, x, _ []float32, _ *[8]float32) {
				pick(s, normalise, normaliseScalar)(x, y, z, &[2]float32{0.1, 3})
			},
			"gelu": func(s bool, x, _ []float32, _ *[8]float32) { pick(s, gelu, geluScalar)(x, newCurve(-2, -0.1)) },
			"exponentials": func(s bool, x, _ []float32, l *[8]float32) {
				pick(s, exponentials, exponentialsScalar)(x, newCurve(-1, 0.7), l)
			},
			"quantise and product": func(s bool, _, out []float32, _ *[8]float32) {
				scratch := &Scratch{make([]int16, Tile*n)}
				pick(s, quantise, quantiseScalar)(scratch.inputs, rows[:Tile*n], inputScale/peakOf(rows))
				pick(s, product, productScalar)(out, scratch, &layer, &[Tile]float32{1, 0.3, 7, 0.001}, filled)
				clear(out[filled*2*Width : Tile*2*Width])
			},
		} {
			var results [2][]float32
			for i := range results {
				own, out, lanes := append(slices.Clone(x), 5), make([]float32, Tile*2*Width+1), new([8]float32)
				run(i == 0, own[:n], out, lanes)
				results[i] = slices.Concat(own, out, lanes[:])
			}
			if !slices.Equal(results[0], results[1]) {
				t.Fatalf("%s: got %v\nwant %v", name, results[0], results[1])
			}
		}
	})
}

func wantClose(t *rapid.T, what string, got float32, want, tolerance float64) {
	if !(math.Abs(float64(got)-want) <= tolerance) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func TestLinearAndGELUMatchTheirDefinitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const k, n = 64, 32
		m := newMaker(t)
		in, weights, bias, out := m.row(2*Tile*k), m.row(n*k), m.row(n), make([]float32, 2*Tile*n)
		layer := NewLinear(weights, bias)
		layer.Apply(out, in, new(Scratch))
		for i, got := range out {
			wantClose(t, "Linear", got, dot(in[i/n*k:][:k], weights[i%n*k:])+float64(bias[i%n]), 0.5*m.spread*m.spread)
		}
		activated := slices.Clone(in)
		GELU(activated)
		for i, x := range in {
			wantClose(t, "GELU", activated[i], float64(x)*(1+math.Erf(float64(x)/math.Sqrt2))/2, 1e-3)
		}
	})
}

func TestAttentionMatchesItsDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const width = 128
		m, tokens, heads := newMaker(t), rapid.IntRange(1, 40).Draw(t, "tokens"), rapid.SampledFrom([]int{2, 4}).Draw(t, "heads")
		m.spread = min(m.spread, 3)
		qkv, out, size := m.row(tokens*3*width), make([]float32, tokens*width), width/heads
		new(Attention).Apply(out, qkv, tokens, width, heads)
		for i := 0; i < len(out); i += 13 {
			column := i % width
			head, sum, mixed := column/size*size, 0.0, 0.0
			for other := range tokens {
				weight := math.Exp(dot(qkv[i/width*3*width+head:][:size], qkv[other*3*width+width+head:]) / math.Sqrt(float64(size)))
				sum, mixed = sum+weight, mixed+weight*float64(qkv[other*3*width+2*width+column])
			}
			wantClose(t, "Attention", out[i], mixed/sum, 1e-3*m.spread)
		}
	})
}
