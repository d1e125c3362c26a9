package main

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// The layout of the runtime's pcHeader and _func.
const (
	functionCount = 8
	namesOffset   = 32
	unitsOffset   = 40
	tablesOffset  = 56
	funcsOffset   = 64

	nameField      = 4
	stackField     = 16
	fileField      = 20
	lineField      = 24
	tableCount     = 28
	unitField      = 32
	startLineField = 36
	dataCount      = 43
	funcSize       = 44

	// These say how to print a frame's arguments.
	liveArgumentsTable = 3
	argumentsData      = 5
	liveArgumentsData  = 6
)

var (
	order = binary.LittleEndian
	magic = []byte{0xf1, 0xff, 0xff, 0xff, 0, 0, 1, 8}
)

// blankTraces leaves what unwinding, recover and the garbage collector read. The runtime also knows
// its own functions and reflect's by name.
func blankTraces(memory []byte) error {
	start := bytes.Index(memory, magic)
	if start < 0 || bytes.Count(memory, magic) > 1 {
		return errors.New("the module doesn't have one function table of Go 1.20's layout")
	}
	header := memory[start:]
	part := func(from int) []byte { return header[order.Uint64(header[from:]):] }
	upTo := func(from, to int) []byte { return part(from)[:len(part(from))-len(part(to))] }
	names, tables, functions := upTo(namesOffset, unitsOffset), upTo(tablesOffset, funcsOffset), part(funcsOffset)
	clear(upTo(unitsOffset, tablesOffset))
	oldNames, oldTables := bytes.Clone(names), bytes.Clone(tables)
	clear(names)
	clear(tables)
	// What is kept is packed, after a first byte that stands for none.
	nextName, nextTable, moved := 1, 1, map[uint32]uint32{0: 0}
	keepTable := func(field []byte) {
		at := order.Uint32(field)
		if _, done := moved[at]; !done {
			moved[at] = uint32(nextTable)
			nextTable += copy(tables[nextTable:], firstTable(oldTables[at:]))
		}
		order.PutUint32(field, moved[at])
	}
	for i := range order.Uint64(header[functionCount:]) {
		f := functions[order.Uint32(functions[8*i+4:]):]
		name, _, _ := bytes.Cut(oldNames[order.Uint32(f[nameField:]):], []byte{0})
		for _, field := range [...]int{nameField, fileField, lineField, unitField, startLineField} {
			order.PutUint32(f[field:], 0)
		}
		if prefix, _, found := bytes.Cut(name, []byte(".")); found && (string(prefix) == "runtime" || string(prefix) == "reflect") {
			order.PutUint32(f[nameField:], uint32(nextName))
			nextName += copy(names[nextName:], name) + 1
		}
		keepTable(f[stackField:])
		count := int(order.Uint32(f[tableCount:]))
		for j := range count {
			if j == liveArgumentsTable {
				order.PutUint32(f[funcSize+4*j:], 0)
			}
			keepTable(f[funcSize+4*j:])
		}
		for j := argumentsData; j <= liveArgumentsData && j < int(f[dataCount]); j++ {
			order.PutUint32(f[funcSize+4*(count+j):], 1<<32-1)
		}
	}
	return nil
}

// firstTable returns pairs of a change of value and a length, up to a change of 0 that isn't the first.
func firstTable(data reader) []byte {
	rest := data
	for first := true; rest.number() != 0 || first; first = false {
		rest.number()
	}
	return data[:len(data)-len(rest)]
}
