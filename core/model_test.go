package core_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

// convert converts the tiny encoder, with some files replaced or, if they are empty, removed.
func convert(changes ...string) (*core.Model, error) {
	files := testkit.TinyEncoder("F32")
	for change := range slices.Chunk(changes, 2) {
		if files[change[0]] = (&fstest.MapFile{Data: []byte(change[1])}); change[1] == "" {
			delete(files, change[0])
		}
	}
	return core.ConvertModel("tiny", files.ReadFile)
}

const pooled = `[{"type":"a.Transformer"},{"type":"a.Pooling","path":"p"}]`

func TestHalfPrecisionWeightsGiveTheSameModel(t *testing.T) {
	for _, kind := range []string{"F16", "BF16"} {
		if !bytes.Equal(testkit.Must(core.ConvertModel("tiny", testkit.TinyEncoder(kind).ReadFile)).Bytes(), testkit.Must(convert()).Bytes()) {
			t.Errorf("%s gave another model", kind)
		}
	}
}

func TestAModelsOwnSettingsAreFollowed(t *testing.T) {
	plain := testkit.Must(convert())
	for name, c := range map[string]struct {
		changes    []string
		text, like string
		same       bool
	}{
		"a prefix in the card":   {[]string{"README.md", `Use "query: " and "passage: ".`}, "cat", "query: cat", true},
		"a prompt in the config": {[]string{"config_sentence_transformers.json", `{"prompts":{"query":"cat "}}`}, "cat", "cat cat", true},
		"a length":               {[]string{"sentence_bert_config.json", `{"max_seq_length":4}`}, "cat cat query", "cat cat", true},
		"a default prompt":       {[]string{"config_sentence_transformers.json", `{"prompts":{"a":"cat "},"default_prompt_name":"a"}`}, "cat", "cat cat", true},
		"a tokenizer's length":   {[]string{"tokenizer_config.json", `{"model_max_length":4}`}, "cat cat query", "cat cat", true},
		"no length":              {[]string{"tokenizer_config.json", `{"model_max_length":1000000000000000019884624838656}`}, "cat query", "cat query", true},
		"a module's lower case":  {[]string{"tokenizer_config.json", `{"do_lower_case":false}`, "sentence_bert_config.json", `{"do_lower_case":true}`}, "Cat", "cat", true},
		"mean pooling":           {[]string{"modules.json", pooled, "p/config.json", `{"pooling_mode":"mean"}`}, "Cat", "cat", true},
		"cls pooling":            {[]string{"modules.json", pooled, "p/config.json", `{"pooling_mode_cls_token":true}`}, "cat", "cat", false},
		"letter case":            {[]string{"tokenizer_config.json", `{"do_lower_case":false}`}, "Cat", "Cat", false},
	} {
		if slices.Equal(testkit.Must(convert(c.changes...)).Embed(c.text), plain.Embed(c.like)) != c.same {
			t.Errorf("%s wasn't followed", name)
		}
	}
}

func TestUnsupportedModelsAreRefusedByNameAndReason(t *testing.T) {
	files := testkit.TinyEncoder("F32")
	config, weights := string(files["config.json"].Data), string(files["model.safetensors"].Data)
	for phrase, changes := range map[string][]string{
		"no config.json":       {"config.json", ""},
		`type "mpnet"`:         {"config.json", strings.Replace(config, "bert", "mpnet", 1)},
		"doesn't make embed":   {"config.json", `{"architectures":["BertForTokenClassification"],` + config[1:]},
		`"relu"`:               {"config.json", `{"hidden_act":"relu",` + config[1:]},
		"multiples of 32":      {"config.json", strings.Replace(config, `heads":1`, `heads":2`, 1)},
		"no tensor":            {"config.json", strings.Replace(config, `layers":1`, `layers":2`, 1)},
		"has the shape":        {"config.json", strings.Replace(config, "16", "64", 1)},
		"Unigram":              {"tokenizer.json", `{"model":{"type":"Unigram"}}`},
		"no WordPiece":         {"vocab.txt", ""},
		`"a.Dense"`:            {"modules.json", `[{"type":"a.Dense"}]`},
		`pools by "max"`:       {"modules.json", pooled, "p/config.json", `{"pooling_mode_max_tokens":true}`},
		"no model.safetensors": {"model.safetensors", ""},
		"ends before":          {"model.safetensors", weights[:len(weights)-9]},
		"Git LFS":              {"model.safetensors", "version https://example.com"},
	} {
		_, err := convert(changes...)
		testkit.WantError(t, err, nil, "tiny: ", phrase)
	}
}
