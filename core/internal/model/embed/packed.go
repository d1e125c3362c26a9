package embed

import (
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// getLevels returns an encoder's int8 weights: the words', then the layers'. A packed file holds them
// in 4 and 6 bits, which the kernels can't read, so they are unpacked once here.
func getLevels(f *section.File) []int8 {
	layers, isPacked := f.Find("ESIX")
	if !isPacked {
		return section.Get[int8](f, "EINT", section.AnyLength)
	}
	levels, words := section.Get[int8](f, "LEVL", 16), section.Get[byte](f, "CODE", section.AnyLength)
	if !f.Check(len(words)%(vector.Block/2) == 0 && len(layers)%3 == 0, "ESIX") {
		return nil
	}
	out := make([]int8, 2*len(words)+len(layers)/3*4)
	vector.Decode(out, words, (*[16]int8)(levels))
	// Three bytes hold three levels in their high bits, and a fourth in their low bits.
	for to := out[2*len(words):]; len(layers) >= 3; to, layers = to[4:], layers[3:] {
		a, b, c := layers[0], layers[1], layers[2]
		to[0], to[1], to[2] = int8(a)>>2, int8(b)>>2, int8(c)>>2
		to[3] = int8(a<<6|b&3<<4|c&3<<2) >> 2
	}
	return out
}
