// Package charset turns a file's bytes into UTF-8, for the engine and its Go hosts alike.
package charset

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data as UTF-8 without a byte order mark. The result may share the memory of data.
func Decode(data []byte) []byte {
	assumed := unmarked(data)
	if assumed == unicode.UTF8 {
		return bytes.TrimPrefix(data, []byte("\ufeff")) // a source can be too large to copy
	}
	if assumed == encoding.Nop && !hasMark(data) {
		return fromWindows1252(data)
	}
	// These decoders replace what they can't read, and never fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(assumed.NewDecoder()), data)
	return text
}

// IsWindows1252 reports whether Decode reads data as Windows-1252, which any bytes can pass for.
func IsWindows1252(data []byte) bool {
	return bytes.IndexByte(data, 0) < 0 && unmarked(data) == encoding.Nop
}

// unmarked returns the encoding of data if it has no byte order mark. Nop stands for Windows-1252.
func unmarked(data []byte) encoding.Encoding {
	switch bytes.IndexByte(data[:min(len(data), 2)], 0) {
	case 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case 1:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	if utf8.Valid(data) {
		return unicode.UTF8
	}
	return encoding.Nop
}

func hasMark(data []byte) bool {
	starts := func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }
	return starts("\ufeff") || starts("\xff\xfe") || starts("\xfe\xff")
}

// Windows-1252 is Latin-1, but for these from 0x80. Package charmap would link the tables of every other code page too.
var windowsRunes = []rune("€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ")

func fromWindows1252(data []byte) []byte {
	text := make([]byte, 0, len(data)+len(data)/8)
	for _, b := range data {
		r := rune(b)
		if b >= 0x80 && b < 0xa0 {
			r = windowsRunes[b-0x80]
		}
		text = utf8.AppendRune(text, r)
	}
	return text
}
