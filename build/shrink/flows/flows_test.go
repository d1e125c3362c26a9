// Package flows holds control flow that is awkward for shrink. `make test` runs it shrunk, inside wazero.
package flows

import (
	"runtime"
	"slices"
	"testing"
)

// tangled enters one loop in its middle, and leaves it for another that overlaps it.
func tangled(n int, pause func()) (path []byte) {
	if n%2 == 1 {
		goto b
	}
a:
	path = append(path, 'a')
b:
	if path, n = append(path, 'b'), n-1; n%3 == 0 {
		pause()
		goto c
	}
	if n > 0 {
		goto a
	}
c:
	if path = append(path, 'c'); n > 0 {
		goto b
	}
	return path
}

// plainly is tangled as a table of states.
func plainly(n int) (path []byte) {
	for state := "ab"[n%2]; ; {
		switch path = append(path, state); state {
		case 'a':
			state = 'b'
		case 'b':
			if n--; n%3 == 0 || n <= 0 {
				state = 'c'
			} else {
				state = 'a'
			}
		default:
			if state = 'b'; n <= 0 {
				return path
			}
		}
	}
}

func deepen(levels int) int {
	if levels == 0 {
		return 0
	}
	return deepen(levels-1) + 1
}

func TestLoopsResumeAfterEachKindOfPause(t *testing.T) {
	for name, pause := range map[string]func(){"none": func() {}, "yield": runtime.Gosched, "collect": runtime.GC, "grow": func() { runtime.KeepAlive(deepen(5000)) }} {
		for n := range 12 {
			if got, want := tangled(n, pause), plainly(n); !slices.Equal(got, want) {
				t.Errorf("%s, %d: went %s, want %s", name, n, got, want)
			}
		}
	}
}

func TestAPanicInNestedLoopsIsRecovered(t *testing.T) {
	sum := func(rows [][]int) (total int) {
		defer func() {
			if recover() != nil {
				total = -total
			}
		}()
		for _, row := range rows {
			for i := range 2 {
				total += row[i]
			}
		}
		return total
	}
	if whole, cut := sum([][]int{{1, 2}, {3, 4}}), sum([][]int{{1, 2}, {3}}); whole != 10 || cut != -6 {
		t.Errorf("got %d and %d", whole, cut)
	}
}
