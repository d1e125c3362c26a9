package embed

import (
	"math"

	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/vector"
)

const (
	// maxStaticTokens keeps the sum of the largest weights and levels within 32 bits.
	maxStaticTokens = 512
	// leadTokens is how much of a tool's description counts as its summary.
	leadTokens = 20
	// maxGate bounds a token's weight in a request.
	maxGate = 4
	// maxGatedWeight leaves room in a sum for the pairs.
	maxGatedWeight = math.MaxInt16 * 7 / 8
)

// The parts of a record, each with its own weight.
const (
	namePart = iota
	routePart
	groupPart
	leadPart
	restPart
	paramsPart
	detailsPart
	outputsPart
	partCount
)

// plainWeights serve documents, and tables that weren't tuned on tools. They read a text whole, as its lead.
var plainWeights = [partCount]float32{namePart: 1, groupPart: 1, leadPart: 1, paramsPart: 0.5, detailsPart: 0.3}

// staticTable has one 4-bit vector and one weight for each token. A text is the sum of its tokens.
type staticTable struct {
	levels      *[16]int8
	weights     []int16
	codes       []byte
	dims        int
	toolWeights *[partCount]float32 // nil unless it is tuned, as gate is
	gate        *gate
	// pairs are the sorted ids of pairs of tokens, whose rows follow the tokens'. Only requests use them.
	pairs []uint32
}

func getStaticTable(f *section.File, meta Meta, tokens int) staticTable {
	levels := section.Get[int8](f, "LEVL", 16)
	table := staticTable{dims: meta.Dims}
	if meta.Tuned {
		table.pairs = section.Get[uint32](f, "PAIR", section.AnyLength)
	}
	rows := tokens + len(table.pairs)
	table.weights, table.codes = section.Get[int16](f, "WGHT", rows), section.Get[byte](f, "CODE", rows*meta.Dims/2)
	if f.Err() == nil {
		table.levels = (*[16]int8)(levels)
	}
	if meta.Tuned && f.Check(meta.Dims <= gateWidth*vector.Block, "META") {
		table.gate = getGate(f, meta.Dims)
		if parts := section.Get[float32](f, "PART", partCount); f.Check(num.Finite(parts), "PART") {
			table.toolWeights = (*[partCount]float32)(parts)
		}
	}
	return table
}

func (t *staticTable) row(id int32) []byte { return t.codes[int(id)*t.dims/2:][:t.dims/2] }

// embedRequest adds the request's vector to the first row of out, and each clause's to the rows after it.
func (t *staticTable) embedRequest(tokenizer *Tokenizer, scratch *Scratch, out []float32, r Request) {
	ids, ends := tokenizer.appendContext(scratch.ids[:0], r.Context), scratch.ends[:0]
	ends = append(ends, len(ids))
	for _, clause := range r.Clauses {
		ids = tokenizer.Append(ids, clause, maxStaticTokens)
		ends = append(ends, len(ids))
	}
	scratch.ids, scratch.ends = ids, ends
	gates := t.gatesOf(scratch, ends[0])
	start := 0
	for segment, end := range ends {
		scratch.sums = num.Zeroed(scratch.sums, t.dims)
		for at := start; at < end; at++ {
			t.addGated(scratch.sums, ids[at], gates[at*gateWidth:])
		}
		if segment > 0 {
			t.addPairs(scratch.sums, tokenizer.cls, ids[start:end])
		}
		for j, sum := range scratch.sums {
			out[j] += float32(sum)
		}
		for j := 0; j < t.dims && segment > 0 && len(r.Clauses) > 1; j++ {
			out[segment*t.dims+j] = float32(scratch.sums[j])
		}
		start = end
	}
}

// addPairs adds what neighbouring tokens say only together, as "kick off" does. A clause starts after [CLS].
func (t *staticTable) addPairs(sums []int32, previous int32, ids []int32) {
	for _, id := range ids[:min(len(ids), maxStaticTokens/2)] {
		if at := t.findPair(uint32(previous)<<16 | uint32(id)); at >= 0 {
			row := int32(len(t.weights) - len(t.pairs) + at)
			vector.AddCodes(sums, t.row(row), t.levels, t.weights[row]/maxGate)
		}
		previous = id
	}
}

// findPair returns a pair's place, or -1. The module doesn't inline the library's search.
func (t *staticTable) findPair(pair uint32) int {
	at := 0
	for rest := len(t.pairs); rest > 1; rest -= rest / 2 {
		if t.pairs[at+rest/2] <= pair {
			at += rest / 2
		}
	}
	if at < len(t.pairs) && t.pairs[at] == pair {
		return at
	}
	return -1
}

// gatesOf returns gateWidth values for each of scratch's tokens. A table with no gate halves earlier turns.
func (t *staticTable) gatesOf(scratch *Scratch, contextTokens int) []float32 {
	s := &scratch.gate
	if t.gate == nil || len(scratch.ids) == 0 {
		s.gates = num.Zeroed(s.gates, len(scratch.ids)*gateWidth)
		for i := range contextTokens * gateWidth {
			s.gates[i] = -0.5
		}
		return s.gates
	}
	s.directions = num.Zeroed(s.directions, len(scratch.ids)*t.dims)
	for at, id := range scratch.ids {
		vector.Decode(s.directions[at*t.dims:], t.row(id), t.levels)
	}
	return t.gate.run(s, len(scratch.ids), contextTokens)
}

func (t *staticTable) addGated(sums []int32, id int32, gates []float32) {
	row := t.row(id)
	for block := range t.dims / vector.Block {
		weight := num.Round(float32(t.weights[id]) * (1 + gates[block%gateWidth]) / maxGate)
		weight = max(-maxGatedWeight, min(weight, maxGatedWeight))
		vector.AddCodes(sums[block*vector.Block:], row[block*vector.Block/2:][:vector.Block/2], t.levels, int16(weight))
	}
}

func (t *staticTable) embedPassage(tokenizer *Tokenizer, scratch *Scratch, out []float32, p Passage) {
	clear(out)
	weights := t.toolWeights
	if p.IsDocument || weights == nil {
		weights = &plainWeights
	}
	parts := [partCount]string{
		namePart: p.Name, routePart: p.Route, groupPart: p.Group, leadPart: p.Text, paramsPart: p.Params, detailsPart: p.Details, outputsPart: p.Outputs,
	}
	for part, text := range parts {
		if text == "" || weights[part] == 0 {
			continue
		}
		if part == groupPart {
			t.addPart(scratch, out, scratch.group.idsOf(tokenizer, text), weights[part])
			continue
		}
		scratch.ids = tokenizer.Append(scratch.ids[:0], text, maxStaticTokens)
		ids := scratch.ids
		if part == leadPart && weights[restPart] > 0 && len(ids) > leadTokens {
			t.addPart(scratch, out, ids[leadTokens:], weights[restPart])
			ids = ids[:leadTokens]
		}
		t.addPart(scratch, out, ids, weights[part])
	}
}

// lastText keeps the tokens of one text. Records come in order of id, so most have the group of the one before.
type lastText struct {
	tokenizer *Tokenizer
	text      string
	ids       []int32
}

func (l *lastText) idsOf(tokenizer *Tokenizer, text string) []int32 {
	if l.tokenizer != tokenizer || l.text != text {
		*l = lastText{tokenizer, text, tokenizer.Append(l.ids[:0], text, maxStaticTokens)}
	}
	return l.ids
}

// addPart divides a part by the root of its length, so that a long description weighs more than a
// name but doesn't drown it.
func (t *staticTable) addPart(scratch *Scratch, out []float32, ids []int32, weight float32) {
	scratch.sums = num.Zeroed(scratch.sums, t.dims)
	sums := scratch.sums
	for _, id := range ids {
		vector.AddCodes(sums, t.row(id), t.levels, t.weights[id])
	}
	squares := 0.0
	for rest := sums; len(rest) >= 4; rest = rest[4:] {
		a, b, c, d := float64(rest[0]), float64(rest[1]), float64(rest[2]), float64(rest[3])
		squares += (num.Mul(a, a) + num.Mul(b, b)) + (num.Mul(c, c) + num.Mul(d, d))
	}
	scale := float32(float64(weight) / math.Sqrt(math.Sqrt(max(squares, 1))))
	for ; len(sums) >= 4 && len(out) >= 4; sums, out = sums[4:], out[4:] {
		out[0] += num.Mul(float32(sums[0]), scale)
		out[1] += num.Mul(float32(sums[1]), scale)
		out[2] += num.Mul(float32(sums[2]), scale)
		out[3] += num.Mul(float32(sums[3]), scale)
	}
}
