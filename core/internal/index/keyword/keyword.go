// Package keyword is a BM25F index. Each posting holds its finished score, so a search only adds.
package keyword

import (
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/section"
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
	words       section.Lookup
	wordTerms   []uint32
	wordLetters []uint32
}

// Get returns the index that a Builder stored for n records.
func Get(f *section.File, n int) Index {
	ix := Index{Terms: f.GetStrings("TERM", section.AnyLength), words: f.GetLookup("WORD", section.AnyLength)}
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
