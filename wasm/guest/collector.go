//go:build wasip1

package main

import (
	"runtime"
	"runtime/debug"
)

const (
	// Linear memory never shrinks, so garbage is collected early. That is cheap: an index has no pointers.
	gcPercent = 20
	// A build's records do have pointers, so a build of a large file may leave this much garbage.
	buildGarbageBytes = 16 << 20
	// Measuring the heap is slow, and a step adds little to it.
	stepsPerCheck = 8
)

var (
	percent    uint64 // the collector's setting
	buildSteps int    // of the current build
)

func init() { collectAt(gcPercent) }

func collectAt(growth uint64) {
	percent = growth
	debug.SetGCPercent(int(growth))
}

// collectForBuild spaces the collections of a small heap further apart.
func collectForBuild() {
	buildSteps++
	if buildSteps%stepsPerCheck != 1 {
		return
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	live := stats.NextGC * 100 / (100 + percent)
	collectAt(min(100, max(gcPercent, 100*buildGarbageBytes/live)))
}
