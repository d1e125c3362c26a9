package vector

// The scalar twins of the kernels. They define the results, and run where there is no SIMD.

func scanScalar(rows []int8, scales []float32, q []int16, out []float32) {
	for i := range out {
		var sum int32
		for j, level := range rows[i*len(q) : (i+1)*len(q)] {
			sum += int32(level) * int32(q[j])
		}
		out[i] = float32(sum) * scales[i]
	}
}

func addCodesScalar(sum []int32, codes []byte, levels *[16]int8, weight int16) {
	for i, pair := range codes {
		at := i/16*Block + i%16
		sum[at] += int32(levels[pair&15]) * int32(weight)
		sum[at+16] += int32(levels[pair>>4]) * int32(weight)
	}
}

func skipBlocksScalar(values []float32, blocks int, floor float32) int {
	for i, v := range values[:blocks*SkipBlock] {
		if v > floor {
			return i / SkipBlock
		}
	}
	return blocks
}

// AddCodes adds weight times a row of 4-bit codes to sum. Each 16 bytes hold one Block: the low
// halves its first 16 values and the high halves the rest, as places in levels.
func AddCodes(sum []int32, codes []byte, levels *[16]int8, weight int16) {
	codes = codes[:len(codes)&^15]
	if len(codes) > 0 {
		addCodes(sum[:2*len(codes)], codes, levels, weight)
	}
}

// Decode writes the levels of 4-bit codes, laid out as for AddCodes, to out.
func Decode[T int8 | float32](out []T, codes []byte, levels *[16]int8) {
	for ; len(codes) >= Block/2; out, codes = out[Block:], codes[Block/2:] {
		block := (*[Block]T)(out)
		for i, pair := range (*[Block / 2]byte)(codes) {
			block[i], block[i+Block/2] = T(levels[pair&15]), T(levels[pair>>4])
		}
	}
}

// SkipBlock is the number of values that Skip passes over at a time.
const SkipBlock = 16

// Skip returns how many leading values it can pass over, in whole blocks, because none is over floor.
func Skip(values []float32, floor float32) int {
	if len(values) < SkipBlock {
		return 0
	}
	return SkipBlock * skipBlocks(values, len(values)/SkipBlock, floor)
}
