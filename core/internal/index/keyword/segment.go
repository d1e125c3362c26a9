package keyword

import (
	"maps"

	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/section"
)

// Segment is the keyword index of one file, and the counts of the records that were deleted from it.
type Segment struct {
	terms       section.Strings
	idf         []float32 // which, like nameMass, holds only while this is the whole index
	nameMass    []float32
	lengths     []uint16
	postings    section.Lists[byte]
	words       section.Lookup
	wordTerms   []uint32
	wordLetters []uint32

	// Updates need the rest, which an older file lacks.
	hasCounts                  bool
	termRecords, wordCounts    []uint32
	deletedTerms, deletedWords map[int]uint32
}

// GetSegment returns what a Builder stored for n records.
func GetSegment(f *section.File, n int) Segment {
	s := Segment{terms: f.GetStrings("TERM", section.AnyLength), words: f.GetLookup("WORD", section.AnyLength)}
	s.idf = section.Get[float32](f, "TIDF", s.terms.Len())
	s.nameMass = section.Get[float32](f, "NMAS", n)
	s.lengths = section.Get[uint16](f, "DLEN", n)
	s.postings = section.GetLists[byte](f, "POST", s.terms.Len())
	s.wordTerms = section.Get[uint32](f, "WTRM", s.words.Len())
	s.wordLetters = section.Get[uint32](f, "WLET", s.words.Len())
	f.Check(section.Below(s.wordTerms, s.terms.Len()), "WTRM")
	f.Check(num.Finite(s.nameMass), "NMAS")
	for _, idf := range s.idf {
		f.Check(idf >= 0 && idf < 64, "TIDF")
	}
	if _, s.hasCounts = f.Find("TREC"); s.hasCounts {
		s.termRecords, s.wordCounts = section.Get[uint32](f, "TREC", s.terms.Len()), section.Get[uint32](f, "WCNT", s.words.Len())
		f.Check(section.Below(s.termRecords, n+1), "TREC")
	}
	return s
}

// TakesUpdates reports whether the segment has the counts that other segments need beside it.
func (s *Segment) TakesUpdates() bool { return s.hasCounts }

// Without returns the segment less the counts of some of its records, which a Builder has read again.
func (s Segment) Without(deleted *Builder) Segment {
	terms, words := map[int]uint32{}, map[int]uint32{}
	maps.Copy(terms, s.deletedTerms)
	maps.Copy(words, s.deletedWords)
	for term, state := range deleted.terms {
		if at, found := s.terms.Search(deleted.stems.At(term)); found {
			terms[at] += uint32(state.docs)
		}
	}
	for word, uses := range deleted.uses {
		if at := s.words.Find(deleted.words.At(word)); at >= 0 {
			words[at] += uses
		}
	}
	s.deletedTerms, s.deletedWords = terms, words
	return s
}

func (s *Segment) liveRecords(term int) int { return live(s.termRecords[term], s.deletedTerms[term]) }

func (s *Segment) liveUses(word int) int { return live(s.wordCounts[word], s.deletedWords[word]) }

// live doesn't trust that a file's counts agree with its records.
func live(all, deleted uint32) int { return int(all - min(all, deleted)) }

// stored is what a file holds of a keyword index.
type stored struct {
	stems       []string // in byte order
	termRecords []uint32
	idf         []float32
	postings    func(term int) []byte
	nameMass    []float32
	lengths     []uint16
	words       []storedWord // the Latin ones, shortest first
}

type storedWord struct {
	text  string
	term  int32
	count uint32
}

func (s *stored) put(w *section.Writer) {
	w.PutStrings("TERM", len(s.stems), func(i int) string { return s.stems[i] })
	section.Put(w, "TIDF", s.idf)
	section.PutLists(w, "POST", len(s.stems), s.postings)
	section.Put(w, "NMAS", s.nameMass)
	section.Put(w, "DLEN", s.lengths)
	terms, letters, counts := make([]uint32, len(s.words)), make([]uint32, len(s.words)), make([]uint32, len(s.words))
	for i, word := range s.words {
		terms[i], letters[i], counts[i] = uint32(word.term), lettersOf(word.text), word.count
	}
	w.PutStrings("WORD", len(s.words), func(i int) string { return s.words[i].text })
	section.Put(w, "WTRM", terms)
	section.Put(w, "WLET", letters)
	section.Put(w, "TREC", s.termRecords)
	section.Put(w, "WCNT", counts)
}
