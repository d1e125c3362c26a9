package embed

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/text"
)

const maxWordChars = 100

var wordPieceSpecials = []string{"[UNK]", "[CLS]", "[SEP]", "[PAD]", "[MASK]"}

// Casing is how a tokenizer normalises letters.
type Casing struct {
	Lowercase    bool `json:"lowercase"`
	StripAccents bool `json:"stripAccents"`
}

// normalize is BERT's normaliser.
func (t *Tokenizer) normalize(s string) string {
	if plain, isPlain := t.normalizePrintable(s); isPlain {
		return plain
	}
	s = strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r < 0x7f:
			return r
		case r == '\t' || r == '\n' || r == '\r':
			return ' '
		case r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co):
			return -1
		case unicode.IsSpace(r):
			return ' '
		}
		return r
	}, s)
	if t.casing.StripAccents && !text.IsASCII(s) {
		s = strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Mn, r) {
				return -1
			}
			return r
		}, norm.NFD.String(s))
	}
	if t.casing.Lowercase {
		s = strings.ToLower(s)
	}
	return s
}

// normalizePrintable normalises a text of printable ASCII and line breaks, as most are, in one pass.
func (t *Tokenizer) normalizePrintable(s string) (string, bool) {
	out := []byte(s)
	for i, c := range out {
		switch {
		case c-'A' < 26 && t.casing.Lowercase:
			out[i] += 'a' - 'A'
		case c >= ' ' && c <= '~':
		case c == '\t' || c == '\n' || c == '\r':
			out[i] = ' '
		default:
			return "", false
		}
	}
	return section.String(out), true
}

func (t *Tokenizer) appendPlain(ids []int32, s string, limit int) []int32 {
	start := 0
	for i, r := range s {
		if r >= 'a' && r <= 'z' || r != ' ' && !standsAlone(r) {
			continue
		}
		if ids = t.appendWord(ids, s[start:i]); len(ids) >= limit {
			return ids
		}
		start = i + utf8.RuneLen(r)
		if r != ' ' {
			ids = t.appendWord(ids, s[i:start])
		}
	}
	return t.appendWord(ids, s[start:])
}

// standsAlone reports whether r is punctuation or an ideograph, by BERT's own ranges.
func standsAlone(r rune) bool {
	if r < utf8.RuneSelf {
		return r < '0' || r > '9' && r < 'A' || r > 'Z' && r < 'a' || r > 'z'
	}
	return r >= 0x4e00 && r <= 0x9fff || r >= 0x3400 && r <= 0x4dbf || r >= 0x20000 && r <= 0x2a6df ||
		r >= 0x2a700 && r <= 0x2b81f || r >= 0x2b920 && r <= 0x2ceaf || r >= 0xf900 && r <= 0xfaff ||
		r >= 0x2f800 && r <= 0x2fa1f || unicode.IsPunct(r)
}

// appendWord takes the longest piece that the vocabulary has, again and again.
func (t *Tokenizer) appendWord(ids []int32, word string) []int32 {
	if len(word) > maxWordChars && utf8.RuneCountInString(word) > maxWordChars {
		return append(ids, t.unk)
	}
	first := len(ids)
	for rest, mark := word, 0; len(rest) > mark; {
		end := len(rest)
		id := t.id(rest)
		for id < 0 {
			if end--; end == mark {
				return append(ids[:first], t.unk)
			}
			id = t.id(rest[:end])
		}
		if ids = append(ids, id); end == len(rest) {
			break
		}
		rest, mark = "##"+rest[end:], 2
	}
	return ids
}
