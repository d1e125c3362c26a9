package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toolsift/toolsift/core/internal/section"
)

const (
	maxWordBytes  = 64
	maxBlockBytes = 4096
	usualTokens   = 12 // enough for most names, whose tokens then stay on the stack
)

// Role tells which part of the text a token was made from.
type Role uint8

// The roles of a token.
const (
	Word     Role = iota // a word, a part of an identifier, or two characters of an unspaced script
	Compound             // the parts of an identifier joined; it follows them
	Single               // one ideograph of a longer run
)

// Token is one lower-case word.
type Token struct {
	Text       string
	Start, End int // in the scanned text
	Role       Role
}

type class uint8

const (
	other class = iota
	lower
	upper
	digit
	unspaced
)

var asciiClass = func() (table [utf8.RuneSelf]class) {
	for c := range table {
		switch {
		case c >= 'a' && c <= 'z':
			table[c] = lower
		case c >= 'A' && c <= 'Z':
			table[c] = upper
		case c >= '0' && c <= '9':
			table[c] = digit
		}
	}
	return table
}()

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

// IsUnspaced reports whether a character is of a script that is written without spaces.
func IsUnspaced(r rune) bool { return r == 'ー' || r >= 0xe00 && unicode.IsOneOf(unspacedScripts, r) }

func classAt(s string, i int) (class, int) {
	if i >= len(s) {
		return other, 0
	}
	if s[i] < utf8.RuneSelf {
		return asciiClass[s[i]], 1
	}
	r, size := utf8.DecodeRuneInString(s[i:])
	switch {
	case IsUnspaced(r):
		return unspaced, size
	case unicode.IsUpper(r):
		return upper, size
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return lower, size
	case unicode.IsNumber(r):
		return digit, size
	}
	return other, size
}

// Scan appends the tokens of folded text to tokens. Identifiers give their parts and their whole;
// scripts written without spaces give overlapping pairs of characters.
func Scan(tokens []Token, s string) []Token { return new(Scanner).Scan(tokens, s) }

// Scanner scans many texts with few allocations. Its zero value is ready.
type Scanner struct {
	block []byte // holds the words that a text doesn't have as they are; it is only ever added to
}

// Scan does what the function [Scan] does.
func (sc *Scanner) Scan(tokens []Token, s string) []Token {
	for i := 0; i < len(s); {
		if s[i] < utf8.RuneSelf && asciiClass[s[i]] == other {
			i++
			continue
		}
		if end := plainWordEnd(s, i); end > i {
			tokens, i = append(tokens, Token{s[i:end], i, end, Word}), end+1
			continue
		}
		if end := plainWordEnd(s, i+1); s[i]-'A' < 26 && end > i+1 && end-i <= maxWordBytes {
			tokens, i = append(tokens, Token{sc.lower(s[i:end]), i, end, Word}), end+1
			continue
		}
		switch c, size := classAt(s, i); c {
		case other:
			i += size
		case unspaced:
			tokens, i = scanUnspaced(tokens, s, i)
		default:
			tokens, i = sc.scanIdentifier(tokens, s, i)
		}
	}
	return tokens
}

// plainWordEnd returns the end of a word of the letters a to z before a space or the text's end, or else start.
// Most words are such, and need no splitting.
func plainWordEnd(s string, start int) int {
	end := start
	for end < len(s) && s[end]-'a' < 26 {
		end++
	}
	if end-start > maxWordBytes || end < len(s) && s[end] != ' ' {
		return start
	}
	return end
}

func scanUnspaced(tokens []Token, s string, start int) ([]Token, int) {
	previous, i := -1, start
	for c, size := classAt(s, i); c == unspaced; c, size = classAt(s, i) {
		if previous >= 0 {
			tokens = append(tokens, Token{s[previous : i+size], previous, i + size, Word})
		}
		r, _ := utf8.DecodeRuneInString(s[i:])
		if next, _ := classAt(s, i+size); previous < 0 && next != unspaced {
			tokens = append(tokens, Token{s[i : i+size], i, i + size, Word})
		} else if unicode.Is(unicode.Han, r) {
			tokens = append(tokens, Token{s[i : i+size], i, i + size, Single})
		}
		previous, i = i, i+size
	}
	return tokens, i
}

func (sc *Scanner) scanIdentifier(tokens []Token, s string, start int) ([]Token, int) {
	first, i := len(tokens), start
	run, runStart := first, start // the parts since the last _, - or .
	for {
		end := partEnd(s, i)
		tokens = append(tokens, Token{sc.lower(Clip(s[i:end], maxWordBytes)), i, end, Word})
		if c, _ := classAt(s, end); c != other && c != unspaced {
			i = end
			continue
		}
		i = end
		for i < len(s) && i < end+2 && (s[i] == '_' || i == end && (s[i] == '-' || s[i] == '.')) {
			i++
		}
		next, _ := classAt(s, i)
		joined := i > end && next != other && next != unspaced
		if joined || run > first {
			tokens = sc.appendCompound(tokens, run, runStart, end) // the "s3" of list_s3_buckets
		}
		if !joined {
			return sc.appendCompound(tokens, first, start, end), skipClitic(s, end)
		}
		run, runStart = len(tokens), i
	}
}

// partEnd finds where a part of an identifier ends: getHTTPUrls2 is get, HTTP, Urls, 2.
func partEnd(s string, start int) int {
	previous, size := classAt(s, start)
	for i := start + size; ; i += size {
		for previous == lower && i < len(s) && s[i]-'a' < 26 {
			i++
		}
		var c class
		c, size = classAt(s, i)
		switch {
		case c == previous && c != upper:
		case c == lower && previous == upper:
		case c == upper && previous == upper:
			if next, _ := classAt(s, i+size); next == lower && !isPluralEnding(s, i+size) {
				return i
			}
		default:
			return i
		}
		previous = c
	}
}

// isPluralEnding keeps "URLs" and "IDs" in one piece.
func isPluralEnding(s string, i int) bool {
	next, _ := classAt(s, i+1)
	return s[i] == 's' && next != lower
}

func (sc *Scanner) appendCompound(tokens []Token, from, start, end int) []Token {
	if len(tokens)-from < 2 || end-start > maxWordBytes {
		return tokens
	}
	first := sc.startWord()
	for _, part := range tokens[from:] {
		if part.Role == Word {
			sc.block = append(sc.block, part.Text...)
		}
	}
	return append(tokens, Token{section.String(sc.block[first:]), start, end, Compound})
}

// startWord makes room for a word, and returns its place in the block.
func (sc *Scanner) startWord() int {
	if cap(sc.block)-len(sc.block) < maxWordBytes {
		sc.block = make([]byte, 0, min(2*(cap(sc.block)+maxWordBytes), maxBlockBytes))
	}
	return len(sc.block)
}

func (sc *Scanner) lower(word string) string {
	hasCapital := false
	for i := range len(word) {
		if word[i] >= utf8.RuneSelf {
			return strings.ToLower(word)
		}
		hasCapital = hasCapital || word[i]-'A' < 26
	}
	if !hasCapital {
		return word
	}
	first := sc.startWord()
	lowered := sc.block[first : first+len(word)]
	for i := range lowered {
		lowered[i] = word[i] | ('a' - 'A') // digits have that bit already
	}
	sc.block = sc.block[:first+len(word)]
	return section.String(lowered)
}

func skipClitic(s string, i int) int {
	if i < len(s) && s[i] == '\'' {
		for _, clitic := range [...]string{"s", "t", "m", "d", "re", "ve", "ll"} {
			end := i + 1 + len(clitic)
			if c, _ := classAt(s, end); c == other && strings.HasPrefix(s[i+1:], clitic) {
				return end
			}
		}
	}
	return i
}

// Words returns the words of any text, with identifiers in parts.
func Words(s string) []string {
	tokens := Scan(make([]Token, 0, usualTokens), Fold(s))
	if len(tokens) == 0 {
		return nil
	}
	words := make([]string, 0, len(tokens))
	for _, token := range tokens {
		if token.Role == Word {
			words = append(words, token.Text)
		}
	}
	return words
}

// Spell writes an identifier as words, for a model to read.
func Spell(identifier string) string {
	if plainWordEnd(identifier, 0) == len(identifier) {
		return identifier
	}
	if !IsASCII(identifier) {
		return strings.ReplaceAll(identifier, "_", " ")
	}
	spelt := make([]byte, 0, len(identifier)+usualTokens)
	for _, token := range Scan(make([]Token, 0, usualTokens), identifier) {
		if token.Role == Word {
			spelt = append(append(spelt, token.Text...), ' ')
		}
	}
	return section.String(spelt[:max(len(spelt)-1, 0)])
}

// Spellings remembers what [Spell] returned, for identifiers that recur, as parameters' names do. Its zero value is ready.
type Spellings struct {
	identifiers section.Dictionary
	spelt       []string
}

// Spell does what the function [Spell] does.
func (s *Spellings) Spell(identifier string) string {
	number, isNew := s.identifiers.Add(identifier)
	if isNew {
		s.spelt = append(s.spelt, Spell(identifier))
	}
	return s.spelt[number]
}
