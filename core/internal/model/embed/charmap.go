package embed

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toolsift/toolsift/core/internal/section"
)

// maxReplacementBytes bounds how much a text can grow. The longest in Unicode's NFKC has 33 bytes.
const maxReplacementBytes = 64

// charMap is SentencePiece's precompiled normaliser. It is stored as the size of a double-array trie
// in Darts' layout, the trie, and the replacements that its values point to, each ended by a zero.
type charMap struct {
	units        []uint32
	replacements string
}

// IsCharMap reports whether data has the layout of a precompiled normaliser.
func IsCharMap(data []byte) bool {
	if len(data) < 4 {
		return false
	}
	size := uint64(binary.LittleEndian.Uint32(data))
	return size > 0 && size%4 == 0 && size <= uint64(len(data)-4)
}

func getCharMap(f *section.File) charMap {
	data := section.Get[byte](f, "CMAP", section.AnyLength)
	if !f.Check(IsCharMap(data), "CMAP") {
		return charMap{}
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return charMap{section.Cast[uint32](data[4:end]), section.String(data[end:])}
}

// unit gives one that matches nothing for a place outside the trie.
func (m *charMap) unit(at uint32) uint32 {
	if uint64(at) >= uint64(len(m.units)) {
		return valueBit | (valueBit - 1)
	}
	return m.units[at]
}

// The parts of a unit.
const (
	valueBit  = 1 << 31
	labelMask = valueBit | 0xff
	leafBit   = 1 << 8
	wideBit   = 1 << 9
)

func offsetOf(unit uint32) uint32 { return unit >> 10 << (unit & wideBit >> 6) }

// find returns the replacement of the shortest start of s that has one.
func (m *charMap) find(s string) (replacement string, found bool) {
	at := offsetOf(m.unit(0))
	for i := 0; i < len(s) && s[i] != 0; i++ {
		at ^= uint32(s[i])
		unit := m.unit(at)
		if unit&labelMask != uint32(s[i]) {
			break
		}
		if at ^= offsetOf(unit); unit&leafBit != 0 {
			rest := m.replacements[min(int(m.unit(at)&^valueBit), len(m.replacements)):]
			replacement, _, found = strings.Cut(rest[:min(len(rest), maxReplacementBytes)], "\x00")
			return replacement, found
		}
	}
	return "", false
}

// normalize follows Hugging Face, not SentencePiece: it replaces a character and its marks together
// only where they have under six bytes, and otherwise each alone.
func (m *charMap) normalize(s string) string {
	var out strings.Builder
	out.Grow(len(s))
	for s != "" {
		cluster := s[:clusterSize(s)]
		s = s[len(cluster):]
		if replacement, found := m.find(cluster); found && len(cluster) < 6 {
			out.WriteString(replacement)
			continue
		}
		for _, r := range cluster {
			if replacement, found := m.find(string(r)); found {
				out.WriteString(replacement)
			} else {
				out.WriteRune(r)
			}
		}
	}
	return out.String()
}

// clusterSize returns the bytes of the first character of s and its marks. Unicode's other grapheme
// clusters, such as flags and Hangul syllables, are too long to be replaced together.
func clusterSize(s string) int {
	first, size := utf8.DecodeRuneInString(s)
	if !isExtender(first) && unicode.In(first, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) {
		return size
	}
	for at, r := range s[size:] {
		if !isExtender(r) {
			return size + at
		}
	}
	return len(s)
}

// Unicode's rules for grapheme clusters depart from the category of marks in these characters.
const (
	extendingLetters = "\u200c\u200d\u0e33\u0eb3\uff9e\uff9f🏻🏼🏽🏾🏿"
	separateMarks    = "\u102b\u102c\u1038\u1062\u1063\u1064\u1067\u1068\u1069\u106a\u106b\u106c\u106d\u1083" +
		"\u1087\u1088\u1089\u108a\u108b\u108c\u108f\u109a\u109b\u109c\u1a61\u1a63\u1a64\uaa7b\uaa7d"
)

// isExtender reports whether r belongs to the character before it.
func isExtender(r rune) bool {
	switch {
	case r < 0x300:
		return false
	case unicode.In(r, unicode.Mn, unicode.Mc, unicode.Me):
		return !strings.ContainsRune(separateMarks, r)
	}
	return strings.ContainsRune(extendingLetters, r)
}
