package embed

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func FuzzWordByWordEqualsWholeText(f *testing.F) {
	data, err := os.ReadFile("../../../fastmodel/fast.siftmodel")
	if err != nil {
		f.Fatal(err)
	}
	model, err := Open(data)
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{
		"Get user_ID,\tthen\r\nlist (all).", "a-b-Caf\u00e9 \u0301x a\x01b\u00a0c \u4e2d\u6587 \xff",
		strings.Repeat("a", maxWordChars) + " " + strings.Repeat("b", maxWordChars+1) + "!c",
	} {
		f.Add(seed, uint8(200))
		f.Add(seed, uint8(3))
	}
	f.Fuzz(func(t *testing.T, s string, most uint8) {
		tokenizer, limit := &model.Tokenizer, int(most)
		got, want := tokenizer.appendWordPieces(nil, s, limit), tokenizer.appendPlain(nil, tokenizer.normalize(s), limit)
		if !slices.Equal(got[:min(len(got), limit)], want[:min(len(want), limit)]) {
			t.Errorf("%q gives %v, want %v", s, got, want)
		}
	})
}
