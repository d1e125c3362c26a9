package keyword

import (
	"math"
	"slices"

	"github.com/toolsift/toolsift/core/internal/index/numbering"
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

// gapAt reads the gap that starts at byte i, and returns the place of the byte after it.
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

// postingsIn returns a term's postings in one segment, and that segment's runs. The loops below skip a
// posting that is in no run, whether its record is deleted or the file is wrong.
func (ix *Index) postingsIn(segment int, term int32) ([]byte, []numbering.Run) {
	if place, found := ix.placeIn(segment, term); found {
		return ix.segments[segment].postings.At(place), ix.order.Of[segment]
	}
	return nil, nil
}

// runFor drops the runs that end before a segment's record. It returns the bounds of the next in the
// segment, and what turns a number there into the index's. After the last run, no record is within them.
func runFor(runs []numbering.Run, local uint) (rest []numbering.Run, first, end, shift uint) {
	for ; len(runs) > 0; runs = runs[1:] {
		if run := &runs[0]; local < uint(run.Local+run.Len) {
			return runs, uint(run.Local), uint(run.Local + run.Len), uint(run.Start - run.Local)
		}
	}
	return nil, math.MaxUint, math.MaxUint, 0
}

// AppendPostings adds the postings of a term to list, in the order of the records.
func (ix *Index) AppendPostings(list []Posting, term int32) []Posting {
	start := len(list)
	for segment := range ix.segments {
		data, runs := ix.postingsIn(segment, term)
		earlier := len(list) - start
		list = slices.Grow(list, len(data)/2) // a posting takes at least two bytes
		var gap, local, first, end, shift uint
		for i := uint(0); i+1 < uint(len(data)); i++ {
			gap, i = gapAt(data, i)
			local += gap
			if local >= end {
				runs, first, end, shift = runFor(runs, local)
			}
			if local >= first {
				list = append(list, Posting{int32(local + shift), data[i]})
			}
		}
		mergePostings(list[start:], earlier)
	}
	return list
}

// mergePostings sorts a list whose parts before and from middle are each sorted.
func mergePostings(list []Posting, middle int) {
	if middle == 0 {
		return
	}
	later := slices.Clone(list[middle:])
	for len(later) > 0 {
		last := len(later) - 1
		if middle > 0 && list[middle-1].Record > later[last].Record {
			list[middle+last], middle = list[middle-1], middle-1
		} else {
			list[middle+last], later = later[last], later[:last]
		}
	}
}

// AddScores adds weight times a term's impact to each record's score, and returns how many hold it.
func (ix *Index) AddScores(scores []float32, term int32, weight float32) (records int) {
	for segment := range ix.segments {
		data, runs := ix.postingsIn(segment, term)
		var gap, local, first, end, shift uint
		for i := uint(0); i+1 < uint(len(data)); i++ {
			gap, i = gapAt(data, i)
			local += gap
			if local >= end {
				runs, first, end, shift = runFor(runs, local)
			}
			if local >= first {
				scores[local+shift] += num.Mul(weight, impacts[data[i]])
				records++
			}
		}
	}
	return records
}

// Among returns a term's postings for the records whose marks aren't 0, in any order. most is an upper
// bound on their number. It reuses the memory of list.
func (ix *Index) Among(list []Posting, term int32, marks []int32, most int) []Posting {
	list, found := slices.Grow(list[:0], most)[:most], 0
	for segment := range ix.segments {
		data, runs := ix.postingsIn(segment, term)
		var gap, local, first, end, shift uint
		for i := uint(0); i+1 < uint(len(data)); i++ {
			gap, i = gapAt(data, i)
			local += gap
			if local >= end {
				runs, first, end, shift = runFor(runs, local)
			}
			if local >= first && marks[local+shift] != 0 && found < most {
				list[found] = Posting{int32(local + shift), data[i]}
				found++
			}
		}
	}
	return list[:found]
}
