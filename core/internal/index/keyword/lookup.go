package keyword

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/toolsift/toolsift/core/internal/num"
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
	if at := ix.words.Find(word); at >= 0 {
		return int32(ix.wordTerms[at])
	}
	return None
}

// Term returns the term of a lower-case word.
func (ix *Index) Term(word string) int32 {
	if term := ix.Spelled(word); term != None {
		return term
	}
	if at, found := ix.Terms.Search(text.Stem(word)); found {
		return int32(at)
	}
	return None
}

// Nearest returns the known word that is fewest edits from a misspelt one, and of those the
// commonest, with its term.
func (ix *Index) Nearest(word string) (best int32, spelling string) {
	if len(word) < oneEditLength || !isLatin(word) {
		return None, ""
	}
	limit := 1
	if len(word) >= twoEditLength {
		limit = 2
	}
	from := func(length int) int {
		return sort.Search(ix.words.Len(), func(i int) bool { return len(ix.words.At(i)) >= length })
	}
	start, end := from(max(len(word)-limit, oneEditLength)), from(len(word)+limit+1)
	best, letters := int32(None), lettersOf(word)
	for i, other := range ix.wordLetters[start:max(start, end)] {
		// One edit adds at most one letter to the set of a word's letters, and removes at most one.
		if bits.OnesCount64(uint64(other^letters)) > 2*limit {
			continue
		}
		known, term := ix.words.At(start+i), int32(ix.wordTerms[start+i])
		switch {
		case limit == 2 && text.WithinEdits(word, known, 1):
			best, spelling, limit = term, known, 1
		case (best == None || ix.IDF[term] < ix.IDF[best]) && text.WithinEdits(word, known, limit):
			best, spelling = term, known
		}
	}
	return best, spelling
}

// Spelling returns the shortest word that has a term. It reads every word, so it is for display.
func (ix *Index) Spelling(term int32) string {
	if at := slices.Index(ix.wordTerms, uint32(term)); at >= 0 {
		return ix.words.At(at)
	}
	return ix.Terms.At(int(term))
}

// Rarest is the IDF that a word in no record would have.
func (ix *Index) Rarest() float32 { return float32(num.Log(2 + 2*float64(len(ix.NameMass)))) }
