package section

import "unsafe"

// Hash is 32-bit FNV-1a. Files store it, so it must not change.
func Hash(s string) uint32 {
	h := uint32(2166136261)
	for i := range len(s) {
		h = (h ^ uint32(s[i])) * 16777619
	}
	return h
}

// wordAt reads several bytes of s at once. They must lie within it.
func wordAt[T uint32 | uint64](s string, at int) uint64 {
	return uint64(*(*T)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), at)))
}

// QuickHash is for tables in memory. It reads a word of the usual length with no loop, whose end the processor
// could not foresee.
func QuickHash(s string, seed uint64) uint32 {
	const odd = 0x9e3779b97f4a7c15
	n := len(s)
	hash, last := (seed+uint64(n))*odd, uint64(0)
	switch {
	case n > 8:
		for at := 0; at < n-8; at += 8 {
			hash = (hash ^ wordAt[uint64](s, at)) * odd
			hash = (hash ^ hash>>32 ^ seed) * odd
		}
		last = wordAt[uint64](s, n-8)
	case n >= 4:
		last = wordAt[uint32](s, 0) | wordAt[uint32](s, n-4)<<32
	case n > 0:
		last = uint64(s[0]) | uint64(s[n>>1])<<8 | uint64(s[n-1])<<16
	}
	hash = (hash ^ last) * odd
	return uint32((hash ^ hash>>32) * odd >> 32)
}

// Equal reports whether a == b. For short strings in WebAssembly, this is faster than the runtime's call.
func Equal(a, b string) bool {
	n := len(a)
	switch {
	case n != len(b):
		return false
	case n > 8:
		for at := 0; at < n-8; at += 8 {
			if wordAt[uint64](a, at) != wordAt[uint64](b, at) {
				return false
			}
		}
		return wordAt[uint64](a, n-8) == wordAt[uint64](b, n-8)
	case n >= 4:
		return wordAt[uint32](a, 0) == wordAt[uint32](b, 0) && wordAt[uint32](a, n-4) == wordAt[uint32](b, n-4)
	}
	return n == 0 || a[0] == b[0] && a[n>>1] == b[n>>1] && a[n-1] == b[n-1]
}
