package text

import (
	"strings"
	"unicode/utf8"

	"github.com/toolsift/toolsift/core/internal/fault"
)

// Locate adds to err the line and column of a byte offset in s.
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

// LineCounter finds line numbers in one pass over a text. It must be given offsets in increasing order.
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
