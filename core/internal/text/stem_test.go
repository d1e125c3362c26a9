package text

import (
	"strings"
	"testing"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

func TestStemSkipsOnlyWhatSnowballLeavesAlone(t *testing.T) {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	for _, start := range strings.Fields("sk generat organiz relation critic operati developm hopef control") {
		for i := range 26 * 26 * 26 {
			word := start + string([]byte{letters[i/676], letters[i/26%26], letters[i%26]})
			if mayHaveSuffix(word) {
				continue
			}
			env := snowballstem.NewEnv(word)
			english.Stem(env)
			if env.Current() != word {
				t.Fatalf("%s has the stem %s", word, env.Current())
			}
		}
	}
}
