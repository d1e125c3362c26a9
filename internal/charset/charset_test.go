package charset

import (
	"bytes"
	"testing"

	"golang.org/x/text/encoding/charmap"
)

func TestWindows1252IsReadAsCharmapReadsIt(t *testing.T) {
	var every []byte
	for b := range byte(255) {
		every = append(every, b+1)
	}
	want, err := charmap.Windows1252.NewDecoder().Bytes(every)
	if got := Decode(every); err != nil || !bytes.Equal(got, want) || !IsWindows1252(every) {
		t.Errorf("got %q\nwant %q, %v", got, want, err)
	}
}
