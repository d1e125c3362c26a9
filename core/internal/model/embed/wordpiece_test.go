package embed

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/internal/testkit"
)

// withBERTVocabulary returns a model whose tokens are the reference's. The fast model has added some.
func withBERTVocabulary() *Model {
	return testkit.Must(Open(testkit.Must(os.ReadFile(testkit.Root("core", "precisemodel", "precise.siftmodel")))))
}

// build/reference/tokens.py writes the cases. `make bench` passes a far larger file in TOKENS.
func TestTokenizerMatchesTheReference(t *testing.T) {
	file := testkit.Must(os.Open(cmp.Or(os.Getenv("TOKENS"), "testdata/tokens.jsonl")))
	defer file.Close()
	model, cases := withBERTVocabulary(), 0
	for decoder := json.NewDecoder(file); decoder.More(); cases++ {
		var want struct {
			Text string
			IDs  []int32
		}
		if err := decoder.Decode(&want); err != nil {
			t.Fatal(err)
		}
		if got := model.Tokenizer.Append(nil, want.Text, 1<<20); !slices.Equal(got, want.IDs) {
			t.Errorf("%.200q\n got %v\nwant %v", want.Text, got, want.IDs)
		}
		if got := model.Tokenizer.Append(nil, want.Text, 3); !slices.Equal(got, want.IDs[:min(3, len(want.IDs))]) {
			t.Errorf("%.200q cut at 3 tokens is %v", want.Text, got)
		}
	}
	if cases == 0 {
		t.Fatal("there are no cases")
	}
}

func FuzzTokenizer(f *testing.F) {
	f.Add("Café 東京 naïve getUser_id's [MASK] ##ing İ\u0301\x00\xff", uint8(4))
	model := withBERTVocabulary()
	f.Fuzz(func(t *testing.T, text string, limit uint8) {
		all := model.Tokenizer.Append(nil, text, 1<<20)
		if slices.ContainsFunc(all, func(id int32) bool { return id < 0 || int(id) >= model.Tokenizer.vocabulary.Len() }) {
			t.Fatalf("got %v", all)
		}
		if cut := model.Tokenizer.Append(nil, text, int(limit)); !slices.Equal(cut, all[:min(int(limit), len(all))]) {
			t.Fatalf("got %v, which doesn't start %v", cut, all)
		}
		if twice := model.Tokenizer.Append(nil, text+" "+text, 1<<20); !slices.Equal(twice, slices.Concat(all, all)) {
			t.Fatalf("once it is %v, and twice %v", all, twice)
		}
	})
}

func FuzzWordByWordEqualsWholeText(f *testing.F) {
	model := withBERTVocabulary()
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
