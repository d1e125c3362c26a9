// Package keyword is a BM25F index. Each posting holds its finished score, so a search only adds.
package keyword

import (
	"slices"

	"github.com/toolsift/toolsift/core/internal/index/numbering"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/text"
)

// Index is the keyword index of some segments' live records. It answers as one segment of them would.
// A term's number counts through the segments' terms, to the first segment that has it.
type Index struct {
	segments []Segment
	order    *numbering.Numbering
	nameOf   func(record int) string
}

// New joins segments.
func New(segments []Segment, order *numbering.Numbering, nameOf func(record int) string) Index {
	return Index{segments, order, nameOf}
}

// locate returns the first segment that has a term, and its place there.
func (ix *Index) locate(term int32) (segment, place int) {
	for place = int(term); place >= ix.segments[segment].terms.Len(); segment++ {
		place -= ix.segments[segment].terms.Len()
	}
	return segment, place
}

// placeIn returns a term's place in a segment, and whether it is there.
func (ix *Index) placeIn(segment int, term int32) (int, bool) {
	first, place := ix.locate(term)
	if segment <= first {
		return place, segment == first
	}
	return ix.segments[segment].terms.Search(ix.segments[first].terms.At(place))
}

// Stem returns the text of a term.
func (ix *Index) Stem(term int32) string {
	segment, place := ix.locate(term)
	return ix.segments[segment].terms.At(place)
}

// OfStem returns the term with this text.
func (ix *Index) OfStem(stem string) int32 {
	before := 0
	for i := range ix.segments {
		terms := &ix.segments[i].terms
		if place, found := terms.Search(stem); found {
			if term := int32(before + place); ix.order.Whole || ix.records(term) > 0 {
				return term
			}
			break
		}
		before += terms.Len()
	}
	return None
}

// records counts the live records that hold a term.
func (ix *Index) records(term int32) (count int) {
	for i := range ix.segments {
		if place, found := ix.placeIn(i, term); found {
			count += ix.segments[i].liveRecords(place)
		}
	}
	return min(count, ix.order.Len)
}

// IDF returns a term's inverse document frequency.
func (ix *Index) IDF(term int32) float32 {
	if ix.order.Whole {
		return ix.segments[0].idf[term]
	}
	return idfOf(ix.records(term), ix.order.Len)
}

func idfOf(holders, records int) float32 {
	return float32(num.Log(1 + (float64(records-holders)+0.5)/(float64(holders)+0.5)))
}

// Rarest is the IDF that a word in no record would have.
func (ix *Index) Rarest() float32 { return float32(num.Log(2 + 2*float64(ix.order.Len))) }

// Length returns the number of words in a record's description.
func (ix *Index) Length(record int32) uint16 {
	segment, local := ix.order.Locate(int(record))
	return ix.segments[segment].lengths[local]
}

// NameMass returns the sum of the IDF of the words of a record's name.
func (ix *Index) NameMass(record int32) float32 {
	if ix.order.Whole {
		return ix.segments[0].nameMass[record]
	}
	return ix.sumOverName(record, ix.IDF)
}

// sumOverName adds in the order of the Builder, which notes a term where it first meets it, even in a compound.
func (ix *Index) sumOverName(record int32, idf func(term int32) float32) (mass float32) {
	met, words := make([]int32, 0, 16), make([]int32, 0, 16)
	for _, token := range text.Scan(make([]text.Token, 0, 16), text.Fold(ix.nameOf(int(record)))) {
		if text.IsStop(token.Text) {
			continue
		}
		term := ix.Term(token.Text)
		if term != None && !slices.Contains(met, term) {
			met = append(met, term)
		}
		if token.Role == text.Word {
			words = append(words, term)
		}
	}
	for _, term := range met {
		if slices.Contains(words, term) {
			mass += idf(term)
		}
	}
	return mass
}
