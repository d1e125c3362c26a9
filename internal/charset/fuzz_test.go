package charset

import (
	"bytes"
	"testing"
	"unicode/utf8"
)

func FuzzCharset(f *testing.F) {
	for _, seed := range []string{"café", "caf\xe9 \x80\x81", "\ufeffa\xff", "\xff\xfea\x00\x00\xd8", "\xfe\xff\x00a\x00", "a\x00b\x00", "\x00a"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		// A damaged file that is marked as UTF-8 stays as it is, for the caller to refuse.
		rest, isMarked := bytes.CutPrefix(data, []byte("\ufeff"))
		if text := Decode(data); isMarked && !bytes.Equal(text, rest) || !isMarked && !utf8.Valid(text) {
			t.Fatalf("got %q", text)
		}
	})
}
