package parser

import "slices"

// Size is the number of places that features are hashed onto. It is large so that few share one.
const Size = 1 << 24

// Weights is a hash table from a feature's place to its weight. An absent weight is 0. It is several
// times as fast as a map, because a place is a hash already.
type Weights struct {
	entries []feature // at is the place + 1, or 0 in a free entry
	count   int
	// Most places that are asked for are absent. These bits tell that without a walk through the entries.
	mayHave []uint8
}

func (w *Weights) find(at uint32) *feature {
	mask := uint32(len(w.entries) - 1)
	for i := at & mask; ; i = (i + 1) & mask {
		if entry := &w.entries[i]; entry.at == at+1 || entry.at == 0 {
			return entry
		}
	}
}

// Get returns the weight at a place.
func (w *Weights) Get(at uint32) float32 {
	if w.count == 0 || w.mayHave[at>>3&uint32(len(w.mayHave)-1)]>>(at&7)&1 == 0 {
		return 0
	}
	return w.find(at).value
}

// Add changes the weight at a place, and returns the new one.
func (w *Weights) Add(at uint32, change float32) float32 {
	if 3*w.count >= 2*len(w.entries) {
		w.resize(max(1024, 2*len(w.entries)))
	}
	entry := w.find(at)
	if entry.at == 0 {
		entry.at = at + 1
		w.mayHave[at>>3&uint32(len(w.mayHave)-1)] |= 1 << (at & 7)
		w.count++
	}
	entry.value += change
	return entry.value
}

func (w *Weights) resize(size int) {
	old := *w
	*w = Weights{entries: make([]feature, size), mayHave: make([]uint8, size)}
	for at, weight := range old.All {
		w.Add(at, weight)
	}
}

// All yields each place that has been changed, with its weight. The order is the same on every host.
func (w *Weights) All(yield func(uint32, float32) bool) {
	for _, entry := range w.entries {
		if entry.at != 0 && !yield(entry.at-1, entry.value) {
			return
		}
	}
}

func (w *Weights) clone() Weights {
	return Weights{slices.Clone(w.entries), w.count, slices.Clone(w.mayHave)}
}

func (w *Weights) clear() {
	clear(w.entries)
	clear(w.mayHave)
	w.count = 0
}
