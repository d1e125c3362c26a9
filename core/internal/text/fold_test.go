package text

import (
	"testing"
	"unicode/utf8"
)

// Fold normalises only the runs that are beyond ASCII, which must give what normalising the whole text does.
func FuzzFoldByRunsEqualsFoldingTheWhole(f *testing.F) {
	for _, s := range []string{
		"", "plain", "é", "cafe\u0301 and, a good deal later, Straße", "a\u200b\u0301b", "ﬁ12345678ﬁ123456789é", "한국어 \u1112\u1161\u11ab text",
		"a <\u0338 b, and after a long gap =\u0338", "か\u3099 then ½ of ＡＢＣ",
	} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if got, want := Fold(s), foldRun(s); got != want && utf8.ValidString(s) {
			t.Errorf("Fold(%q) = %q, want %q", s, got, want)
		}
	})
}
