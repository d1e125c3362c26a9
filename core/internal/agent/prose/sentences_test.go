package prose

import (
	"slices"
	"strings"
	"testing"
)

func TestSentences(t *testing.T) {
	for _, want := range [][]string{
		{"It is 2.5 km long. ", "Dr. J. Voss built it."},
		{`She said "Stop." `, "Did he? ", "No"},
		{"A heading\n", "The line is\nwrapped here."},
		{"It sells pears, plums etc. and cider."},
		{"山に登る。", "川を渡る。"},
		{"A bad byte \xff stays. ", "So does this."},
	} {
		if got := sentences(strings.Join(want, "")); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTextWithNoFullStopIsCut(t *testing.T) {
	long := strings.Repeat("word ", 1000)
	parts := sentences(long)
	if strings.Join(parts, "") != long || len(parts[0]) > maxSentenceBytes {
		t.Errorf("the first of %d parts has %d bytes", len(parts), len(parts[0]))
	}
}
