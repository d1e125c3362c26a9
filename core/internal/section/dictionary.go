package section

import (
	"encoding/binary"
	"hash/maphash"
	"strings"

	sorting "github.com/toolsift/toolsift/core/internal/order"
	"github.com/toolsift/toolsift/core/internal/pace"
)

// Dictionary numbers strings from 0, in the order that they come. In WebAssembly it is several times
// as fast as a Go map, and it holds no pointers for the collector to follow. Its zero value is empty.
type Dictionary struct {
	text  []byte
	ends  []uint32
	slots []uint64 // 0, or a string's hash in the high half and its number + 1 in the low half
}

// A random seed keeps a file from choosing strings that collide.
var dictionarySeed = maphash.String(maphash.MakeSeed(), "seed")

// Len returns the number of strings.
func (d *Dictionary) Len() int { return len(d.ends) }

// At returns the string with a number.
func (d *Dictionary) At(number int) string {
	start := uint32(0)
	if number > 0 {
		start = d.ends[number-1]
	}
	return String(d.text[start:d.ends[number]])
}

// Add returns the number of s, and whether s is new. It keeps a copy of a new one.
func (d *Dictionary) Add(s string) (number int, isNew bool) {
	if 4*len(d.ends) >= 3*len(d.slots) {
		d.grow()
	}
	hash := uint64(QuickHash(s, dictionarySeed))
	mask := uint64(len(d.slots) - 1)
	at := hash & mask
	for ; d.slots[at] != 0; at = (at + 1) & mask {
		number = int(uint32(d.slots[at])) - 1
		if d.slots[at]>>32 == hash && Equal(d.At(number), s) {
			return number, false
		}
	}
	d.push(s)
	d.slots[at] = hash<<32 | uint64(len(d.ends))
	return len(d.ends) - 1, true
}

func (d *Dictionary) push(s string) {
	d.text = append(d.text, s...)
	d.ends = append(d.ends, uint32(len(d.text)))
}

// SortedPlaces returns the places of n strings in their byte order. Equal strings keep their order.
func SortedPlaces(n int, at func(i int) string, pacer *pace.Pacer) []int32 {
	var copied Dictionary // side by side, they are compared without missing the processor's cache
	for i := range n {
		pacer.Add(pace.Item)
		copied.push(at(i))
	}
	return copied.Sorted(pacer)
}

func (d *Dictionary) grow() {
	slots := make([]uint64, max(64, 2*len(d.slots)))
	mask := uint64(len(slots) - 1)
	for _, slot := range d.slots {
		if slot == 0 {
			continue
		}
		at := slot >> 32 & mask
		for slots[at] != 0 {
			at = (at + 1) & mask
		}
		slots[at] = slot
	}
	d.slots = slots
}

// Sorted returns the strings' numbers in the byte order of the strings.
func (d *Dictionary) Sorted(pacer *pace.Pacer) []int32 {
	// The first four bytes that can differ settle most of the order, and a radix sort of those makes no comparisons.
	keys, shared := make([]uint64, d.Len()), d.sharedBytes()
	for i := range keys {
		var prefix [4]byte
		copy(prefix[:], d.At(i)[shared:])
		keys[i] = uint64(binary.BigEndian.Uint32(prefix[:]))<<32 | uint64(i)
	}
	sorting.ByHighHalf(keys, pacer)
	numbers, spare := make([]int32, len(keys)), make([]int32, len(keys)/2)
	start := 0
	for i, key := range keys {
		numbers[i] = int32(key)
		if i+1 == len(keys) || keys[i+1]>>32 != key>>32 {
			d.mergeSort(numbers[start:i+1], spare, pacer)
			start = i + 1
		}
	}
	return numbers
}

// sharedBytes returns the length of the start that all the strings have, as ids often do.
func (d *Dictionary) sharedBytes() int {
	if d.Len() == 0 {
		return 0
	}
	shared := d.At(0)
	for i := 1; i < d.Len() && shared != ""; i++ {
		for !strings.HasPrefix(d.At(i), shared) {
			shared = shared[:len(shared)-1]
		}
	}
	return len(shared)
}

// mergeSort compares in line. The library's sorts make several calls for each comparison, which are slow in WebAssembly.
func (d *Dictionary) mergeSort(numbers, spare []int32, pacer *pace.Pacer) {
	if len(numbers) < 2 {
		return
	}
	left, right := numbers[:len(numbers)/2], numbers[len(numbers)/2:]
	d.mergeSort(left, spare, pacer)
	d.mergeSort(right, spare, pacer)
	pacer.Add(pace.Comparison * len(numbers))
	left = spare[:copy(spare, left)]
	for at := 0; len(left) > 0; at++ {
		if len(right) > 0 && Compare(d.At(int(right[0])), d.At(int(left[0]))) < 0 {
			numbers[at], right = right[0], right[1:]
		} else {
			numbers[at], left = left[0], left[1:]
		}
	}
}
