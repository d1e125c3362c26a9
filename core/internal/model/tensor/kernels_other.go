//go:build purego || !(amd64 || arm64 || (wasm && go1.27))

package tensor

func product(out []float32, s *Scratch, l *Linear, rowScales *[Tile]float32, rows int) {
	productScalar(out, s, l, rowScales, rows)
}

func mix(out, weights, rows []float32, stride int, scale float32) {
	mixScalar(out, weights, rows, stride, scale)
}

func extremes(x []float32, found *[8]float32) {
	extremesScalar(x, found)
}

func quantise(out []int16, x []float32, scale float32) {
	quantiseScalar(out, x, scale)
}

func addRows(x, y []float32, sums *[8]float32) {
	addRowsScalar(x, y, sums)
}

func normalise(x, gain, bias []float32, meanAndScale *[2]float32) {
	normaliseScalar(x, gain, bias, meanAndScale)
}

func gelu(x []float32, c *curve) {
	geluScalar(x, c)
}

func exponentials(x []float32, c *curve, sums *[8]float32) {
	exponentialsScalar(x, c, sums)
}
