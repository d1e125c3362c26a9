package embed

import (
	"math"

	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// maxStaticTokens keeps the sum of the largest weights and levels within 32 bits.
const maxStaticTokens = 512

// staticTable has one 4-bit vector and one weight for each token. A text is the sum of its tokens.
type staticTable struct {
	levels  *[16]int8
	weights []int16
	codes   []byte
	dims    int
}

func getStaticTable(f *section.File, tokens, dims int) staticTable {
	levels := section.Get[int8](f, "LEVL", 16)
	table := staticTable{dims: dims, weights: section.Get[int16](f, "WGHT", tokens), codes: section.Get[byte](f, "CODE", tokens*dims/2)}
	if f.Err() == nil {
		table.levels = (*[16]int8)(levels)
	}
	return table
}

func (t *staticTable) sum(tokenizer *Tokenizer, scratch *Scratch, s string) []int32 {
	scratch.ids = tokenizer.Append(scratch.ids[:0], s, maxStaticTokens)
	scratch.sums = num.Zeroed(scratch.sums, t.dims)
	width := t.dims / 2
	for _, id := range scratch.ids {
		vector.AddCodes(scratch.sums, t.codes[int(id)*width:][:width], t.levels, t.weights[id])
	}
	return scratch.sums
}

// embedPassage divides each part by the root of its length, so that a long description weighs more
// than a name but doesn't drown it.
func (t *staticTable) embedPassage(tokenizer *Tokenizer, scratch *Scratch, out []float32, p Passage) {
	clear(out)
	for _, part := range [...]struct {
		text   string
		weight float64
	}{{p.Name, 1}, {p.Group, 1}, {p.Text, 1}, {p.Params, 0.5}, {p.Details, 0.3}} {
		if part.text == "" {
			continue
		}
		sums, squares := t.sum(tokenizer, scratch, part.text), 0.0
		for _, sum := range sums {
			squares += num.Mul(float64(sum), float64(sum))
		}
		scale := float32(part.weight / math.Sqrt(math.Sqrt(max(squares, 1))))
		for j, sum := range sums {
			out[j] += num.Mul(float32(sum), scale)
		}
	}
}
