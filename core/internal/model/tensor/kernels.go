package tensor

import (
	"math"

	"github.com/toolsift/toolsift/core/internal/num"
)

// The scalar twins of the kernels. They define the results, and run where there is no SIMD. Rows
// have a multiple of 8 values. Sums are kept in 8 lanes, and lane i is then added to lane i+4.

// productScalar fills the first rows of a tile. Its twins may write anything to the others.
func productScalar(out []float32, s *Scratch, l *Linear, rowScales *[Tile]float32, rows int) {
	k, n := l.Inputs, len(l.Bias)
	for t := range rows {
		row := s.inputs[t*k:][:k]
		for first := 0; first < n; first += panel {
			var sums [panel]int32
			for i := 0; i < k; i += 2 {
				x, y, weights := int32(row[i]), int32(row[i+1]), (*[2 * panel]int8)(l.Weights[first*k+i*panel:])
				for o := range sums {
					sums[o] += x*int32(weights[2*o]) + y*int32(weights[2*o+1])
				}
			}
			for o, sum := range sums {
				out[t*n+first+o] = num.Mul(float32(sum)*l.Scales[first+o], rowScales[t]) + l.Bias[first+o]
			}
		}
	}
}

// mixScalar sums Width columns of rows, each row by its weight.
func mixScalar(out, weights, rows []float32, stride int, scale float32) {
	var sums [Width]float32
	for i, weight := range weights {
		for j, x := range rows[i*stride:][:Width] {
			sums[j] += num.Mul(weight, x)
		}
	}
	for j, sum := range sums {
		out[j] = sum * scale
	}
}

// extremesScalar finds the least of every fourth value, and then the greatest.
func extremesScalar(x []float32, found *[8]float32) {
	copy(found[:4], x)
	copy(found[4:], x)
	for i, v := range x {
		found[i%4], found[4+i%4] = min(found[i%4], v), max(found[4+i%4], v)
	}
}

func quantiseScalar(out []int16, x []float32, scale float32) {
	for i, v := range x {
		out[i] = int16(num.Round(v * scale))
	}
}

// addRowsScalar adds y to x, and finds four sums of the result and four of its squares.
func addRowsScalar(x, y []float32, sums *[8]float32) {
	var plain, squares [8]float32
	for i := range x {
		x[i] += y[i]
		plain[i%8] += x[i]
		squares[i%8] += num.Mul(x[i], x[i])
	}
	for lane := range 4 {
		sums[lane], sums[4+lane] = plain[lane]+plain[lane+4], squares[lane]+squares[lane+4]
	}
}

func normaliseScalar(x, gain, bias []float32, meanAndScale *[2]float32) {
	for i := range x {
		x[i] = num.Mul((x[i]-meanAndScale[0])*meanAndScale[1], gain[i]) + bias[i]
	}
}

// curve holds the constants of the kernels that raise 2 to a power. Assembly knows its layout.
type curve struct {
	low, high float32 // the power's bounds, which keep clear of slow subnormal numbers
	rounder   float32 // adding it leaves the nearest integer in the low bits
	series    [5]float32
	a, b      float32
}

func newCurve(a, b float32) *curve {
	return &curve{-60, 60, 3 << 22, [...]float32{0.009666, 0.055922, 0.240223, 0.693121, 1}, a, b}
}

func (c *curve) exp2(power float32) float32 {
	power = min(max(power, c.low), c.high)
	rounded := power + c.rounder
	fraction, sum := power-(rounded-c.rounder), c.series[0]
	for _, coefficient := range c.series[1:] {
		sum = num.Mul(sum, fraction) + coefficient
	}
	return math.Float32frombits(math.Float32bits(sum) + math.Float32bits(rounded)<<23)
}

func geluScalar(x []float32, c *curve) {
	for i, v := range x {
		x[i] = v / (c.exp2(num.Mul(num.Mul(v*v, c.b)+c.a, v)) + 1)
	}
}

func exponentialsScalar(x []float32, c *curve, sums *[8]float32) {
	var lanes [8]float32
	for i := range x {
		x[i] = c.exp2(num.Mul(x[i]+c.a, c.b))
		lanes[i%8] += x[i]
	}
	for lane := range 4 {
		sums[lane] = lanes[lane] + lanes[lane+4]
	}
}
