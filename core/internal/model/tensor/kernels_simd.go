//go:build !purego && (amd64 || arm64 || (wasm && go1.27))

package tensor

import "github.com/toolsift/toolsift/core/internal/num"

//go:noescape
func productSIMD(out *float32, in *int16, weights *int8, scales, bias *float32, rowScales *[Tile]float32, rows, k, n int)

func product(out []float32, s *Scratch, l *Linear, rowScales *[Tile]float32, rows int) {
	if num.HasSIMD {
		productSIMD(&out[0], &s.inputs[0], &l.Weights[0], &l.Scales[0], &l.Bias[0], rowScales, rows, l.Inputs, len(l.Bias))
	} else {
		productScalar(out, s, l, rowScales, rows)
	}
}

//go:noescape
func mixSIMD(out, weights, rows, scale *float32, count, stride int)

func mix(out, weights, rows []float32, stride int, scale float32) {
	if num.HasSIMD {
		mixSIMD(&out[:Width][0], &weights[0], &rows[:(len(weights)-1)*stride+Width][0], &scale, len(weights), stride)
	} else {
		mixScalar(out, weights, rows, stride, scale)
	}
}

//go:noescape
func extremesSIMD(x *float32, found *[8]float32, n int)

func extremes(x []float32, found *[8]float32) {
	if num.HasSIMD {
		extremesSIMD(&x[0], found, len(x))
	} else {
		extremesScalar(x, found)
	}
}

//go:noescape
func quantiseSIMD(out *int16, x, scale *float32, n int)

func quantise(out []int16, x []float32, scale float32) {
	if num.HasSIMD {
		quantiseSIMD(&out[0], &x[0], &scale, len(x))
	} else {
		quantiseScalar(out, x, scale)
	}
}

//go:noescape
func addRowsSIMD(x, y *float32, sums *[8]float32, n int)

func addRows(x, y []float32, sums *[8]float32) {
	if num.HasSIMD {
		addRowsSIMD(&x[0], &y[0], sums, len(x))
	} else {
		addRowsScalar(x, y, sums)
	}
}

//go:noescape
func normaliseSIMD(x, gain, bias *float32, meanAndScale *[2]float32, n int)

func normalise(x, gain, bias []float32, meanAndScale *[2]float32) {
	if num.HasSIMD {
		normaliseSIMD(&x[0], &gain[0], &bias[0], meanAndScale, len(x))
	} else {
		normaliseScalar(x, gain, bias, meanAndScale)
	}
}

//go:noescape
func geluSIMD(x *float32, c *curve, n int)

func gelu(x []float32, c *curve) {
	if num.HasSIMD {
		geluSIMD(&x[0], c, len(x))
	} else {
		geluScalar(x, c)
	}
}

//go:noescape
func exponentialsSIMD(x *float32, c *curve, sums *[8]float32, n int)

func exponentials(x []float32, c *curve, sums *[8]float32) {
	if num.HasSIMD {
		exponentialsSIMD(&x[0], c, sums, len(x))
	} else {
		exponentialsScalar(x, c, sums)
	}
}
