package text

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/section"
)

// Decode returns a file's text from UTF-8 or UTF-16, without its byte order mark. The result may
// share the memory of data.
func Decode(data []byte) (string, error) {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe, 0, 0}), bytes.HasPrefix(data, []byte{0, 0, 0xfe, 0xff}):
		return "", fault.Invalid.Errorf("the file is UTF-32; save it as UTF-8")
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), len(data) > 1 && data[0] != 0 && data[1] == 0:
		return decodeUTF16(data, binary.LittleEndian)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), len(data) > 1 && data[0] == 0 && data[1] != 0:
		return decodeUTF16(data, binary.BigEndian)
	}
	s := strings.TrimPrefix(section.String(data), "\ufeff")
	if utf8.ValidString(s) {
		return s, nil
	}
	at := 0
	for r, size := utf8.DecodeRuneInString(s); r != utf8.RuneError || size > 1; r, size = utf8.DecodeRuneInString(s[at:]) {
		at += size
	}
	return "", Locate(s, at, fault.Invalid.Errorf("byte 0x%02X is not UTF-8; save the file as UTF-8", s[at]))
}

func decodeUTF16(data []byte, order binary.ByteOrder) (string, error) {
	out := make([]byte, 0, len(data)/2)
	for len(data) > 0 {
		r, size := utf8.RuneError, 0
		if len(data) >= 2 {
			r, size = rune(order.Uint16(data)), 2
		}
		if utf16.IsSurrogate(r) && len(data) >= 4 {
			if pair := utf16.DecodeRune(r, rune(order.Uint16(data[2:]))); pair != utf8.RuneError {
				r, size = pair, 4
			}
		}
		if size == 0 || utf16.IsSurrogate(r) {
			return "", Locate(string(out), len(out), fault.Invalid.Errorf("the UTF-16 text has half a character; is the file truncated?"))
		}
		out, data = utf8.AppendRune(out, r), data[size:]
	}
	return strings.TrimPrefix(section.String(out), "\ufeff"), nil
}

// Locate gives err the line and column of a byte offset in s.
func Locate(s string, offset int, err *fault.Error) error {
	lines := NewLineCounter(s)
	err.Line = lines.At(offset)
	err.Column = 1 + utf8.RuneCountInString(s[strings.LastIndex(s[:offset], lines.end)+1:offset])
	return err
}

// Clip returns at most n bytes of s, cut between characters.
func Clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

// LineCounter gives the lines of rising offsets in one pass over a text.
type LineCounter struct {
	text, end    string
	offset, line int
}

// NewLineCounter starts at the top of s.
func NewLineCounter(s string) *LineCounter {
	if strings.Contains(s, "\n") {
		return &LineCounter{text: s, end: "\n", line: 1}
	}
	return &LineCounter{text: s, end: "\r", line: 1}
}

// At returns the line of an offset that is no less than the last one.
func (c *LineCounter) At(offset int) int {
	c.line += strings.Count(c.text[c.offset:offset], c.end)
	c.offset = offset
	return c.line
}
