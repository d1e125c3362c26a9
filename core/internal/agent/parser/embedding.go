package parser

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/order"
)

// Usage is a way in which a word bears on a column.
type Usage uint8

// The usages. A word has a vector for each one that it was trained in.
const (
	InHeader  Usage = iota
	AsksFor         // as "earn" does for a salary
	MeansHigh       // as "dearest" does for a price
	MeansLow
	NamesRows // as "employees" does where there is a salary
)

const (
	// EmbeddingDims is the length of a word's vector.
	EmbeddingDims = 32
	embeddingUnit = 1.0 / 40
	// unrelated is the log-odds for a word or a header that has no vector.
	unrelated = -9
)

// Embedding holds the parser's own word vectors. The product of a word's and a header word's is the
// log-odds that the first is used of the second. An index's model knows topics, but not that "dearest" ranks by price.
type Embedding struct {
	keys []key // sorted
	rows []int8
}

// EmbeddingKey identifies the vector of a word's stem in one usage.
func EmbeddingKey(word string, usage Usage) uint32 { return uint32(wordOf(word).key.with(key(usage))) }

// NewEmbedding rounds trained vectors.
func NewEmbedding(vectors map[uint32][]float32) (e Embedding) {
	for _, k := range order.Sort(slices.Collect(maps.Keys(vectors))) {
		e.keys = append(e.keys, key(k))
		for _, x := range vectors[k] {
			e.rows = append(e.rows, int8(max(math.MinInt8, min(num.Round(x/embeddingUnit), math.MaxInt8))))
		}
	}
	return e
}

func (e *Embedding) appendTo(data []byte) []byte {
	data = binary.LittleEndian.AppendUint32(data, uint32(len(e.keys)))
	for at, k := range e.keys {
		data = binary.LittleEndian.AppendUint32(data, uint32(k))
		for _, x := range e.rows[at*EmbeddingDims:][:EmbeddingDims] {
			data = append(data, byte(x))
		}
	}
	return data
}

// read returns the bytes after the embedding, and false if there are too few.
func (e *Embedding) read(data []byte) (rest []byte, ok bool) {
	const entryBytes = 4 + EmbeddingDims
	if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data))*entryBytes > uint64(len(data)-4) {
		return nil, false
	}
	count, data := int(binary.LittleEndian.Uint32(data)), data[4:]
	for ; len(e.keys) < count; data = data[entryBytes:] {
		e.keys = append(e.keys, key(binary.LittleEndian.Uint32(data)))
		for _, x := range data[4:entryBytes] {
			e.rows = append(e.rows, int8(x))
		}
	}
	return data, true
}

func (e *Embedding) vector(w word, usage Usage) []int8 {
	at, found := slices.BinarySearch(e.keys, w.key.with(key(usage)))
	if !found {
		return nil
	}
	return e.rows[at*EmbeddingDims:][:EmbeddingDims]
}

// logOdds returns the highest product of a vector with any of a header's.
func logOdds(vector []int8, header [][]int8) float32 {
	highest := float32(unrelated)
	for at := 0; at < len(header) && vector != nil; at++ {
		var sum int32
		for i, x := range header[at][:len(vector)] {
			sum += int32(x) * int32(vector[i])
		}
		highest = max(highest, num.Mul(float32(sum), embeddingUnit*embeddingUnit))
	}
	return highest
}

// affinity is how a token bears on a column, by the embedding.
type affinity struct {
	// names is from 0 to 3, as the token is likelier to ask about the column.
	names key
	// end tells whether it means a high value or a low one.
	end key
}

// The ends of a column.
const (
	maybeHigh key = iota + 1
	maybeLow
	surelyHigh
	surelyLow
)

// findAffinities compares every word of the question with every header.
func (q *Question) findAffinities() {
	e := &q.model.Embedding
	headers := make([][][]int8, len(q.columns))
	for at, c := range q.columns {
		for _, w := range c.words {
			if vector := e.vector(w, InHeader); vector != nil {
				headers[at] = append(headers[at], vector)
			}
		}
	}
	for i := range q.tokens {
		t := &q.tokens[i]
		asks, high, low, rows := e.vector(t.word, AsksFor), e.vector(t.word, MeansHigh), e.vector(t.word, MeansLow), e.vector(t.word, NamesRows)
		t.affinities = make([]affinity, len(q.columns))
		fitting := 0
		for at, header := range headers {
			forHigh, forLow := logOdds(high, header), logOdds(low, header)
			own := &t.affinities[at]
			own.names = level(max(logOdds(asks, header), forHigh, forLow), -1.5, 0.5, 2.5)
			if likelier := max(forHigh, forLow); likelier > 1 && likelier > min(forHigh, forLow)+1.5 {
				own.end = surelyHigh + flag(forLow > forHigh)
			} else if likelier > -1.5 {
				own.end = maybeHigh + flag(forLow > forHigh)
			}
			fitting += int(flag(logOdds(rows, header) > 0))
		}
		t.namesRows = flag(rows != nil) + level(fitting, 1, 2, 3)
	}
}
