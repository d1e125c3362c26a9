package main

import (
	"encoding/binary"
	"slices"
)

const (
	importSection   = 2
	functionSection = 3
	exportSection   = 7
	startSection    = 8
	elementSection  = 9

	functionKind = 0
)

// reorder puts similar functions side by side, where gzip finds what they share. Go's own addresses are
// places in the table, which stay as they are, so only the functions' numbers change.
func reorder(sections []section) {
	byID := map[byte]*section{}
	for i := range sections {
		byID[sections[i].id] = &sections[i]
	}
	if byID[startSection] != nil {
		panic("the module has a start function")
	}
	code, types := reader(byID[codeSection].body), reader(byID[functionSection].body)
	bodies, typeOf := make([][]byte, code.number()), make([]uint64, types.number())
	for i := range bodies {
		bodies[i], typeOf[i] = code.take(code.number()), types.number()
	}
	sequence := similarOrder(bodies)
	numbers := make(numbering, importedFunctions(byID[importSection].body))
	imported := len(numbers)
	for i := range numbers {
		numbers[i] = uint64(i)
	}
	numbers = append(numbers, make(numbering, len(bodies))...)
	for place, old := range sequence {
		numbers[imported+old] = uint64(imported + place)
	}
	code = binary.AppendUvarint(nil, uint64(len(bodies)))
	types = slices.Clone(code)
	for _, old := range sequence {
		body := numbers.inBody(bodies[old])
		code = append(binary.AppendUvarint(code, uint64(len(body))), body...)
		types = binary.AppendUvarint(types, typeOf[old])
	}
	byID[codeSection].body, byID[functionSection].body = code, types
	byID[exportSection].body = numbers.inExports(byID[exportSection].body)
	byID[elementSection].body = numbers.inTable(byID[elementSection].body)
}

func importedFunctions(section reader) uint64 {
	count := section.number()
	for range count {
		section.take(section.number())
		section.take(section.number())
		if section.take(1)[0] != functionKind {
			panic("the module imports what isn't a function")
		}
		section.number()
	}
	return count
}

// numbering gives each function's new number by its old one.
type numbering []uint64

func (n numbering) inBody(whole reader) []byte {
	body := whole
	for range body.number() {
		body.number()
		body.take(1)
	}
	out := slices.Clone(whole[:len(whole)-len(body)])
	for len(body) > 0 {
		if in := body.instruction(); in.is(opCall) {
			out = binary.AppendUvarint(append(out, opCall), n[in.operand()])
		} else {
			out = append(out, in...)
		}
	}
	return out
}

func (n numbering) inExports(section reader) []byte {
	count := section.number()
	out := binary.AppendUvarint(nil, count)
	for range count {
		name, kind, number := section.take(section.number()), section.take(1)[0], section.number()
		if kind == functionKind {
			number = n[number]
		}
		out = append(binary.AppendUvarint(out, uint64(len(name))), name...)
		out = binary.AppendUvarint(append(out, kind), number)
	}
	return out
}

func (n numbering) inTable(whole reader) []byte {
	section := whole
	if section.number() != 1 || section.number() != 0 || !section.instruction().is(opI32Const) || !section.instruction().is(opEnd) {
		panic("the table isn't one segment at a constant place")
	}
	count := section.number()
	out := slices.Clone(whole[:len(whole)-len(section)])
	for range count {
		out = binary.AppendUvarint(out, n[section.number()])
	}
	return out
}
