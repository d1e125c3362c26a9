package convert

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/num"
)

const maxVocabulary = 1 << 20

func (c *converter) readTokenizer(meta *embed.Meta) *embed.Vocabulary {
	tokenizer, settings, module := c.json("tokenizer.json"), c.json("tokenizer_config.json"), c.json("sentence_bert_config.json")
	// Newer versions of sentence-transformers save the length with the tokenizer, where 1e30 stands for none.
	if limit := cmp.Or(module.Get("max_seq_length").Num, settings.Get("model_max_length").Num); limit >= 1 {
		meta.Encoder.MaxTokens = int(min(float64(meta.Encoder.MaxTokens), limit))
	}
	// The module's own lower case comes before the tokenizer, and leaves accents on.
	meta.Casing.Lowercase = module.Get("do_lower_case").Bool()
	if tokenizer.Get("model.type").Str == "Unigram" {
		return c.readUnigram(tokenizer)
	}
	return &embed.Vocabulary{Tokens: c.readWordPiece(meta, tokenizer, settings)}
}

func (c *converter) readWordPiece(meta *embed.Meta, tokenizer, settings gjson.Result) (vocabulary []string) {
	model := tokenizer.Get("model")
	if !tokenizer.Exists() {
		listed := strings.ReplaceAll(string(c.file("vocab.txt")), "\r\n", "\n")
		vocabulary = strings.Split(strings.TrimSuffix(listed, "\n"), "\n")
	} else if model.Get("continuing_subword_prefix").Str != "##" || tokenizer.Get("normalizer.type").Str != "BertNormalizer" {
		c.refuse("its tokenizer is %s, not BERT's WordPiece or SentencePiece's Unigram", cmp.Or(model.Get("type").Str, "of another kind"))
		return nil
	}
	for token, id := range model.Get("vocab").ForEach {
		if at := int(id.Int()); at >= 0 && at < maxVocabulary {
			vocabulary = append(vocabulary, make([]string, max(0, at+1-len(vocabulary)))...)
			vocabulary[at] = token.Str
		}
	}
	for _, token := range []string{"[UNK]", "[CLS]", "[SEP]"} {
		if !slices.Contains(vocabulary, token) {
			c.refuse("it has no WordPiece vocabulary with %s, in tokenizer.json or vocab.txt", token)
		}
	}
	// As in transformers, tokenizer_config.json overrides tokenizer.json.
	flag := func(setting, normalizer string, otherwise bool) bool {
		for _, value := range []gjson.Result{settings.Get(setting), tokenizer.Get("normalizer." + normalizer)} {
			if value.IsBool() {
				return value.Bool()
			}
		}
		return otherwise
	}
	lowercase := flag("do_lower_case", "lowercase", true)
	meta.Casing.StripAccents = flag("strip_accents", "strip_accents", lowercase)
	meta.Casing.Lowercase = meta.Casing.Lowercase || lowercase
	if !flag("tokenize_chinese_chars", "handle_chinese_chars", true) {
		c.refuse("its tokenizer doesn't split Chinese characters, as BERT's does")
	}
	return vocabulary
}

// readUnigram takes XLM-RoBERTa's tokenizer, which multilingual BERT encoders borrow.
func (c *converter) readUnigram(tokenizer gjson.Result) *embed.Vocabulary {
	v := &embed.Vocabulary{}
	model, longest := tokenizer.Get("model"), 0
	for _, entry := range model.Get("vocab").ForEach {
		piece := entry.Get("0").Str
		v.Tokens, v.Scores = append(v.Tokens, piece), append(v.Scores, float32(entry.Get("1").Num))
		longest = max(longest, len(piece))
	}
	charMap, err := base64.StdEncoding.DecodeString(tokenizer.Get("normalizer.precompiled_charsmap").Str)
	v.CharMap = charMap
	unknown := slices.Index(v.Tokens, "<unk>")
	switch {
	case unknown < 0 || model.Get("unk_id").Int() != int64(unknown) || !slices.Contains(v.Tokens, "<s>") || !slices.Contains(v.Tokens, "</s>"):
		c.refuse("its Unigram vocabulary doesn't have <unk>, <s> and </s>")
	case len(v.Tokens) > maxVocabulary || longest > embed.MaxPieceBytes || !num.Finite(v.Scores):
		c.refuse("its Unigram vocabulary must have at most %d pieces, of up to %d bytes and with finite scores", maxVocabulary, embed.MaxPieceBytes)
	case model.Get("byte_fallback").Bool():
		c.refuse("its Unigram tokenizer falls back to bytes")
	case err != nil || !embed.IsCharMap(charMap):
		c.refuse("its Unigram tokenizer's normaliser isn't SentencePiece's precompiled one alone")
	case !marksWords(tokenizer.Get("pre_tokenizer.pretokenizers").Array()):
		c.refuse("its Unigram tokenizer doesn't split at spaces and then start each word with ▁")
	}
	return v
}

func marksWords(steps []gjson.Result) bool {
	if len(steps) != 2 || steps[0].Get("type").Str != "WhitespaceSplit" || steps[1].Get("type").Str != "Metaspace" {
		return false
	}
	marker := steps[1]
	always := marker.Get("add_prefix_space").Type != gjson.False && cmp.Or(marker.Get("prepend_scheme").Str, "always") == "always"
	return always && marker.Get("replacement").Str == "▁" && marker.Get("split").Type != gjson.False
}
