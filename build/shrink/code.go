package main

import (
	"encoding/binary"
	"slices"
)

const (
	opBlock      = 0x02
	opLoop       = 0x03
	opIf         = 0x04
	opEnd        = 0x0b
	opBr         = 0x0c
	opBrIf       = 0x0d
	opBrTable    = 0x0e
	opReturn     = 0x0f
	opCall       = 0x10
	opIndirect   = 0x11
	opLocalGet   = 0x20
	opLocalSet   = 0x21
	opI32Const   = 0x41
	opI64Const   = 0x42
	opI64Add     = 0x7c
	opWrap       = 0xa7
	opExtend     = 0xad
	opFirstLoad  = 0x28
	opFirstStore = 0x36
	opLastStore  = 0x3e
	noResult     = 0x40
)

// instruction is an opcode with its immediates.
type instruction []byte

func (in instruction) is(op byte) bool { return in[0] == op }

func (in instruction) operand() int {
	r := reader(in[1:])
	return int(r.number())
}

func branch(op byte, depth int) instruction { return binary.AppendUvarint([]byte{op}, uint64(depth)) }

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
		for _, in := range foldOffsets(thread(code)) {
			threaded = append(threaded, in...)
		}
		out = append(binary.AppendUvarint(out, uint64(len(threaded))), threaded...)
	}
	return out
}

// frame is how Go lays out a function that can be resumed:
//
//	block           to unwind the stack, if it calls anything
//	  loop          if it jumps
//	    block ...   one for each basic block, which starts at its end
//	      local.get 0, br_table
type frame struct {
	start   int   // of the first basic block
	outside int   // how many of the two outer constructs it has
	loop    int   // the loop's level, from 1, or 0
	depth   int   // at the br_table
	targets []int // the basic block of each value of local 0
}

func frameOf(code []instruction) (f frame, ok bool) {
	at := slices.IndexFunc(code, func(in instruction) bool { return in.is(opBlock) || in.is(opLoop) || in.is(opIf) })
	for ; at >= 0 && (code[at].is(opBlock) || code[at].is(opLoop) && f.depth < 2); at++ {
		if f.depth++; code[at].is(opLoop) {
			f.loop = f.depth
		}
	}
	if at < 0 || !code[at].is(opLocalGet) || code[at].operand() != 0 || !code[at+1].is(opBrTable) {
		return f, false
	}
	table := reader(code[at+1][1:])
	for range table.number() + 1 {
		f.targets = append(f.targets, int(table.number()))
	}
	f.start, f.outside = at+2, f.depth-1-slices.Max(f.targets)
	return f, f.outside >= f.loop && f.outside <= 2
}

// thread turns each jump forward, which Go sends through the br_table, into one branch. It also
// spells out the return that follows a call, since a depth that differs each time compresses badly.
func thread(code []instruction) []instruction {
	f, ok := frameOf(code)
	if !ok {
		return code
	}
	out, depth := slices.Clone(code[:f.start]), f.depth
	open := depth // the level of the innermost basic block that hasn't started
	for _, in := range code[f.start:] {
		n := len(out)
		switch {
		case in.is(opBlock) || in.is(opLoop) || in.is(opIf):
			depth++
		case in.is(opEnd):
			if depth--; depth >= open && out[n-1].is(opBr) && out[n-1].operand() > 0 && out[n-2].is(opIf) {
				out = append(out[:n-2], branch(opBrIf, out[n-1].operand()-1))
				continue
			} else if depth < open && out[n-1].is(opBr) && out[n-1].operand() == 0 && depth >= f.outside {
				out = out[:n-1]
			}
			open = min(open, depth)
		case in.is(opBr) && depth-in.operand() == f.loop && out[n-1].is(opLocalSet) && out[n-1].operand() == 0 && out[n-2].is(opI32Const):
			if level := f.depth - f.targets[min(out[n-2].operand(), len(f.targets)-1)]; level <= open {
				out, in = out[:n-2], branch(opBr, depth-level)
			}
		case in.is(opBrIf) && depth-in.operand() == 1 && f.outside > 0 && f.loop != 1:
			out, in = append(out, instruction{opIf, noResult}, instruction{opI32Const, 1}, instruction{opReturn}), instruction{opEnd}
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
