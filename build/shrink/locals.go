package main

import "slices"

// localSet has a bit for each of the first 64 locals. Any others count as always live.
type localSet uint64

func (s localSet) has(local int) bool { return local >= 64 || s&(1<<local) != 0 }

// liveAfter returns, for each instruction, the locals that may be read after it before they are set.
func liveAfter(code []instruction) []localSet {
	opener, open := make([]int, len(code)), []int{len(code) - 1}
	for at, in := range code {
		if in.opens() {
			open = append(open, at)
		} else if in.is(opEnd) {
			opener[at], open = open[len(open)-1], open[:len(open)-1]
		}
	}
	after := make([]localSet, len(code))
	for {
		before := slices.Clone(after)
		if flowBack(code, opener, after); slices.Equal(before, after) {
			return after
		}
	}
}

// flowBack updates the live locals in one pass from the end. A loop's top has those of the pass before.
func flowBack(code []instruction, opener []int, after []localSet) {
	type construct struct{ label, skipped localSet } // live where a branch to it leads, and where a false condition does
	var open []construct
	var live localSet
	label := func(depth int) localSet { return open[len(open)-1-depth].label }
	for at, in := range slices.Backward(code) {
		after[at] = live
		switch in[0] {
		case opEnd:
			open = append(open, construct{live, live})
			if code[opener[at]].is(opLoop) {
				open[len(open)-1].label = after[opener[at]]
			}
		case opElse:
			open[len(open)-1].skipped, live = live, label(0)
		case opIf:
			live |= open[len(open)-1].skipped
			open = open[:len(open)-1]
		case opBlock, opLoop:
			open = open[:len(open)-1]
		case opBr:
			live = label(in.operand())
		case opBrIf:
			live |= label(in.operand())
		case opBrTable:
			table := reader(in[1:])
			live = 0
			for range table.number() + 1 {
				live |= label(int(table.number()))
			}
		case opReturn, opUnreachable:
			live = 0
		case opLocalGet:
			live |= 1 << in.operand()
		case opLocalSet, opLocalTee:
			live &^= 1 << in.operand()
		}
	}
}

// forwardLocals computes a value that is read once where it is read, without the local that carried it there.
func forwardLocals(code []instruction) (out []instruction) {
	live := liveAfter(code)
	for at, in := range code {
		isLastUse := (in.is(opLocalGet) || in.is(opLocalTee)) && in.operand() > 1 && !live[at].has(in.operand())
		if isLastUse && in.is(opLocalTee) {
			continue
		}
		start, set := -1, -1
		if isLastUse {
			start, set = definition(out, in.operand())
		}
		if start < 0 {
			out = append(out, in)
			continue
		}
		out = append(out[:start], slices.Concat(out[set+1:], out[start:set])...)
	}
	return out
}

// definition finds the expression that last set a local, if it can move to the end of the code. Otherwise start is -1.
func definition(code []instruction, local int) (start, set int) {
	for set = len(code) - 1; set >= 0; set-- {
		in := code[set]
		if _, computes := in.operands(); !computes || in.is(opLocalGet) && in.operand() == local {
			break
		}
	}
	if set < 0 || !code[set].is(opLocalSet) || code[set].operand() != local {
		return -1, -1
	}
	if set == len(code)-1 {
		return set, set
	}
	start = set
	for needed := 1; needed > 0; {
		start--
		count, computes := code[start].operands()
		if !computes {
			return -1, -1
		}
		needed += count - 1
	}
	return start, set
}
