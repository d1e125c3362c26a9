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

// Stem returns the term that a lower-case word is indexed under.
func Stem(word string) string {
	if word == "ids" {
		return "id" // Snowball doesn't stem "ids", which is common in catalogs
	}
	if len(word) < 3 || !IsASCII(word) || !mayHaveSuffix(word) {
		return word
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// mayHaveSuffix spares the slow stemmer a word whose last letters end none of the suffixes that it knows.
// The stemmer also drops a leading apostrophe.
func mayHaveSuffix(word string) bool {
	switch word[len(word)-2:] {
	case "ed", "ng", "er", "or", "nt", "al", "ul", "ll", "ic", "sm", "on":
		return true
	}
	return strings.IndexByte("seyi'", word[len(word)-1]) >= 0 || word[0] == '\''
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
	case limit == 0 || len(a) > len(b)+limit || len(b) > len(a)+limit:
		return false
	case len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && WithinEdits(a[2:], b[2:], limit-1):
		return true
	}
	return WithinEdits(a[1:], b[1:], limit-1) || WithinEdits(a[1:], b, limit-1) || WithinEdits(a, b[1:], limit-1)
}
