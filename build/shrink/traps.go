package main

import (
	"regexp"
	"slices"
	"strings"
)

// unused matches library functions that are linked but never reached: the stemmer's debugging log, and fmt's %#v of a time.
var unused = regexp.MustCompile(`^(log\.(formatHeader|itoa|__Logger_\.output)|time\.Time\.GoString)$`)

// trapped matches the functions of the runtime that become traps.
var trapped = regexp.MustCompile(`^runtime\.(` + strings.Join([]string{
	// The compiler calls these for a bad index, a nil pointer and the like. None returns.
	`goPanic[A-Z]\w*|sigpanic|panic(divide|shift|rangestate|wrap|dottype[EI]|nildottype)`,
	// This words the error of a bad index, which is now a trap.
	`boundsError\.Error`,
	// These print a trace after a crash's message, or print for settings of GODEBUG, which no host gives.
	`traceback(1|2|Hexdump|someothers)|print(Args|Ancestor\w+|createdby1?|\w*CgoTraceback|ScavTrace)|hexdumpWords|__hexdumper_|schedtrace|dumpScanStats`,
	`goroutineheader|gcDumpObject|badPointer|__mspan_\.reportZombies|checkFinalizersAndCleanups|setCheckmark|fmtNSAsMS`,
	// This compares the types of plugins, and a module has none.
	`typesEqual`,
	// These are the execution tracer, which nothing in the module can start.
	`traceLocker\.([A-Z]\w*|emitUnblockStatus|eventWriter|startPC)|trace(Event)?Writer|trace(Advance|ReadCPU|StopReadCPU|CPUFlush|Stack|SyncBatch)`,
	`__trace(Map|RegionAlloc|StackTable|StringTable|TypeTable|Buf)_|__profBuf_|dump(Stacks|Types)Rec|makeTraceFrames?|fpunwindExpand`,
}, "|") + `)($|\.)`)

// traps holds the functions that become traps, by number. Every function that the module defines has an entry.
type traps map[int]bool

// functionNames reads a name section.
func functionNames(section reader) map[int]string {
	const functionsPart = 1
	names := map[int]string{}
	for len(section) > 0 {
		id := section.take(1)[0]
		part := reader(section.take(section.number()))
		if id != functionsPart {
			continue
		}
		for range part.number() {
			function := int(part.number())
			names[function] = string(part.take(part.number()))
		}
	}
	return names
}

func trapsAmong(names map[int]string) traps {
	t := traps{}
	for function, name := range names {
		t[function] = trapped.MatchString(name) || unused.MatchString(name)
	}
	return t
}

// first returns the number of the first of a module's own functions, which follow those that it imports.
func (t traps) first(count int) int {
	last := 0
	for function := range t {
		last = max(last, function)
	}
	return last + 1 - count
}

// apply leaves each check in place, and makes its failure a trap. That spares the arguments, the return
// address and the resume point of a call.
func (t traps) apply(f *function) {
	for b := range f.blocks {
		t.cut(&f.blocks[b])
	}
	for b := range f.blocks {
		for i, s := range f.blocks[b].steps {
			if s.instruction == nil && f.blocks[s.to].onlyTraps() {
				f.blocks[b].steps[i] = step{instruction: instruction{opUnreachable}}
			}
		}
	}
}

// cut replaces each such call, with the straight code that leads to it and the rest of its construct.
func (t traps) cut(b *basicBlock) {
	for at := 0; at < len(b.steps); at++ {
		if in := b.steps[at].instruction; in == nil || !in.is(opCall) || !t[in.operand()] {
			continue
		}
		start, end := straightStart(b.steps, at), constructEnd(b.steps, at)
		if end == len(b.steps) {
			b.fallsThrough = false
		}
		b.steps = slices.Replace(b.steps, start, end, step{instruction: instruction{opUnreachable}})
		b.calls = b.calls && slices.ContainsFunc(b.steps, step.isCall)
		at = start
	}
}

func (s step) isCall() bool { return s.instruction != nil && (s.is(opCall) || s.is(opIndirect)) }

func (b *basicBlock) onlyTraps() bool {
	return len(b.steps) > 0 && b.steps[0].instruction != nil && b.steps[0].is(opUnreachable)
}

// straightStart returns where the run of steps before one starts, in which nothing branches or calls.
func straightStart(steps []step, at int) int {
	for at > 0 && steps[at-1].instruction != nil && steps[at-1].instruction[0] > opIndirect {
		at--
	}
	return at
}

// constructEnd returns the place of the else or end that closes a step's construct, or else the number of steps.
func constructEnd(steps []step, at int) int {
	for depth := 0; at < len(steps); at++ {
		switch s := steps[at]; {
		case s.instruction == nil:
		case s.opens():
			depth++
		case depth == 0 && (s.is(opEnd) || s.is(opElse)):
			return at
		case s.is(opEnd):
			depth--
		}
	}
	return at
}
