package convert

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/internal/testkit"
)

// tinyUnigram converts the tiny model, after replacing old with changed in its tokenizer.json.
func tinyUnigram(old, changed string) (*embed.Model, error) {
	files := testkit.TinyUnigramEncoder()
	tokenizer := files["tokenizer.json"]
	tokenizer.Data = []byte(strings.Replace(string(tokenizer.Data), old, changed, 1))
	data, err := Model("tiny", files.ReadFile)
	if err != nil {
		return nil, err
	}
	return embed.Open(data)
}

// build/reference/tokens.py writes the cases, given the tiny tokenizer as --file and --scrambled 0.
// `make bench` passes a real model in MODEL, and far more cases in TOKENS.
func TestUnigramMatchesTheReference(t *testing.T) {
	model := testkit.Must(tinyUnigram("", ""))
	if path := os.Getenv("MODEL"); path != "" && os.Getenv("TOKENS") != "" {
		model = testkit.Must(embed.Open(testkit.Must(os.ReadFile(path))))
	}
	file := testkit.Must(os.Open(cmp.Or(os.Getenv("TOKENS"), "testdata/unigram.jsonl")))
	defer file.Close()
	cases := 0
	for decoder := json.NewDecoder(file); decoder.More(); cases++ {
		var want struct {
			Text string
			IDs  []int32
		}
		if err := decoder.Decode(&want); err != nil {
			t.Fatal(err)
		}
		if got := model.Tokenizer.Append(nil, want.Text, 1<<20); !slices.Equal(got, want.IDs) {
			t.Errorf("%+.200q\n got %v\nwant %v", want.Text, got, want.IDs)
		}
	}
	if cases == 0 {
		t.Fatal("there are no cases")
	}
}

func TestUnigramKnowsWholeWordsOnly(t *testing.T) {
	model := testkit.Must(tinyUnigram("", ""))
	if !model.Multilingual() || !model.Knows("factura") || model.Knows("fund") {
		t.Error("factura is a word, and fund is only the end of one")
	}
}

func TestOtherUnigramsAreRefused(t *testing.T) {
	for phrase, change := range map[string][2]string{
		"doesn't have <unk>": {`"unk_id": 3`, `"unk_id": 0`},
		"128 bytes":          {"▁factura", strings.Repeat("a", 129)},
		"finite":             {"-1.0", "-1e99"},
		"falls back":         {`"unk_id"`, `"byte_fallback": true, "unk_id"`},
		"normaliser":         {`"precompiled_charsmap": "`, `"precompiled_charsmap": "////`},
		"split at spaces":    {"WhitespaceSplit", "Whitespace"},
		"start each word":    {`"add_prefix_space": true`, `"prepend_scheme": "first"`},
	} {
		_, err := tinyUnigram(change[0], change[1])
		testkit.WantError(t, err, nil, phrase)
	}
}

func FuzzUnigram(f *testing.F) {
	f.Add("cats de\u0301 東京 ▁▁ﬁ <mask><s ßß\x00\xff", uint8(4))
	model := testkit.Must(tinyUnigram("", ""))
	f.Fuzz(func(t *testing.T, text string, limit uint8) {
		all := model.Tokenizer.Append(nil, text, 1<<20)
		if cut := model.Tokenizer.Append(nil, text, int(limit)); !slices.Equal(cut, all[:min(int(limit), len(all))]) {
			t.Fatalf("got %v, which doesn't start %v", cut, all)
		}
		if twice := model.Tokenizer.Append(nil, text+"\n"+text, 1<<20); !slices.Equal(twice, slices.Concat(all, all)) {
			t.Fatalf("once it is %v, and twice %v", all, twice)
		}
		model.EmbedQuery(new(embed.Scratch), make([]float32, model.Dims), text) // which reads each id's row
	})
}

// A damaged normaliser is refused or gives some text, and is never read outside its bounds.
func FuzzCharMap(f *testing.F) {
	sound := gjson.GetBytes(testkit.TinyUnigramEncoder()["tokenizer.json"].Data, "normalizer.precompiled_charsmap").Str
	whole := testkit.Must(base64.StdEncoding.DecodeString(sound))
	f.Add(whole[:len(whole)-20], "de\u0301 ﬁ \u200b \x07")
	f.Add([]byte("\x04\x00\x00\x00\xff\xff\xff\xff"), "cat")
	f.Fuzz(func(t *testing.T, charMap []byte, text string) {
		model, err := tinyUnigram(sound, base64.StdEncoding.EncodeToString(charMap))
		if (err == nil) != embed.IsCharMap(charMap) {
			t.Fatalf("got %v", err)
		}
		if err == nil {
			model.EmbedQuery(new(embed.Scratch), make([]float32, model.Dims), text)
		}
	})
}
