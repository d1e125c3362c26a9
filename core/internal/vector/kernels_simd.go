//go:build !purego && (amd64 || arm64 || (wasm && go1.27))

package vector

import "github.com/toolsift/toolsift/core/internal/num"

//go:noescape
func scan4SIMD(rows *int8, scales *float32, q *int16, out *float32, quads, stride int)

//go:noescape
func dotSIMD(row *int8, q *int16, stride int) int32

//go:noescape
func addCodesSIMD(sum *int32, codes *byte, levels *[16]int8, blocks, weight int)

// skipSIMD counts the leading blocks of 16 values that have none over floor.
//
//go:noescape
func skipSIMD(values *float32, blocks int, floor *float32) int

func scan(rows []int8, scales []float32, q []int16, out []float32) {
	if !num.HasSIMD {
		scanScalar(rows, scales, q, out)
		return
	}
	if quads := len(out) / 4; quads > 0 {
		scan4SIMD(&rows[0], &scales[0], &q[0], &out[0], quads, len(q))
	}
	for i := len(out) &^ 3; i < len(out); i++ {
		out[i] = float32(dotSIMD(&rows[i*len(q)], &q[0], len(q))) * scales[i]
	}
}

func addCodes(sum []int32, codes []byte, levels *[16]int8, weight int16) {
	if !num.HasSIMD {
		addCodesScalar(sum, codes, levels, weight)
		return
	}
	addCodesSIMD(&sum[0], &codes[0], levels, len(codes)/16, int(weight))
}

func skipBlocks(values []float32, blocks int, floor float32) int {
	if !num.HasSIMD {
		return skipBlocksScalar(values, blocks, floor)
	}
	return skipSIMD(&values[0], blocks, &floor)
}
