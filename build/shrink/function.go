package main

import "slices"

// function is one that Go laid out so that it can be resumed:
//
//	block           to unwind the stack, if it calls anything
//	  loop          if it jumps
//	    block ...   one for each basic block, which starts at its end
//	      local.get 0, br_table
//
// A jump sets local 0, the program counter, and goes round the loop.
type function struct {
	head, tail []instruction // around the basic blocks, with the two outer constructs
	blocks     []basicBlock
}

type basicBlock struct {
	steps        []step
	firstPC, pcs int  // the values of local 0 that lead here
	calls        bool // something that can switch goroutines
	fallsThrough bool
}

// step is an instruction or, if that is nil, a jump.
type step struct {
	instruction
	to int
}

func readFunction(code []instruction) (f function, ok bool) {
	at, depth, loop := slices.IndexFunc(code, instruction.opens), 0, 0
	for ; at >= 0 && (code[at].is(opBlock) || code[at].is(opLoop) && depth < 2); at++ {
		depth++
		if code[at].is(opLoop) {
			loop = depth
		}
	}
	if at < 0 || !code[at].is(opLocalGet) || code[at].operand() != 0 || !code[at+1].is(opBrTable) {
		return f, false
	}
	var blockOf []int
	table := reader(code[at+1][1:])
	for range table.number() + 1 {
		blockOf = append(blockOf, int(table.number()))
	}
	f.blocks = make([]basicBlock, slices.Max(blockOf)+1)
	outside := depth - len(f.blocks)
	if outside < loop || outside > 2 || !slices.IsSorted(blockOf) {
		return f, false
	}
	for pc, b := range slices.Backward(blockOf) {
		f.blocks[b].firstPC = pc
		f.blocks[b].pcs++
	}
	f.head, f.tail = code[:at-len(f.blocks)], code[at+2:]
	for b := range f.blocks {
		depth--
		f.tail = f.blocks[b].read(f.tail[1:], depth, loop, outside, blockOf)
	}
	return f, true
}

// read takes the instructions up to the end of the construct at level depth, and returns the rest. It spells out
// the return that follows a call, since a depth that differs each time compresses badly.
func (b *basicBlock) read(code []instruction, depth, loop, outside int, blockOf []int) []instruction {
	for level := depth; level > depth || !code[0].is(opEnd); code = code[1:] {
		switch in, n := code[0], len(b.steps); {
		case in.is(opBr) && level-in.operand() == loop && loop > 0:
			if !b.steps[n-1].is(opLocalSet) || b.steps[n-1].operand() != 0 || !b.steps[n-2].is(opI32Const) {
				panic("a jump to an address that isn't constant")
			}
			b.steps = append(b.steps[:n-2], step{to: blockOf[min(b.steps[n-2].operand(), len(blockOf)-1)]})
		case in.is(opBrIf) && level-in.operand() == 1 && outside > 0 && loop != 1:
			b.calls = true
			for _, in := range []instruction{{opIf, noResult}, constant(1), {opReturn}, {opEnd}} {
				b.steps = append(b.steps, step{instruction: in})
			}
		case in.is(opBrTable), (in.is(opBr) || in.is(opBrIf)) && level-in.operand() <= depth:
			panic("a branch out of a basic block that isn't a jump")
		default:
			if in.opens() {
				level++
			} else if in.is(opEnd) {
				level--
			}
			b.steps = append(b.steps, step{instruction: in})
		}
	}
	n := len(b.steps)
	b.fallsThrough = n == 0 || b.steps[n-1].instruction != nil && !b.steps[n-1].is(opReturn) && !b.steps[n-1].is(opUnreachable)
	return code
}

// resumes reports whether the runtime can enter at a block: the first, one after a call, or one that runs deferred calls.
func (f *function) resumes(b int) bool { return b == 0 || f.blocks[b-1].calls || f.blocks[b].calls }

func (f *function) successors(b int) (next []int) {
	for _, s := range f.blocks[b].steps {
		if s.instruction == nil {
			next = append(next, s.to)
		}
	}
	if f.blocks[b].fallsThrough && b+1 < len(f.blocks) {
		next = append(next, b+1)
	}
	return next
}
