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

// gapAt reads the gap that starts at byte i, and returns the place of the byte after it. After the last
// posting, the gap leads past every record.
func gapAt(data []byte, i uint) (gap, next uint) {
	if i+1 >= uint(len(data)) {
		return math.MaxInt32, uint(len(data))
	}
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

// cursor walks a term's postings in one segment, a run of records at a time, so that the innermost loops
// needn't know of runs. It skips a posting that is in no run, whether its record is deleted or the file is wrong.
type cursor struct {
	data  []byte // from the level of the current posting on
	local uint   // that posting's record in the segment
	runs  []numbering.Run
}

func (ix *Index) cursorIn(segment int, term int32) (c cursor) {
	place, found := ix.placeIn(segment, term)
	if found {
		c.data, c.runs = ix.segments[segment].postings.At(place), ix.order.Of[segment]
	}
	gap, next := gapAt(c.data, 0)
	return cursor{c.data[next:], gap, c.runs}
}

// enterRun moves on to the first posting that is in a run. It returns that record's number in the index, and the
// run's end there. With no more postings, both are 0.
func (c *cursor) enterRun() (record, end uint) {
	for len(c.data) > 0 && len(c.runs) > 0 {
		run := &c.runs[0]
		switch {
		case c.local >= uint(run.Local+run.Len):
			c.runs = c.runs[1:]
		case c.local >= uint(run.Local):
			return c.local + uint(run.Start-run.Local), uint(run.Start + run.Len)
		default:
			gap, next := gapAt(c.data, 1)
			c.data, c.local = c.data[next:], c.local+gap
		}
	}
	return 0, 0
}

// leaveRun notes where a loop stopped: at a byte of the data, and at a record past the run.
func (c *cursor) leaveRun(at, record uint) {
	c.data, c.local = c.data[at:], record-uint(c.runs[0].Start-c.runs[0].Local)
}

// AppendPostings adds the postings of a term to list, in the order of the records.
func (ix *Index) AppendPostings(list []Posting, term int32) []Posting {
	start := len(list)
	for segment := range ix.segments {
		c, earlier := ix.cursorIn(segment, term), len(list)-start
		list = slices.Grow(list, len(c.data)/2+1) // a posting takes at least two bytes
		for record, end := c.enterRun(); end > 0; record, end = c.enterRun() {
			var i, gap uint
			for data := c.data; record < end; record += gap {
				list = append(list, Posting{int32(record), data[i]})
				gap, i = gapAt(data, i+1)
			}
			c.leaveRun(i, record)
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
		c := ix.cursorIn(segment, term)
		for record, end := c.enterRun(); end > 0; record, end = c.enterRun() {
			var i, gap uint
			for data, scores := c.data, scores[:end]; record < uint(len(scores)); record += gap {
				scores[record] += num.Mul(weight, impacts[data[i]])
				records++
				gap, i = gapAt(data, i+1)
			}
			c.leaveRun(i, record)
		}
	}
	return records
}

// Among returns a term's postings for the records whose marks aren't 0, in any order. most is an upper
// bound on their number. It reuses the memory of list.
func (ix *Index) Among(list []Posting, term int32, marks []int32, most int) []Posting {
	list, found := slices.Grow(list[:0], most)[:most], 0
	for segment := range ix.segments {
		c := ix.cursorIn(segment, term)
		for record, end := c.enterRun(); end > 0; record, end = c.enterRun() {
			var i, gap uint
			for data, marks := c.data, marks[:end]; record < uint(len(marks)); record += gap {
				if marks[record] != 0 && found < most {
					list[found] = Posting{int32(record), data[i]}
					found++
				}
				gap, i = gapAt(data, i+1)
			}
			c.leaveRun(i, record)
		}
	}
	return list[:found]
}
