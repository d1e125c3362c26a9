// Package tensor has the layers of a transformer encoder. Every kernel fixes the order of its float
// operations and fuses none, so that assembly and plain Go give the same bits.
package tensor

import (
	"math"

	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/section"
)

const (
	// Width divides the length of every row.
	Width = 32
	// MinOutputs divides the number of a Linear's outputs, of which the widest kernel writes as many at a time.
	MinOutputs = 16
	// Tile is the number of rows that Linear takes at a time.
	Tile = 4
	// MaxInputs keeps a sum of products of inputs and weights within 32 bits.
	MaxInputs  = 4096
	inputScale = 4095
	panel      = 8
)

// Rows rounds a number of rows up to whole tiles.
func Rows(n int) int { return (n + Tile - 1) / Tile * Tile }

// Linear is a dense layer with int8 weights and one scale for each output.
type Linear struct {
	Inputs int
	// Weights are in panels of 8 outputs. A panel holds, for each pair of inputs, that pair's two
	// weights for each output, which is the order in which a 16-bit dot instruction wants them.
	Weights      []int8
	Scales, Bias []float32
}

// NewLinear quantises weights, which have a row for each output.
func NewLinear(weights, bias []float32) Linear {
	if len(bias)%MinOutputs != 0 {
		panic("tensor: the kernels would write past a layer's outputs")
	}
	l := Linear{len(weights) / len(bias), make([]int8, len(weights)), make([]float32, len(bias)), bias}
	row := make([]int8, l.Inputs)
	for output := range bias {
		l.Scales[output] = QuantiseWeights(row, weights[output*l.Inputs:][:l.Inputs])
		for input, weight := range row {
			l.Weights[weightAt(output, input, l.Inputs)] = weight
		}
	}
	return l
}

func weightAt(output, input, inputs int) int {
	return output/panel*panel*inputs + input/2*2*panel + output%panel*2 + input%2
}

// QuantiseWeights fills out, and returns what each of its units stands for.
func QuantiseWeights(out []int8, row []float32) float32 {
	peak := peakOf(row)
	for i, x := range row {
		out[i] = int8(num.Round(x / peak * 127))
	}
	return peak / 127
}

func peakOf(row []float32) float32 {
	var found [8]float32
	extremes(row, &found)
	// Magnitudes are in the order of their bits, and integers are compared without a branch.
	peak := uint64(math.Float32bits(1e-20))
	for _, x := range section.Cast[uint32](found[:]) {
		peak = max(peak, uint64(x&math.MaxInt32))
	}
	return math.Float32frombits(uint32(peak))
}

// Scratch is the working memory of Apply.
type Scratch struct{ inputs []int16 }

// Apply maps rows of in to rows of out, which has room for whole tiles. Inputs are quantised to 13 bits.
func (l *Linear) Apply(out, in []float32, s *Scratch) {
	k, n := l.Inputs, len(l.Bias)
	if len(s.inputs) < Tile*k {
		s.inputs = make([]int16, Tile*k)
	}
	for first, count := 0, len(in)/k; first < count; first += Tile {
		var rowScales [Tile]float32
		rows := min(Tile, count-first)
		for t := range rows {
			row := in[(first+t)*k:][:k]
			peak := peakOf(row)
			quantise(s.inputs[t*k:][:k], row, inputScale/peak)
			rowScales[t] = peak / inputScale
		}
		product(out[first*n:][:Tile*n], s, l, &rowScales, rows)
	}
}

// Norm is a layer normalisation.
type Norm struct {
	Gain, Bias []float32
	Epsilon    float32
}

// AddAndApply adds each row of y to that of x, and normalises it.
func (n *Norm) AddAndApply(x, y []float32) {
	width := len(n.Gain)
	for ; len(x) > 0; x, y = x[width:], y[width:] {
		var sums [8]float32
		addRows(x[:width], y[:width], &sums)
		mean := total(sums[:4]) / float32(width)
		variance := max(0, total(sums[4:])/float32(width)-num.Mul(mean, mean))
		normalise(x[:width], n.Gain, n.Bias[:width], &[2]float32{mean, float32(1 / math.Sqrt(float64(variance+n.Epsilon)))})
	}
}

func total(lanes []float32) float32 { return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]) }

// GELU applies the activation in place, in its tanh form.
func GELU(x []float32) {
	const scale = -2 * math.Log2E * 0.7978845608
	gelu(x, newCurve(scale, scale*0.044715))
}

// Exponentials replaces each value with e raised to it, and returns their sum. It may grow x.
func Exponentials(x []float32) ([]float32, float32) {
	n := len(x)
	for len(x)%8 != 0 {
		x = append(x, -1e30)
	}
	var lanes [8]float32
	exponentials(x, exponentialCurve, &lanes)
	return x[:n], total(lanes[:4])
}

var exponentialCurve = newCurve(0, math.Log2E)

// Attention is the working memory of self-attention. Its zero value is ready.
type Attention struct{ keys, scores []float32 }

// Apply writes each token's mix of values to out. A row of qkv is a token's query, key and value.
func (a *Attention) Apply(out, qkv []float32, tokens, width, heads int) {
	size, padded := width/heads, (tokens+Width-1)/Width*Width
	a.keys, a.scores = num.Zeroed(a.keys, size*padded), num.Zeroed(a.scores, padded)
	curve := newCurve(0, float32(math.Log2E/math.Sqrt(float64(size))))
	for head := 0; head < width; head += size {
		for t := range tokens {
			for d, x := range qkv[t*3*width+width+head:][:size] {
				a.keys[d*padded+t] = x
			}
		}
		for t := range tokens {
			for at := 0; at < padded; at += Width {
				mix(a.scores[at:], qkv[t*3*width+head:][:size], a.keys[at:], padded, 1)
			}
			scale := 1 / a.exponentiate(tokens, curve)
			for at := head; at < head+size; at += Width {
				mix(out[t*width+at:], a.scores[:tokens], qkv[2*width+at:], 3*width, scale)
			}
		}
	}
}

// exponentiate is softmax without its division, and returns the divisor.
func (a *Attention) exponentiate(tokens int, curve *curve) float32 {
	scores := a.scores[:(tokens+7)&^7]
	for i := tokens; i < len(scores); i++ {
		scores[i] = -1e30
	}
	var lanes [8]float32
	extremes(scores, &lanes)
	highest := lanes[4]
	for _, x := range lanes[5:] {
		if x > highest {
			highest = x
		}
	}
	curve.a = -highest
	exponentials(scores, curve, &lanes)
	return total(lanes[:4])
}
