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
	var folded strings.Builder
	done := 0
	for start := 0; start < len(s); start++ {
		if s[start] < utf8.RuneSelf {
			continue
		}
		// Normalising is slow, and leaves ASCII alone, but for the letter that an accent may follow.
		end := endOfRun(s, start)
		start = max(start-1, done)
		folded.WriteString(s[done:start])
		folded.WriteString(foldRun(s[start:end]))
		done, start = end, end
	}
	if done == 0 {
		return s
	}
	folded.WriteString(s[done:])
	return folded.String()
}

// endOfRun returns the end of the characters beyond ASCII that begin at start. Short gaps between them don't end it.
func endOfRun(s string, start int) (end int) {
	const longestGap = 8
	end = start + 1
	for at := end; at < min(len(s), end+longestGap); at++ {
		if s[at] >= utf8.RuneSelf {
			end = at + 1
		}
	}
	return end
}

func foldRun(s string) string {
	bare := strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, norm.NFKD.String(s))
	return plainLetters.Replace(norm.NFC.String(bare))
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
