package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxWordBytes = 64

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
func Scan(tokens []Token, s string) []Token {
	for i := 0; i < len(s); {
		if end := plainWordEnd(s, i); end > i {
			tokens, i = append(tokens, Token{s[i:end], i, end, Word}), end+1
			continue
		}
		switch c, size := classAt(s, i); c {
		case other:
			i += size
		case unspaced:
			tokens, i = scanUnspaced(tokens, s, i)
		default:
			tokens, i = scanIdentifier(tokens, s, i)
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

func scanIdentifier(tokens []Token, s string, start int) ([]Token, int) {
	first, i := len(tokens), start
	run, runStart := first, start // the parts since the last _, - or .
	for {
		end := partEnd(s, i)
		tokens = append(tokens, Token{strings.ToLower(Clip(s[i:end], maxWordBytes)), i, end, Word})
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
			tokens = appendCompound(tokens, run, runStart, end) // the "s3" of list_s3_buckets
		}
		if !joined {
			return appendCompound(tokens, first, start, end), skipClitic(s, end)
		}
		run, runStart = len(tokens), i
	}
}

// partEnd finds where a part of an identifier ends: getHTTPUrls2 is get, HTTP, Urls, 2.
func partEnd(s string, start int) int {
	previous, size := classAt(s, start)
	for i := start + size; ; i += size {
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

func appendCompound(tokens []Token, from, start, end int) []Token {
	if len(tokens)-from < 2 || end-start > maxWordBytes {
		return tokens
	}
	joined := make([]byte, 0, maxWordBytes)
	for _, part := range tokens[from:] {
		if part.Role == Word {
			joined = append(joined, part.Text...)
		}
	}
	return append(tokens, Token{string(joined), start, end, Compound})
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
	var words []string
	for _, token := range Scan(nil, Fold(s)) {
		if token.Role == Word {
			words = append(words, token.Text)
		}
	}
	return words
}

// Spell writes an identifier as words, for a model to read.
func Spell(identifier string) string {
	if !IsASCII(identifier) {
		return strings.ReplaceAll(identifier, "_", " ")
	}
	return strings.Join(Words(identifier), " ")
}
