package text

import (
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// Set is a set of words.
type Set map[string]bool

// SetOf makes a Set of the words that spaces separate.
func SetOf(words string) Set {
	set := Set{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var stopWords = SetOf(`a an the and or but if so as at by for from in into of to with about than then
	that this these those there here it its i me my mine we us our you your he him his she her they them
	their am is are was were be been being do does did have has had having can could will would shall
	should might must what which who whom whose how why when where also too very just such some any
	please kindly don doesn didn isn aren additionally afterwards finally lastly`)

// These words usually mean little in a request. They aren't stop words, since they tell turn_on from turn_off.
var weakWords = SetOf(`on off up out over down back all not no more most other well really like need needs want
	wants know help give tell provide using use including include specific specifically interested looking able`)

// IsWeak reports whether a word of a query should count for less than others.
func IsWeak(word string) bool { return weakWords[word] }

// IsStop reports whether a word is too common to search by.
func IsStop(word string) bool { return stopWords[word] }

// Stem returns the term that a lower-case word is indexed under.
func Stem(word string) string {
	if word == "ids" {
		return "id" // Snowball doesn't stem "ids", which is common in catalogs
	}
	if len(word) < 3 || !IsASCII(word) {
		return word
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// WithinEdits reports whether at most limit insertions, deletions, substitutions and swaps of
// neighbours turn a into b.
func WithinEdits(a, b string, limit int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	switch {
	case a == "" || b == "":
		return len(a)+len(b) <= limit
	case limit == 0:
		return false
	case len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && WithinEdits(a[2:], b[2:], limit-1):
		return true
	}
	return WithinEdits(a[1:], b[1:], limit-1) || WithinEdits(a[1:], b, limit-1) || WithinEdits(a, b[1:], limit-1)
}
