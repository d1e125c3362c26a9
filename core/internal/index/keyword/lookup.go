package keyword

import (
	"cmp"
	"math/bits"
	"sort"
	"strings"

	"github.com/toolsift/toolsift/core/internal/text"
)

// None is the term of a word that the index doesn't have.
const None = -1

// Shorter words are not corrected, since they are within an edit or two of too many others.
const (
	oneEditLength = 4
	twoEditLength = 8
)

func isLatin(word string) bool {
	for i := range len(word) {
		if word[i] < 'a' || word[i] > 'z' {
			return false
		}
	}
	return true
}

func lettersOf(word string) (set uint32) {
	for i := range len(word) {
		set |= 1 << (word[i] - 'a')
	}
	return set
}

// Spelled returns the term of a word that occurs in some record with exactly this spelling.
func (ix *Index) Spelled(word string) int32 {
	for i := range ix.segments {
		if term := ix.termOfWord(i, ix.segments[i].words.Find(word)); term != None {
			return term
		}
	}
	return None
}

// termOfWord returns the term of the word at a place in a segment, if a live record there has the word.
func (ix *Index) termOfWord(segment, word int) int32 {
	s := &ix.segments[segment]
	switch {
	case word < 0, !ix.order.Whole && s.liveUses(word) == 0:
		return None
	case segment == 0:
		return int32(s.wordTerms[word])
	}
	return ix.OfStem(s.terms.At(int(s.wordTerms[word])))
}

// Term returns the term of a lower-case word.
func (ix *Index) Term(word string) int32 {
	if term := ix.Spelled(word); term != None {
		return term
	}
	return ix.OfStem(text.Stem(word))
}

// Nearest returns the known word that is fewest edits from a misspelt one, and of those the
// commonest, with its term.
func (ix *Index) Nearest(word string) (best int32, spelling string) {
	if len(word) < oneEditLength || !isLatin(word) {
		return None, ""
	}
	best = None
	limit, letters := 1, lettersOf(word)
	if len(word) >= twoEditLength {
		limit = 2
	}
	for segment := range ix.segments {
		s := &ix.segments[segment]
		start, end := s.firstOfLength(max(len(word)-limit, oneEditLength)), s.firstOfLength(len(word)+limit+1)
		for i, other := range s.wordLetters[start:max(start, end)] {
			// One edit adds at most one letter to the set of a word's letters, and removes at most one.
			if bits.OnesCount64(uint64(other&^letters)) > limit || bits.OnesCount64(uint64(letters&^other)) > limit {
				continue
			}
			if !text.WithinEdits(word, s.words.At(start+i), limit) {
				continue
			}
			switch known, term := s.words.At(start+i), ix.termOfWord(segment, start+i); {
			case term == None:
			case limit == 2 && text.WithinEdits(word, known, 1):
				best, spelling, limit = term, known, 1
			case best == None || cmp.Or(cmp.Compare(ix.IDF(term), ix.IDF(best)), shortestFirst(known, spelling)) < 0:
				best, spelling = term, known
			}
		}
	}
	return best, spelling
}

func shortestFirst(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

func (s *Segment) firstOfLength(length int) int {
	return sort.Search(s.words.Len(), func(i int) bool { return len(s.words.At(i)) >= length })
}

// Spelling returns the shortest word that has a term. It reads every word, so it is for display.
func (ix *Index) Spelling(term int32) (shortest string) {
	for segment := range ix.segments {
		s := &ix.segments[segment]
		place, found := ix.placeIn(segment, term)
		for at := 0; found && at < len(s.wordTerms); at++ {
			if int(s.wordTerms[at]) != place || ix.termOfWord(segment, at) == None {
				continue
			}
			if shortest == "" || shortestFirst(s.words.At(at), shortest) < 0 {
				shortest = s.words.At(at)
			}
		}
	}
	return cmp.Or(shortest, ix.Stem(term))
}
