package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"

	"github.com/toolsift/toolsift/core"
)

const (
	// Up to this size, the heap may grow to twice what is in use, as it does in any Go program.
	roomyHeap = 860 << 20
	// Beyond it, the heap may grow by this fraction of what is in use.
	headroomDivisor = 8
)

// saveMemory keeps the collector's headroom small during a large build. The user's own settings come first.
func saveMemory(p core.Progress) {
	if os.Getenv("GOMEMLIMIT") != "" || os.Getenv("GOGC") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := int64(sample[0].Value.Uint64())
	if live < roomyHeap/4 {
		return
	}
	debug.SetMemoryLimit(max(roomyHeap, live+live/headroomDivisor+32<<20))
	// The last steps copy one section after another into the file. They allocate nothing, so no collection would start.
	if p.Stage == "indexing" && p.Done == p.Total {
		debug.FreeOSMemory()
	}
}
