package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
)

// How syscall/js writes a JavaScript value: as a number, or as a NaN that holds a type and a place in a table.
const (
	nanHead      = 0x7ff80000
	objectType   = 1
	functionType = 4

	globalPlace = 5
	firstPlace  = 7
)

// references stands in for JavaScript while a program starts. It notes how the program came by each value,
// so that each new instance can find its own.
type references struct {
	// Values has, from firstPlace on, the path of each value from globalThis, or else the number of a Go callback.
	Values []any `json:"values"`
	// Assignments are the properties that the program set, each as an object's place, a name and a value's place.
	Assignments [][3]any `json:"assignments"`
}

// get takes names in upper case for classes, and most others for objects. Restoring checks that each exists.
func (r *references) get(stack, memory []byte) {
	owner, path := int(order.Uint32(stack[8:])), string(sliceAt(stack[16:], memory))
	kind := uint64(objectType)
	if unicode.IsUpper(rune(path[0])) || path == "fetch" {
		kind = functionType
	}
	if owner != globalPlace {
		path = fmt.Sprint(r.Values[owner-firstPlace], ".", path)
	}
	switch result := stack[32:]; {
	case strings.HasPrefix(path, "fs.constants."): // as wasm_exec.js has them where there are no files
		order.PutUint64(result, math.Float64bits(-1))
	case path == "process.argv0": // undefined, except in Node
		order.PutUint64(result, 0)
	default:
		r.store(result, path, kind)
	}
}

func (r *references) set(stack, memory []byte) {
	r.Assignments = append(r.Assignments, [3]any{order.Uint32(stack[8:]), string(sliceAt(stack[16:], memory)), order.Uint32(stack[32:])})
}

// call allows only what js.FuncOf calls.
func (r *references) call(stack, memory []byte) {
	if method := string(sliceAt(stack[16:], memory)); method != "_makeFuncWrapper" {
		panic(fmt.Errorf("it calls the method %s, which a snapshot can't keep", method))
	}
	callback := math.Float64frombits(order.Uint64(memory[order.Uint64(stack[32:]):]))
	r.store(stack[56:], callback, functionType)
	stack[64] = 1 // nothing was thrown
}

func (r *references) store(result []byte, value any, kind uint64) {
	if !slices.Contains(r.Values, value) {
		r.Values = append(r.Values, value)
	}
	order.PutUint64(result, (nanHead|kind)<<32|uint64(firstPlace+slices.Index(r.Values, value)))
}
