package toolbox

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toolsift/toolsift/core/internal/index/keyword"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/text"
)

// phrase is words to find in a row. A match ignores case, accents and the punctuation between them,
// and its last word may be a plural.
type phrase []string

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) }

// phraseOf splits a text into words, and keeps the signs that end C++ and C#.
func phraseOf(s string) phrase {
	words := strings.FieldsFunc(text.Key(s), func(r rune) bool { return !isWordRune(r) && r != '+' && r != '#' })
	for i := range words {
		words[i] = strings.TrimLeft(words[i], "+#")
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

// inOneWord reports whether two characters side by side belong to one word.
func inOneWord(a, b rune) bool {
	return isWordRune(a) && isWordRune(b) && !text.IsUnspaced(a) && !text.IsUnspaced(b)
}

// find returns where the phrase starts in a text that text.Key has folded, or -1.
func (p phrase) find(key string) int {
	first, _ := utf8.DecodeRuneInString(p[0])
	for from := 0; ; from++ {
		at := strings.Index(key[from:], p[0])
		if at < 0 {
			return -1
		}
		from += at
		if before, _ := utf8.DecodeLastRuneInString(key[:from]); !inOneWord(before, first) && p.starts(key[from:]) {
			return from
		}
	}
}

func (p phrase) starts(s string) bool {
	for i, word := range p {
		rest, found := strings.CutPrefix(s, word)
		if !found {
			return false
		}
		last, _ := utf8.DecodeLastRuneInString(word)
		if i == len(p)-1 && len(word) > 2 && unicode.IsLetter(last) {
			if (strings.HasSuffix(word, "h") || last == 's' || last == 'x') && strings.HasPrefix(rest, "es") {
				rest = rest[2:]
			} else if last != 's' {
				rest = strings.TrimPrefix(rest, "s")
			}
		}
		if next, _ := utf8.DecodeRuneInString(rest); inOneWord(last, next) {
			return false
		}
		s = strings.TrimLeftFunc(rest, func(r rune) bool { return !isWordRune(r) })
	}
	return true
}

// candidates returns the documents that may hold a phrase, by the keyword index. It returns nil if that can't tell.
func (c *Corpus) candidates(p phrase) bits {
	var common bits
	var postings []keyword.Posting
	for i, word := range p {
		word = strings.TrimRight(word, "+#")
		forms := []string{word}
		if i == len(p)-1 {
			forms = append(forms, word+"s", word+"es")
		}
		isIndexedWhole := len(word) >= 3 && len(word) <= 40 && text.IsASCII(word) && !strings.ContainsAny(word, "+#")
		if !isIndexedWhole || slices.ContainsFunc(forms, text.IsStop) {
			continue
		}
		postings = postings[:0]
		for _, form := range forms {
			if term := c.Index.Keywords.Term(form); term != keyword.None {
				postings = c.Index.Keywords.AppendPostings(postings, term)
			}
		}
		holders := c.bitsOf(nil)
		for _, posting := range postings {
			if common == nil || common.has(posting.Record) {
				holders.add(posting.Record)
			}
		}
		common = holders
	}
	return common
}

// HasPhrase reports whether a document's text field has a phrase.
func (c *Corpus) HasPhrase(column *field.Column, record int32, words string) bool {
	p := phraseOf(words)
	return len(p) > 0 && p.find(text.Key(c.Text(column, record))) >= 0
}
