package keyword

import "math"

// Totals holds the number of words in each field, and then the number of records that have each field.
type Totals [2 * fieldCount]uint64

func (t *Totals) records(f Field) uint64 { return t[fieldCount+f] }

func (t *Totals) addRecord(lengths *[fieldCount]int32) {
	for f, length := range lengths {
		t[f] += uint64(length)
		t[int(fieldCount)+f] += uint64(min(length, 1))
	}
}

// Plus returns the totals of two sets of records.
func (t Totals) Plus(other Totals) Totals {
	for i := range t {
		t[i] += other[i]
	}
	return t
}

// Averages holds the length of each field that BM25F takes as usual.
type Averages [fieldCount]float64

// Averages returns each field's mean length over the records that have it. If empty fields
// counted, the few records that fill a rare field would all seem long.
func (t Totals) Averages() (averages Averages) {
	for f := range fieldCount {
		averages[f] = float64(max(t[f], 1)) / float64(max(t.records(f), 1))
	}
	return averages
}

// Rounded keeps four bits of each average, which is within 6%. Few updates move a rounded average,
// so the postings of the other records stay as they are.
func (a Averages) Rounded() Averages {
	const dropped = 53 - 4
	for f, average := range a {
		a[f] = math.Float64frombits((math.Float64bits(average) + 1<<(dropped-1)) >> dropped << dropped)
	}
	return a
}
