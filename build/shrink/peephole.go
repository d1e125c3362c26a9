package main

import (
	"encoding/binary"
	"slices"
)

// shorten makes one instruction of a conditional branch, and none of a branch to the next instruction.
func shorten(code []instruction) (out []instruction) {
	var open []byte
	for _, in := range code {
		switch n := len(out); {
		case in.opens():
			open = append(open, in[0])
		case in.is(opEnd) && len(open) > 0:
			closed := open[len(open)-1]
			open = open[:len(open)-1]
			if out[n-1].is(opBr) && out[n-1].operand() > 0 && out[n-2].is(opIf) {
				out = append(out[:n-2], branch(opBrIf, out[n-1].operand()-1))
				continue
			} else if out[n-1].is(opBr) && out[n-1].operand() == 0 && closed == opBlock {
				out = out[:n-1]
			}
		}
		out = append(out, in)
	}
	return out
}

// foldOffsets makes a store to the stack one instruction with an offset. Go works the address out in 64 bits.
func foldOffsets(code []instruction) (out []instruction) {
	for i := 0; i < len(code); i++ {
		rest := code[i:]
		if len(rest) < 8 || !rest[0].is(opExtend) || !rest[1].is(opI64Const) || !rest[2].is(opI64Add) || !rest[3].is(opWrap) || rest[1][len(rest[1])-1]&0x40 != 0 ||
			!rest[4].is(opLocalGet) && !rest[4].is(opI64Const) {
			out = append(out, rest[0])
			continue
		}
		store := 5
		if rest[store][0] >= opFirstLoad && rest[store][0] < opFirstStore {
			store++
		}
		if in := rest[store]; in[0] < opFirstStore || in[0] > opLastStore || len(in) != 3 || in[2] != 0 {
			out = append(out, rest[0])
			continue
		}
		out = append(append(out, rest[4:store]...), binary.AppendUvarint(slices.Clone(rest[store][:2]), uint64(rest[1].operand())))
		i += store
	}
	return out
}
