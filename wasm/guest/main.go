//go:build wasip1

// Command guest is the WebAssembly module: core/protocol behind two exports.
package main

import (
	"runtime"
	"unsafe"

	"github.com/toolsift/toolsift/core/protocol"
)

const largePartBytes = 1 << 20

var (
	server protocol.Server
	parts  [][]byte // the request, then its blobs
	held   [2][]byte
	reply  [4]uint32
	// building is set from when a large file comes until no job is left.
	building bool
)

// The linter does not see that the host calls the exports.
var _, _ = buffer, call

func main() {}

func address(data []byte) uint32 { return uint32(uintptr(unsafe.Pointer(unsafe.SliceData(data)))) }

// buffer returns the address of memory for the next part of a call, which the host then fills.
//
//go:wasmexport buffer
func buffer(size uint32) uint32 {
	if size >= largePartBytes {
		runtime.GC() // so that a large file takes the place of a closed one
		building = true
	}
	parts = append(parts, make([]byte, size))
	return address(parts[len(parts)-1])
}

// call answers the request, and returns the address of four numbers: the address and the length of
// the response, and of its blob. They are valid until the next call.
//
//go:wasmexport call
func call() uint32 {
	given := parts
	parts = nil
	if len(given) == 0 {
		given = [][]byte{nil}
	}
	if building {
		collectForBuild()
	}
	held[0], held[1] = server.Call(given[0], given[1:]...)
	if building && !server.Busy() {
		building, buildSteps = false, 0
		collectAt(gcPercent)
	}
	reply = [4]uint32{address(held[0]), uint32(len(held[0])), address(held[1]), uint32(len(held[1]))}
	return uint32(uintptr(unsafe.Pointer(&reply)))
}
