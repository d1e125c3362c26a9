package threads

import (
	"runtime"
	"testing"
)

func TestOnlyLongJobsGetEveryThread(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	expect := func(when string, want int) {
		t.Helper()
		if got := runtime.GOMAXPROCS(0); got != want {
			t.Errorf("%s: %d threads, want %d", when, got, want)
		}
	}
	UseAll()()
	expect("after a job in a process that didn't ask for one thread", 4)
	first := UseAll()
	restore := UseOne()
	expect("while an earlier job runs", 4)
	second := UseAll()
	first()
	expect("while one of two jobs runs", 4)
	second()
	expect("with no job", 1)
	restore()
	expect("once restored", 4)
}
