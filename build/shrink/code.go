package main

import (
	"encoding/binary"
	"fmt"
)

const (
	opUnreachable = 0x00
	opBlock       = 0x02
	opLoop        = 0x03
	opIf          = 0x04
	opElse        = 0x05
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
	opFirstLoad   = 0x28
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

// constant pushes a number.
func constant(value int) instruction { return appendSigned([]byte{opI32Const}, int64(value)) }

func appendSigned(out []byte, value int64) []byte {
	for ; value < -64 || value >= 64; value >>= 7 {
		out = append(out, byte(value)|0x80)
	}
	return append(out, byte(value)&0x7f)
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
	case op >= opBlock && op <= opIf, op == opBr, op == opBrIf, op == opCall:
		numbers(1)
	case op >= opLocalGet && op <= 0x24, op >= 0x3f && op <= opI64Const: // variables, the memory's size and integer constants
		numbers(1)
	case op == 0x43 || op == 0x44: // float constants
		r.take(4 * uint64(op-0x42))
	case op == 0xfc && ((*r)[0] < 8 || (*r)[0] == 10 || (*r)[0] == 11): // conversions, memory.copy and memory.fill
		numbers(map[uint64]uint64{10: 2, 11: 1}[r.number()])
	case op == 0xfd:
		r.simdImmediates(numbers)
	case op == opUnreachable, op == opElse, op == opEnd, op == opReturn:
	case op == 0x01, op == 0x1a, op == 0x1b, op >= 0x45 && op <= 0xc4: // nop, drop, select and arithmetic have no immediates
	default:
		panic(fmt.Sprintf("the opcode %#x is unknown", op))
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
