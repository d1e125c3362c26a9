package section

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestDictionaryNumbersAndSortsStrings(t *testing.T) {
	var d Dictionary
	var distinct []string
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		s := strconv.Itoa(random.IntN(2000))[1:] // some are empty, and some start others
		want, wantNew := slices.Index(distinct, s), false
		if want < 0 {
			want, wantNew, distinct = len(distinct), true, append(distinct, s)
		}
		if number, isNew := d.Add(s); number != want || isNew != wantNew {
			t.Fatalf("Add(%q) = %d, %t; want %d, %t", s, number, isNew, want, wantNew)
		}
	}
	var sorted []string
	for _, number := range d.Sorted(nil) {
		sorted = append(sorted, d.At(int(number)))
	}
	if slices.Sort(distinct); !slices.Equal(sorted, distinct) {
		t.Errorf("Sorted gives %q", sorted)
	}
}
