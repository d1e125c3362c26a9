package keyword

import (
	"slices"

	"github.com/toolsift/toolsift/core/internal/num"
)

// A posting is the gap from the previous record as a varint, then one byte of these two parts.
const (
	maxImpact = 127
	inName    = 128
)

var impacts = func() (table [256]float32) {
	for level := range table {
		table[level] = num.Mul(float32(level&maxImpact), 1.0/maxImpact)
	}
	return table
}()

// Posting is one record that holds a term.
type Posting struct {
	Record int32
	level  byte
}

// Impact is the term's saturated frequency in the record, above 0 and at most 1.
func (p Posting) Impact() float32 { return impacts[p.level] }

// InName reports whether the term is a word of the record's name.
func (p Posting) InName() bool { return p.level&inName != 0 }

// gapAt reads the gap that starts at byte i, and returns the place of the byte after it. Its callers check each
// record, which is cheaper than checking them all on opening.
func gapAt(data []byte, i uint) (gap, next uint) {
	gap = uint(data[i])
	if gap >= 0x80 {
		gap &= 0x7f
		for shift := uint(7); data[i] >= 0x80 && i+2 < uint(len(data)); shift += 7 {
			i++
			gap |= uint(data[i]&0x7f) << (shift & 31)
		}
	}
	return gap, i + 1
}

// AppendPostings adds the postings of a term to list, in the order of the records.
func (ix *Index) AppendPostings(list []Posting, term int32) []Posting {
	data, n := ix.postings.At(int(term)), uint(len(ix.NameMass))
	list = slices.Grow(list, len(data)/2) // a posting takes at least two bytes
	for i, gap, record := uint(0), uint(0), uint(0); i+1 < uint(len(data)); i++ {
		gap, i = gapAt(data, i)
		record += gap
		if record >= n {
			break
		}
		list = append(list, Posting{int32(record), data[i]})
	}
	return list
}

// AddScores adds weight times a term's impact to each record's score, and returns how many hold it.
func (ix *Index) AddScores(scores []float32, term int32, weight float32) (records int) {
	data := ix.postings.At(int(term))
	for i, gap, record := uint(0), uint(0), uint(0); i+1 < uint(len(data)); i++ {
		gap, i = gapAt(data, i)
		record += gap
		if record >= uint(len(scores)) {
			break
		}
		scores[record] += num.Mul(weight, impacts[data[i]])
		records++
	}
	return records
}

// Among returns a term's postings for the records whose marks aren't 0. most is an upper bound on their number.
// It reuses the memory of list.
func (ix *Index) Among(list []Posting, term int32, marks []int32, most int) []Posting {
	data, found := ix.postings.At(int(term)), 0
	list = slices.Grow(list[:0], most)[:most]
	for i, gap, record := uint(0), uint(0), uint(0); i+1 < uint(len(data)); i++ {
		gap, i = gapAt(data, i)
		record += gap
		if record >= uint(len(marks)) {
			break
		}
		if marks[record] != 0 && found < most {
			list[found] = Posting{int32(record), data[i]}
			found++
		}
	}
	return list[:found]
}
