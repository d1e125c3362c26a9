package main

import (
	"encoding/binary"
	"slices"
)

const (
	opUnreachable = 0x00
	opBlock       = 0x02
	opLoop        = 0x03
	opIf          = 0x04
	opEnd         = 0x0b
	opBr          = 0x0c
	opBrIf        = 0x0d
	opBrTable     = 0x0e
	opReturn      = 0x0f
	opCall        = 0x10
	opIndirect    = 0x11
	opLocalGet    = 0x20
	opLocalSet    = 0x21
	opI32Const    = 0x41
	opI64Const    = 0x42
	opI32Eq       = 0x46
	opI32Sub      = 0x6b
	opI64Add      = 0x7c
	opWrap        = 0xa7
	opExtend      = 0xad
	opFirstLoad   = 0x28
	opFirstStore  = 0x36
	opLastStore   = 0x3e
	noResult      = 0x40
)

// instruction is an opcode with its immediates.
type instruction []byte

func (in instruction) is(op byte) bool { return in[0] == op }

func (in instruction) opens() bool { return in.is(opBlock) || in.is(opLoop) || in.is(opIf) }

func (in instruction) operand() int {
	r := reader(in[1:])
	return int(r.number())
}

func branch(op byte, depth int) instruction { return binary.AppendUvarint([]byte{op}, uint64(depth)) }

// constant pushes a number that isn't negative.
func constant(value int) instruction {
	in := binary.AppendUvarint([]byte{opI32Const}, uint64(value))
	if last := &in[len(in)-1]; *last&0x40 != 0 { // which would read as a sign
		*last |= 0x80
		in = append(in, 0)
	}
	return in
}

func (r *reader) instruction() instruction {
	start := *r
	numbers := func(n uint64) {
		for range n {
			r.number()
		}
	}
	switch op := r.take(1)[0]; {
	case op == opBrTable:
		numbers(r.number() + 1)
	case op == opIndirect || op >= opFirstLoad && op <= opLastStore:
		numbers(2)
	case op >= opBlock && op <= opIf || op == opBr || op == opBrIf || op == opCall || op >= opLocalGet && op <= 0x24 || op >= 0x3f && op <= opI64Const:
		numbers(1)
	case op == 0x43 || op == 0x44: // float constants
		r.take(4 * uint64(op-0x42))
	case op == 0xfc: // conversions, memory.copy and memory.fill
		numbers(map[uint64]uint64{10: 2, 11: 1}[r.number()])
	case op == 0xfd:
		r.simdImmediates(numbers)
	}
	return instruction(start[:len(start)-len(*r)])
}

func (r *reader) simdImmediates(numbers func(uint64)) {
	switch op := r.number(); {
	case op <= 11 || op == 92 || op == 93: // a memory operand
		numbers(2)
	case op == 12 || op == 13: // a constant or a shuffle
		r.take(16)
	case op >= 21 && op <= 34: // a lane
		r.take(1)
	case op >= 84 && op <= 91: // both
		numbers(3)
	}
}

func threadAll(section reader) []byte {
	count := section.number()
	out := binary.AppendUvarint(nil, count)
	for range count {
		whole := section.take(section.number())
		body := reader(whole)
		for range body.number() {
			body.number()
			body.take(1)
		}
		threaded := slices.Clone(whole[:len(whole)-len(body)])
		var code []instruction
		for len(body) > 0 {
			code = append(code, body.instruction())
		}
		for _, in := range foldOffsets(shorten(thread(code))) {
			threaded = append(threaded, in...)
		}
		out = append(binary.AppendUvarint(out, uint64(len(threaded))), threaded...)
	}
	return out
}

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
