package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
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

	// The runtime's moduledata starts with the header's address, and has these further on.
	bucketsField      = 19 * 8
	leastPCField      = 20 * 8
	mostPCField       = 21 * 8
	functionDataField = 43 * 8
	endField          = 44 * 8

	noData = 1<<32 - 1
)

// Of a function's tables, only the stack maps' is read without a trace or a preempting signal.
const stackMapTable = 1

// tracedData are the kinds of a function's data that say what was inlined, and how to print its arguments.
var tracedData = []int{3, 5, 6}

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
	isRead := map[uint32]bool{}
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
			if j != stackMapTable {
				order.PutUint32(f[funcSize+4*j:], 0)
			}
			keepTable(f[funcSize+4*j:])
		}
		for kind := range int(f[dataCount]) {
			field := f[funcSize+4*(count+kind):]
			at, isTraced := order.Uint32(field), slices.Contains(tracedData, kind)
			isRead[at] = isRead[at] || !isTraced
			if isTraced {
				order.PutUint32(field, noData)
			}
		}
	}
	// The moduledata's second field is the address of the names.
	namesAt := uint64(start) + order.Uint64(header[namesOffset:])
	at := bytes.Index(memory, order.AppendUint64(order.AppendUint64(nil, uint64(start)), namesAt))
	if at < 0 {
		return errors.New("the module has no moduledata")
	}
	coarsenBuckets(memory, memory[at:])
	return blankData(memory, memory[at:], namesAt, isRead)
}

// coarsenBuckets makes the table that leads from an address to its function repeat itself, which gzip makes much of.
// An entry only tells the runtime where to start looking, so it may name a function a few places too early.
func coarsenBuckets(memory, moduledata []byte) {
	const bucketBytes, addressesEach, step = 20, 4096, 16
	buckets := memory[order.Uint64(moduledata[bucketsField:]):]
	for i := range (order.Uint64(moduledata[mostPCField:]) - order.Uint64(moduledata[leastPCField:])) / addressesEach {
		bucket := buckets[i*bucketBytes:][:bucketBytes]
		order.PutUint32(bucket, order.Uint32(bucket)/step*step)
	}
}

// blankData clears each piece of the functions' data that isn't read. The pieces lie end to end.
func blankData(memory, moduledata []byte, names uint64, isRead map[uint32]bool) error {
	delete(isRead, noData)
	from, to, starts := order.Uint64(moduledata[functionDataField:]), order.Uint64(moduledata[endField:]), slices.Sorted(maps.Keys(isRead))
	if from <= names || from+uint64(starts[len(starts)-1]) >= to {
		return errors.New("the moduledata doesn't have Go 1.27's layout")
	}
	for i, start := range starts[:len(starts)-1] {
		if !isRead[start] {
			clear(memory[from:][start:starts[i+1]])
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
