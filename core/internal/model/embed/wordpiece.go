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

// appendWordPieces takes a text word by word. A word of printable ASCII, as nearly all are, is normalised and
// split as it is read. Nothing in the normaliser reaches across a space.
func (t *Tokenizer) appendWordPieces(ids []int32, s string, limit int) []int32 {
	var buffer [maxWordChars]byte
	for at := 0; at < len(s) && len(ids) < limit; at++ {
		start, first, size := at, len(ids), 0
		for ; at < len(s) && !isSpace(s[at]); at++ {
			c := s[at]
			if c-'A' < 26 && t.casing.Lowercase {
				c += 'a' - 'A'
			}
			if c < ' ' || c > '~' || size == len(buffer) {
				for at < len(s) && !isSpace(s[at]) {
					at++
				}
				ids, size = t.appendPlain(ids[:first], t.normalize(s[start:at]), limit), 0
				break
			}
			if c-'a' < 26 || !standsAlone(rune(c)) {
				buffer[size] = c
				size++
				continue
			}
			ids = t.appendWord(t.appendWord(ids, section.String(buffer[:size])), s[at:at+1])
			if size = 0; len(ids) >= limit {
				return ids
			}
		}
		if size > 0 {
			ids = t.appendWord(ids, section.String(buffer[:size]))
		}
	}
	return ids
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') }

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

func (t *Tokenizer) appendWord(ids []int32, word string) []int32 {
	if word == "" {
		return ids
	} else if len(word) > maxWordChars && utf8.RuneCountInString(word) > maxWordChars {
		return append(ids, t.unk)
	}
	if id := t.id(word); id >= 0 {
		return append(ids, id)
	}
	return t.appendSplitWord(ids, word)
}

// appendSplitWord takes the longest piece that the vocabulary has, again and again.
func (t *Tokenizer) appendSplitWord(ids []int32, word string) []int32 {
	var buffer [maxWordChars]byte // for the rest of the word, after its mark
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
		rest, mark = section.String(append(append(buffer[:0], "##"...), rest[end:]...)), 2
	}
	return ids
}
