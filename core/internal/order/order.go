// Package order sorts with one copy of the algorithm. Package slices is faster, but adds a copy to the
// module for each type of element, so it is kept for strings and inner loops.
package order

import (
	"cmp"
	"slices"
	"sort"

	"github.com/toolsift/toolsift/core/internal/pace"
)

// Sort sorts items in place, from the least, and returns them.
func Sort[T cmp.Ordered](items []T) []T {
	sort.Slice(items, func(i, j int) bool { return cmp.Less(items[i], items[j]) })
	return items
}

// SortFunc sorts items in place as [slices.SortFunc] does, and returns them.
func SortFunc[T any](items []T, compare func(a, b T) int) []T { return Paced(nil, items, compare) }

// Paced is SortFunc for a sort that may be long.
func Paced[T any](pacer *pace.Pacer, items []T, compare func(a, b T) int) []T {
	sort.Slice(items, func(i, j int) bool {
		pacer.Add(pace.Comparison)
		return compare(items[i], items[j]) < 0
	})
	return items
}

// ByHighHalf sorts keys by their high 32 bits, with a radix sort. Those that share them keep their order.
func ByHighHalf(keys []uint64, pacer *pace.Pacer) {
	from, to := keys, make([]uint64, len(keys))
	for shift := 32; shift < 64; shift += 8 { // an even number of passes ends in keys
		var starts [257]int
		for _, key := range from {
			starts[key>>shift&0xff+1]++
		}
		for digit := range 256 {
			starts[digit+1] += starts[digit]
		}
		for _, key := range from {
			next := &starts[key>>shift&0xff]
			to[*next] = key
			*next++
		}
		pacer.Add(pace.Comparison * len(keys))
		from, to = to, from
	}
}

// Keys returns a map's keys in order.
func Keys[V any](m map[string]V) (keys []string) {
	for key := range m {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}

// Merge returns the items of two sorted lists, in order.
func Merge[T cmp.Ordered](a, b []T) []T {
	merged := make([]T, 0, len(a)+len(b))
	for _, item := range b {
		for len(a) > 0 && a[0] < item {
			merged, a = append(merged, a[0]), a[1:]
		}
		merged = append(merged, item)
	}
	return append(merged, a...)
}
