package main

import "slices"

const (
	opNop       = 0x01
	opLocalTee  = 0x22
	opGlobalGet = 0x23
	opLastLoad  = 0x35
	opI32Eqz    = 0x45
	opI64Eqz    = 0x50
	opI64Add    = 0x7c
	opWrap      = 0xa7
	opExtend    = 0xad // without a sign
)

// opposites pairs each comparison of integers with the one that is true when it is false.
var opposites = func() map[byte]byte {
	pairs := map[byte]byte{}
	for _, eq := range []byte{opI32Eq, opI64Eqz + 1} {
		for a, b := range map[byte]byte{0: 1, 2: 8, 3: 9, 4: 6, 5: 7} {
			pairs[eq+a], pairs[eq+b] = eq+b, eq+a
		}
	}
	return pairs
}()

// simplify rewrites the roundabout sequences that Go's back end repeats.
func simplify(code []instruction) []instruction {
	return peephole(forwardLocals(foldOffsets(peephole(code))))
}

func peephole(code []instruction) (out []instruction) {
	for _, in := range code {
		if in.is(opNop) || endsIn(out, opUnreachable) && in.is(opUnreachable) {
			continue
		}
		out = append(out, in)
		for length, with := shorter(out); length > 0; length, with = shorter(out) {
			out = append(out[:len(out)-length], with...)
		}
	}
	return out
}

func endsIn(code []instruction, ops ...byte) bool {
	return len(code) >= len(ops) && slices.EqualFunc(code[len(code)-len(ops):], ops, instruction.is)
}

// shorter returns how many of the last instructions can be replaced, and with what.
func shorter(code []instruction) (length int, with []instruction) {
	back := func(n int) instruction { return code[len(code)-n] }
	switch {
	case len(code) < 2:
	case endsIn(code, opExtend, opWrap):
		return 2, nil
	case endsIn(code, opExtend, opI64Eqz):
		return 2, []instruction{{opI32Eqz}}
	case endsIn(code, opI64Const, opWrap) && back(2).isSmall():
		return 2, []instruction{constant(back(2).operand())}
	case endsIn(code, opI32Eqz) && opposites[back(2)[0]] != 0:
		return 2, []instruction{{opposites[back(2)[0]]}}
	case endsIn(code, opI32Eqz, opI32Eqz, opIf):
		return 3, []instruction{back(1)}
	case endsIn(code, opI64Eqz, opI32Eqz, opI32Eqz), endsIn(code, opI32Eqz, opI32Eqz, opI32Eqz):
		return 2, nil
	case endsIn(code, opIf, opBr, opEnd) && back(2).operand() > 0:
		return 3, []instruction{branch(opBrIf, back(2).operand()-1)}
	case endsIn(code, opLocalGet, opLocalTee) && back(2).operand() == back(1).operand():
		return 1, nil
	}
	return 0, nil
}

// isSmall reports whether a constant isn't negative, and fits 28 bits.
func (in instruction) isSmall() bool { return len(in) <= 5 && in[len(in)-1]&0x40 == 0 }

// operands returns how many values an instruction takes, if all that it does is compute one value or trap.
func (in instruction) operands() (count int, computes bool) {
	switch op := in[0]; {
	case op == opLocalGet, op == opGlobalGet, op >= opI32Const && op < opI32Eqz:
		return 0, true
	case op >= opFirstLoad && op <= opLastLoad, op == opI32Eqz, op == opI64Eqz:
		return 1, true
	case op >= 0x67 && op <= 0x69, op >= 0x79 && op <= 0x7b: // counts of bits
		return 1, true
	case op >= 0x8b && op <= 0x91, op >= 0x99 && op <= 0x9f, op >= opWrap && op <= 0xc4: // of one float, and conversions
		return 1, true
	case op > opI32Eqz && op < opWrap:
		return 2, true
	case op == 0x1b: // select
		return 3, true
	}
	return 0, false
}

// foldOffsets moves a constant that is added to the stack pointer into the load or store at that address.
// The stack pointer is local 1. Other sums may wrap round, which an offset does not.
func foldOffsets(code []instruction) (out []instruction) {
	for at, in := range code {
		out = append(out, in)
		if !endsIn(out, opLocalGet, opExtend, opI64Const, opI64Add, opWrap) {
			continue
		}
		base, added := out[len(out)-5], out[len(out)-3]
		if user := accessOfAddress(code, at); user >= 0 && base.operand() == 1 && added.isSmall() {
			access := reader(code[user][2:])
			code[user] = append(instruction{code[user][0]}, branch(code[user][1], int(access.number())+added.operand())...)
			out = out[:len(out)-4]
		}
	}
	return out
}

// accessOfAddress returns the place of the load or store whose address an instruction computes, or else -1.
func accessOfAddress(code []instruction, at int) int {
	for above := 0; ; {
		at++
		op := code[at][0]
		if above == 0 && op >= opFirstLoad && op <= opLastLoad || above == 1 && op > opLastLoad && op <= opLastStore {
			return at
		}
		count, computes := code[at].operands()
		if !computes || count > above {
			return -1
		}
		above += 1 - count
	}
}
