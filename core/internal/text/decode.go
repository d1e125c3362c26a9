package text

import (
	"strings"
	"unicode/utf8"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/internal/charset"
)

// Decode returns a file's text, and refuses a file that isn't text. The result may share the memory of data.
func Decode(data []byte) (string, error) {
	if err := refuseBinary(data); err != nil {
		return "", err
	}
	s := section.String(charset.Decode(data))
	switch {
	case !utf8.ValidString(s):
		return "", fault.Invalid.Errorf("the file is marked as UTF-8, but has bytes that are not; is it damaged?")
	case strings.Contains(s, "\x00") && !utf8.Valid(data):
		return "", fault.Invalid.Errorf("the file is binary data or UTF-32, and not text in UTF-8, UTF-16 or Windows-1252")
	}
	return s, nil
}
