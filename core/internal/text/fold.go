// Package text turns files into text, and text into words, terms and clauses.
package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// AnalyzerVersion changes whenever the same text would give other terms.
const AnalyzerVersion = 1

// Letters that Unicode doesn't decompose but that people type without their stroke.
var plainLetters = strings.NewReplacer(
	"ß", "ss", "æ", "ae", "Æ", "Ae", "œ", "oe", "Œ", "Oe", "ø", "o", "Ø", "O", "ł", "l", "Ł", "L",
	"đ", "d", "Đ", "D", "ı", "i", "ς", "σ", "’", "'", "‘", "'", "“", `"`, "”", `"`, "‐", "-",
)

// IsASCII reports whether s holds ASCII alone.
func IsASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Fold normalises s and removes its accents. It keeps letter case, which identifiers are split by,
// and the marks of scripts where they make another letter, such as Japanese and Devanagari.
func Fold(s string) string {
	if IsASCII(s) {
		return s
	}
	// Normalising is slow, and leaves the ASCII at each end alone, but for the letter that an accent may follow.
	start, end := 0, len(s)
	for s[start] < utf8.RuneSelf {
		start++
	}
	for s[end-1] < utf8.RuneSelf {
		end--
	}
	start = max(start-1, 0)
	bare := strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, norm.NFKD.String(s[start:end]))
	return s[:start] + plainLetters.Replace(norm.NFC.String(bare)) + s[end:]
}

// Key is the form in which whole names and values are compared.
func Key(s string) string {
	s = strings.TrimSpace(s)
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf || s[i]-'A' <= 'Z'-'A' {
			return strings.ToLower(Fold(s))
		}
	}
	return s
}
