package main

import (
	"encoding/binary"
	"slices"
)

func threadAll(section reader, t traps) []byte {
	count := section.number()
	out := binary.AppendUvarint(nil, count)
	first := t.first(int(count))
	for i := range int(count) {
		whole := section.take(section.number())
		if t[first+i] {
			whole = []byte{0, opUnreachable, opEnd}
		}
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
		for _, in := range simplify(thread(fuseLoads(code), t)) {
			threaded = append(threaded, in...)
		}
		out = append(binary.AppendUvarint(out, uint64(len(threaded))), threaded...)
	}
	return out
}

// thread gives a function direct branches and real loops. Go sends every jump through one br_table, which
// costs an indirect jump and keeps a compiler from holding values in registers.
func thread(code []instruction, t traps) []instruction {
	f, ok := readFunction(code)
	if !ok {
		return code
	}
	t.apply(&f)
	whole := (&span{last: len(f.blocks) - 1}).nest(f.loops())
	for b, block := range f.blocks {
		if f.resumes(b) {
			whole.enter(b)
		}
		for _, s := range block.steps {
			if s.instruction == nil {
				whole.connect(b, s.to)
			}
		}
	}
	w := writer{function: f, out: slices.Clone(f.head), labels: []*span{whole}}
	w.writeParts(whole)
	return append(w.out, f.tail...)
}

type writer struct {
	function
	out    []instruction
	labels []*span // what a branch to each open construct starts; nil for those inside a basic block
}

func (w *writer) open(in instruction, starts *span) {
	w.out, w.labels = append(w.out, in), append(w.labels, starts)
}

func (w *writer) end() {
	w.out, w.labels = append(w.out, instruction{opEnd}), w.labels[:len(w.labels)-1]
}

// depthOf counts the constructs inside the innermost one that leads to a block.
func (w *writer) depthOf(b int) int {
	for i, label := range slices.Backward(w.labels) {
		if label != nil && label.holds(b) {
			return len(w.labels) - 1 - i
		}
	}
	panic("no label leads to a block")
}

func (w *writer) writeParts(s *span) {
	hasTable := s.hasTable()
	hasLabel := func(part *span) bool { return part.jumpedTo || hasTable && (part.entered || part == s.parts[0]) }
	for _, part := range slices.Backward(s.parts) {
		if hasLabel(part) {
			w.open(instruction{opBlock, noResult}, part)
		}
	}
	if hasTable {
		w.writeTable(s)
	}
	for _, part := range s.parts {
		if part.hasTable() && w.blocks[part.first-1].fallsThrough {
			w.setPC(part.first)
		}
		if hasLabel(part) {
			w.end()
		}
		if len(part.parts) == 0 {
			w.writeSteps(w.blocks[part.first].steps)
			continue
		}
		w.open(instruction{opLoop, noResult}, part)
		w.writeParts(part)
		w.end()
	}
}

// writeTable branches on local 0 to a part. A loop's top, where nearly every turn goes, is tested first.
func (w *writer) writeTable(s *span) {
	top, pc := w.blocks[s.first].firstPC, instruction{opLocalGet, 0}
	w.out = append(w.out, pc)
	if top > 0 {
		w.out = append(w.out, constant(top), instruction{opI32Eq}, branch(opBrIf, 0), pc, constant(top), instruction{opI32Sub})
	}
	var depths []byte
	depth := []byte{0}
	count, pending := 0, 0
	for _, part := range s.parts {
		last := w.blocks[part.last]
		pending += last.firstPC + last.pcs - w.blocks[part.first].firstPC
		if part.entered {
			depth = binary.AppendUvarint(nil, uint64(w.depthOf(part.first)))
			depths, count, pending = append(depths, slices.Repeat(depth, pending)...), count+pending, 0
		} else if part == s.parts[0] {
			depths, count, pending = slices.Repeat(depth, pending), pending, 0
		}
	}
	for count > 0 && len(depth) == 1 && depths[count-1] == depth[0] { // the default stands for them
		depths, count = depths[:count-1], count-1
	}
	w.out = append(w.out, slices.Concat(branch(opBrTable, count), depths, depth))
}

func (w *writer) setPC(b int) {
	w.out = append(w.out, constant(w.blocks[b].firstPC), instruction{opLocalSet, 0})
}

func (w *writer) writeSteps(steps []step) {
	for _, s := range steps {
		switch {
		case s.instruction == nil:
			depth := w.depthOf(s.to)
			if w.labels[len(w.labels)-1-depth].hasTable() {
				w.setPC(s.to)
			}
			w.out = append(w.out, branch(opBr, depth))
		case s.opens():
			w.open(s.instruction, nil)
		case s.is(opEnd):
			w.end()
		default:
			w.out = append(w.out, s.instruction)
		}
	}
}
