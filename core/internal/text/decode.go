package text

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/h2non/filetype"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/internal/charset"
)

const signatureBytes = 8 << 10

// Decode returns a file's text, and refuses a file that isn't text. The result may share the memory of data.
func Decode(data []byte) (string, error) {
	if err := refuseBinary(data[:min(len(data), signatureBytes)]); err != nil {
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

// refuseBinary names the format of a file by its first bytes.
func refuseBinary(head []byte) error {
	kind, _ := filetype.Match(head)
	// Some signatures are plain letters, as BM is, so text can start with one.
	isBinary := bytes.ContainsFunc(head, func(r rune) bool { return r < '\t' })
	switch {
	case kind.Extension == "pdf":
		return fault.Invalid.Errorf("the file is a PDF; give its text or its tables instead")
	case kind == filetype.Unknown || !isBinary:
		return nil
	case kind.MIME.Type == "image":
		return fault.Invalid.Errorf("the file is an image (%s), and not text", kind.Extension)
	case kind.Extension == "xlsx" || kind.Extension == "xls":
		return fault.Invalid.Errorf("the file is a workbook (%s) that can't be read here; save its sheets as CSV", kind.Extension)
	case filetype.IsDocument(head):
		return fault.Invalid.Errorf("the file is an Office document (%s); save it as text or CSV", kind.Extension)
	case SetOf("zip gz tar bz2 xz zst 7z rar")[kind.Extension]:
		return fault.Invalid.Errorf("the file is an archive (%s); unpack it, and give the files in it", kind.Extension)
	}
	return fault.Invalid.Errorf("the file is %s, and not text", kind.MIME.Value)
}
