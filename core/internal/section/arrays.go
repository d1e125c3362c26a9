package section

import (
	"unsafe"
)

// Number is an element of a stored array.
type Number interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// Cast views the memory of an array as another type. The caller sees to alignment.
func Cast[To, From Number](values []From) []To {
	var from From
	var to To
	n := uintptr(len(values)) * unsafe.Sizeof(from) / unsafe.Sizeof(to)
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(&values[0])), n)
}

// String views bytes that won't change as a string.
func String(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// Lists is an array of arrays, stored as a count n, n+1 offsets and the elements.
type Lists[T Number] struct {
	offsets []uint32
	values  []T
}

// Len returns the number of lists.
func (l Lists[T]) Len() int { return max(len(l.offsets)-1, 0) }

// At returns list i.
func (l Lists[T]) At(i int) []T { return l.values[l.offsets[i]:l.offsets[i+1]] }

// All returns the elements of all lists.
func (l Lists[T]) All() []T { return l.values }

// PutLists adds a section of n lists. Elements are at most four bytes wide.
func PutLists[T Number](w *Writer, tag string, n int, list func(i int) []T) {
	size := 4 * (n + 2)
	for i := range n {
		size += len(Cast[byte](list(i)))
	}
	w.Reserve(tag, size, func(to []byte) {
		head, values := Cast[uint32](to[:4*(n+2)]), Cast[T](to[4*(n+2):])
		head[0], head[1] = uint32(n), 0
		for i := range n {
			head[i+2] = head[i+1] + uint32(copy(values[head[i+1]:], list(i)))
		}
	})
}

// GetLists returns a section of the given number of lists.
func GetLists[T Number](f *File, tag string, length int) Lists[T] {
	raw := Get[byte](f, tag, AnyLength)
	head := Cast[uint32](raw)
	if !f.Check(len(head) >= 2 && uint64(head[0])+2 <= uint64(len(head)), tag) {
		return Lists[T]{}
	}
	n := int(head[0])
	l := Lists[T]{head[1 : n+2], Cast[T](raw[4*(n+2):])}
	sound := (length == AnyLength || length == n) && l.offsets[0] == 0 && uint64(l.offsets[n]) == uint64(len(l.values))
	for i := 0; i < n && sound; i++ {
		sound = l.offsets[i] <= l.offsets[i+1]
	}
	if !f.Check(sound, tag) {
		return Lists[T]{}
	}
	return l
}

// Strings is an array of strings.
type Strings struct{ lists Lists[byte] }

// Len returns the number of strings.
func (s *Strings) Len() int { return s.lists.Len() }

// At returns string i, which shares the file's memory.
func (s *Strings) At(i int) string { return String(s.lists.At(i)) }

// Search returns the place of value among strings in byte order, and whether it is there.
func (s *Strings) Search(value string) (int, bool) {
	low, high := 0, s.Len()
	for low < high {
		if middle := (low + high) / 2; Compare(s.At(middle), value) < 0 {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, low < s.Len() && Equal(s.At(low), value)
}

// Compare is negative if a < b, positive if a > b, and otherwise 0. It spares the runtime's call, as Equal does.
func Compare(a, b string) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return int(a[i]) - int(b[i])
		}
	}
	return len(a) - len(b)
}

// PutStrings adds a section of n strings.
func (w *Writer) PutStrings(tag string, n int, at func(i int) string) {
	PutLists(w, tag, n, func(i int) []byte {
		s := at(i)
		return unsafe.Slice(unsafe.StringData(s), len(s))
	})
}

// GetStrings returns a section of the given number of strings.
func (f *File) GetStrings(tag string, length int) Strings {
	return Strings{GetLists[byte](f, tag, length)}
}

// Below reports whether every value is less than limit.
func Below(values []uint32, limit int) bool {
	for _, v := range values {
		if uint64(v) >= uint64(limit) {
			return false
		}
	}
	return true
}

// ListsOf packs lists as they are stored.
func ListsOf[T Number](lists [][]T) Lists[T] {
	l := Lists[T]{offsets: []uint32{0}}
	for _, list := range lists {
		l.values = append(l.values, list...)
		l.offsets = append(l.offsets, uint32(len(l.values)))
	}
	return l
}

// StringsOf packs strings as they are stored.
func StringsOf(values []string) Strings {
	lists := make([][]byte, len(values))
	for i, value := range values {
		lists[i] = []byte(value)
	}
	return Strings{ListsOf(lists)}
}

// Invert returns, for each value below limit, the places that have it.
func Invert(values []uint32, limit int) Lists[uint32] {
	l := Lists[uint32]{make([]uint32, limit+2), make([]uint32, len(values))}
	for _, value := range values {
		l.offsets[value+2]++
	}
	for i := 2; i < len(l.offsets); i++ {
		l.offsets[i] += l.offsets[i-1]
	}
	for place, value := range values {
		l.values[l.offsets[value+1]] = uint32(place)
		l.offsets[value+1]++
	}
	l.offsets = l.offsets[:limit+1]
	return l
}
