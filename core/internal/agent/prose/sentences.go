package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toolsift/toolsift/core/internal/text"
)

// Text with no full stop in this many bytes, such as a log, is cut between words.
const maxSentenceBytes = 1200

var abbreviations = text.SetOf("mr mrs ms dr prof st jr sr vs no approx inc ltd co mt bros gen col lt capt rev hon ca fig vol")

// sentences splits text at the ends of sentences and paragraphs. The parts make up all of it.
func sentences(s string) (parts []string) {
	for s != "" {
		part := text.Cut(s[:sentenceEnd(s)], maxSentenceBytes)
		parts, s = append(parts, part), s[len(part):]
	}
	return parts
}

func sentenceEnd(s string) int {
	for i, r := range s {
		end := i + utf8.RuneLen(r)
		switch {
		case i > maxSentenceBytes:
			return i
		case r == '。' || r == '！' || r == '？':
			return end
		case r == '\n' && !isWrapped(s[:i], s[end:]):
			return end
		case r == '!' || r == '?' || r == '.' && !endsAbbreviation(s[:i]):
			rest := strings.TrimLeft(s[end:], `"')]”’`)
			next := strings.TrimLeft(rest, " \t\r\n")
			if len(next) < len(rest) && !startsLower(next) {
				return len(s) - len(next)
			}
		}
	}
	return len(s)
}

// isWrapped reports whether a line was broken only because it was full.
func isWrapped(before, after string) bool {
	const fullLine = 60
	first, _ := utf8.DecodeRuneInString(after)
	line := len(before) - strings.LastIndexByte(before, '\n')
	return unicode.IsLower(first) || line > fullLine && (unicode.IsLetter(first) || unicode.IsDigit(first))
}

func startsLower(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return unicode.IsLower(first)
}

func endsAbbreviation(s string) bool {
	word := s[len(strings.TrimRightFunc(s, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })):]
	first, size := utf8.DecodeRuneInString(word)
	return size == len(word) && unicode.IsLetter(first) || abbreviations[strings.ToLower(word)]
}
