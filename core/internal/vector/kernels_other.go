//go:build purego || !(amd64 || arm64 || (wasm && go1.27))

package vector

func scan(rows []int8, scales []float32, q []int16, out []float32) { scanScalar(rows, scales, q, out) }

func addCodes(sum []int32, codes []byte, levels *[16]int8, weight int16) {
	addCodesScalar(sum, codes, levels, weight)
}

func skipBlocks(values []float32, blocks int, floor float32) int {
	return skipBlocksScalar(values, blocks, floor)
}
