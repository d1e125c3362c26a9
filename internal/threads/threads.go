// Package threads keeps a process that mostly relays messages on one thread. With more, each hand-over between
// goroutines wakes another thread, which takes longer than relaying the message does.
package threads

import (
	"runtime"
	"sync"
)

var state struct {
	sync.Mutex
	all  int // how many threads there were before UseOne, or 0 if it isn't in force
	jobs int // those that are using all of them
}

// UseOne runs Go code on one thread, except during [UseAll], until restore is called. It changes the whole
// process, so only a command calls it.
func UseOne() (restore func()) {
	change(func() { state.all = runtime.GOMAXPROCS(0) })
	return func() {
		change(func() {
			runtime.GOMAXPROCS(state.all)
			state.all = 0
		})
	}
}

// UseAll gives a long job every thread, until done is called.
func UseAll() (done func()) {
	change(func() { state.jobs++ })
	return func() { change(func() { state.jobs-- }) }
}

func change(edit func()) {
	state.Lock()
	defer state.Unlock()
	edit()
	switch {
	case state.all == 0:
	case state.jobs > 0:
		runtime.GOMAXPROCS(state.all)
	default:
		runtime.GOMAXPROCS(1)
	}
}
