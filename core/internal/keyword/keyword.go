// Package keyword is a BM25F index. Each posting holds its finished score, so a search only adds.
package keyword

import (
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/section"
)

// A posting is the gap from the previous record as a varint, then one byte of these two parts.
const (
	maxImpact = 127
	inName    = 128
)

// Index is an open keyword index.
type Index struct {
	Terms section.Strings
	IDF   []float32
	// NameMass is, for each record, the sum of the IDF of the words of its name.
	NameMass []float32
	// Lengths is the number of words in each record's description.
	Lengths []uint16

	postings    section.Lists[byte]
	words       section.Strings
	wordTerms   []uint32
	wordLetters []uint32
}

// Get returns the index that a Builder stored for n records.
func Get(f *section.File, n int) Index {
	ix := Index{Terms: f.GetStrings("TERM", section.AnyLength), words: f.GetStrings("WORD", section.AnyLength)}
	ix.IDF = section.Get[float32](f, "TIDF", ix.Terms.Len())
	ix.NameMass = section.Get[float32](f, "NMAS", n)
	ix.Lengths = section.Get[uint16](f, "DLEN", n)
	ix.postings = section.GetLists[byte](f, "POST", ix.Terms.Len())
	ix.wordTerms = section.Get[uint32](f, "WTRM", ix.words.Len())
	ix.wordLetters = section.Get[uint32](f, "WLET", ix.words.Len())
	f.Check(section.Below(ix.wordTerms, ix.Terms.Len()), "WTRM")
	f.Check(num.Finite(ix.NameMass), "NMAS")
	for _, idf := range ix.IDF {
		f.Check(idf >= 0 && idf < 64, "TIDF")
	}
	return ix
}

// Posting is one record that holds a term.
type Posting struct {
	Record int32
	level  byte
}

// Impact is the term's saturated frequency in the record, above 0 and at most 1.
func (p Posting) Impact() float32 { return num.Mul(float32(p.level&maxImpact), 1.0/maxImpact) }

// InName reports whether the term is a word of the record's name.
func (p Posting) InName() bool { return p.level&inName != 0 }

// AppendPostings adds the postings of a term to list, in the order of the records. Each is checked
// here, which is cheaper than checking them all on opening.
func (ix *Index) AppendPostings(list []Posting, term int32) []Posting {
	data, n := ix.postings.At(int(term)), uint32(len(ix.NameMass))
	record := uint32(0)
	for i := 0; i+1 < len(data); i += 2 {
		gap := uint32(data[i])
		if gap >= 0x80 {
			gap &= 0x7f
			for shift := 7; data[i] >= 0x80 && i+2 < len(data); shift += 7 {
				i++
				gap |= uint32(data[i]&0x7f) << shift
			}
		}
		if record += gap; record >= n {
			break
		}
		list = append(list, Posting{int32(record), data[i+1]})
	}
	return list
}
