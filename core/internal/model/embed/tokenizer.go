package embed

import (
	"strings"

	"github.com/toolsift/toolsift/core/internal/section"
)

// Vocabulary is what a model file holds of its tokenizer.
type Vocabulary struct {
	Tokens []string
	// A Unigram tokenizer also has the log probability of each token, and SentencePiece's precompiled normaliser.
	Scores  []float32
	CharMap []byte
}

func (v *Vocabulary) put(w *section.Writer) {
	w.PutStrings("VOCB", len(v.Tokens), func(i int) string { return v.Tokens[i] })
	if v.Scores != nil {
		section.Put(w, "UNIG", v.Scores)
		section.Put(w, "CMAP", v.CharMap)
	}
}

// Tokenizer is BERT's WordPiece or SentencePiece's Unigram, as Hugging Face's tokenizers library runs them.
type Tokenizer struct {
	vocabulary    section.Lookup
	casing        Casing
	unigram       *unigram // nil for WordPiece
	specials      []string // they start with the same byte, and the first three are unk, cls and sep
	unk, cls, sep int32
}

func getTokenizer(f *section.File, casing Casing) Tokenizer {
	t := Tokenizer{vocabulary: f.GetLookup("VOCB", section.AnyLength), casing: casing, specials: wordPieceSpecials}
	if _, isUnigram := f.Find("UNIG"); isUnigram {
		t.unigram, t.specials = getUnigram(f, &t.vocabulary.Strings), unigramSpecials
	}
	t.unk, t.cls, t.sep = t.id(t.specials[0]), t.id(t.specials[1]), t.id(t.specials[2])
	f.Check(min(t.unk, t.cls, t.sep) >= 0, "VOCB")
	return t
}

func (t *Tokenizer) id(token string) int32 { return int32(t.vocabulary.Find(token)) }

// hasWord reports whether a word in lower case is one token.
func (t *Tokenizer) hasWord(word string) bool {
	if t.unigram != nil {
		return t.id(wordMark+word) >= 0
	}
	return t.id(word) >= 0
}

// Append adds the ids of the tokens of s to ids, until there are limit of them.
func (t *Tokenizer) Append(ids []int32, s string, limit int) []int32 {
	for s != "" && len(ids) < limit {
		plain, special := t.cutSpecial(s)
		if t.unigram != nil {
			ids = t.appendUnigrams(ids, plain, limit)
		} else {
			ids = t.appendWordPieces(ids, plain, limit)
		}
		if special != "" {
			ids = append(ids, t.id(special))
		}
		s = s[len(plain)+len(special):]
	}
	return ids[:min(len(ids), limit)]
}

func (t *Tokenizer) cutSpecial(s string) (before, special string) {
	opening := t.specials[0][0]
	for i := range len(s) {
		if s[i] != opening {
			continue
		}
		for _, token := range t.specials {
			if strings.HasPrefix(s[i:], token) && t.id(token) >= 0 {
				return s[:i], token
			}
		}
	}
	return s, ""
}
