// Package parser reads a question as programs over a table. It links the question's words to columns,
// values, numbers and dates, proposes the programs that the table allows, and scores them with a trained
// linear model. A second model says how likely the best one is to be right.
package parser

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/order"
)

// A stored weight is a signed byte of this unit.
const weightUnit = 1.0 / 24

// Model is safe for concurrent use, unless it is being trained. The zero Model is untrained.
type Model struct {
	Weights   Weights
	Embedding Embedding
	// A model that was read from a file only scores, and so spares its parts their lists of features.
	onlyScores bool
	base       *Model       // the model that this one adapts to a user's examples, or nil
	own        *ownFeatures // nil unless it is being adapted
}

// Clone returns a copy to train.
func (m *Model) Clone() *Model { return &Model{Weights: m.Weights.clone(), Embedding: m.Embedding} }

// Bytes stores the embedding, and then the weights that are at least least in size. Each weight is the
// gap from the last place as a varint, and a byte.
func (m *Model) Bytes(least float32) []byte {
	var places []int
	for at, weight := range m.Weights.All {
		if max(weight, -weight) >= max(least, weightUnit/2) {
			places = append(places, int(at))
		}
	}
	order.Sort(places)
	data, last := m.Embedding.appendTo(nil), 0
	for _, at := range places {
		level := max(math.MinInt8, min(num.Round(m.Weights.Get(uint32(at))/weightUnit), math.MaxInt8))
		data, last = append(binary.AppendUvarint(data, uint64(at-last)), byte(level)), at
	}
	return data
}

// ReadModel reads what Bytes wrote. To train the result, clone it.
func ReadModel(data []byte) (*Model, error) {
	m, damaged := &Model{onlyScores: true}, fault.Corrupt.Errorf("the parser's weights are damaged")
	data, ok := m.Embedding.read(data)
	if !ok {
		return nil, damaged
	}
	// A weight takes at least two bytes. Sorted places would crowd a table that had to grow.
	m.Weights.resize(1 << bits.Len(uint(len(data)/2)))
	for at := uint64(0); len(data) > 0; {
		gap, size := binary.Uvarint(data)
		if size <= 0 || size == len(data) || gap >= Size-at {
			return nil, damaged
		}
		at += gap
		m.Weights.Add(uint32(at), num.Mul(float32(int8(data[size])), weightUnit))
		data = data[size+1:]
	}
	return m, nil
}

// key is the hash of a word, a class or a feature.
type key uint32

func keyOf(s string) key {
	hash := uint32(2166136261)
	for i := range len(s) {
		hash = (hash ^ uint32(s[i])) * 16777619
	}
	return key(hash)
}

func (k key) with(other key) key {
	hash := (uint32(k)<<5 | uint32(k)>>27 ^ uint32(other)) * 0x9e3779b1
	return key(hash ^ hash>>15)
}

func flag(holds bool) key {
	if holds {
		return 1
	}
	return 0
}

// level is the number of bounds that x reaches.
func level[T int | float32 | float64](x T, bounds ...T) (reached key) {
	for _, bound := range bounds {
		if x >= bound {
			reached++
		}
	}
	return reached
}

type feature struct {
	at    uint32
	value float32
}

// part is some features, and their score. A reading's score is the sum of its parts'.
type part struct {
	model    *Model
	features []feature
	score    float32
}

func (m *Model) newPart() *part { return &part{model: m, features: m.roomFor(16)} }

// listingFeatures returns a model with the same weights, whose parts list their features.
func (m *Model) listingFeatures() *Model {
	if !m.onlyScores {
		return m
	}
	return &Model{Weights: m.Weights, Embedding: m.Embedding}
}

func (m *Model) roomFor(features int) []feature {
	if m.onlyScores {
		return nil
	}
	return make([]feature, 0, features)
}

// add adds the feature that has a name and some keys.
func (p *part) add(name string, keys ...key) {
	hash := keyOf(name)
	for _, k := range keys {
		hash = hash.with(k)
	}
	at := uint32(hash) % Size
	if !p.model.onlyScores {
		p.features = append(p.features, feature{at, 1})
		p.model.own.note(at, keys)
	}
	p.score += p.model.Weights.Get(at)
}

// addValue adds a feature whose value isn't 1.
func (p *part) addValue(value float32, name string, keys ...key) {
	before := p.score
	p.score = 0
	p.add(name, keys...)
	p.score = before + num.Mul(p.score, value)
	if !p.model.onlyScores {
		p.features[len(p.features)-1].value = value
	}
}

// include adds every feature of another part.
func (p *part) include(other *part) {
	p.features, p.score = append(p.features, other.features...), p.score+other.score
}
