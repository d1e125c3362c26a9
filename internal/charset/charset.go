// Package charset turns a file's bytes into UTF-8, for the engine and its Go hosts alike.
package charset

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data as UTF-8 without a byte order mark. The result may share the memory of data.
func Decode(data []byte) []byte {
	assumed := unmarked(data)
	if assumed == unicode.UTF8 {
		return bytes.TrimPrefix(data, []byte("\ufeff")) // a source can be too large to copy
	}
	// These decoders replace what they can't read, and never fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(assumed.NewDecoder()), data)
	return text
}

// IsWindows1252 reports whether Decode reads data as Windows-1252, which any bytes can pass for.
func IsWindows1252(data []byte) bool {
	return bytes.IndexByte(data, 0) < 0 && unmarked(data) == charmap.Windows1252
}

// unmarked returns the encoding of data if it has no byte order mark.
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
	return charmap.Windows1252
}
