package parser

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/mention"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/text"
)

const (
	maxValueWords   = 12
	maxColumnValues = 100_000
	// The values of a column with at most this many are also matched by meaning.
	maxComparedValues = 64
)

// value is one string of a column.
type value struct {
	column *column
	text   string
	words  []word
}

// valueIndex finds values by how a question may spell them.
type valueIndex struct {
	whole    map[string][]*value // by their stems, joined
	byStem   map[string][]*value
	initials map[string][]*value
	stems    map[string]word // saves stemming a word twice
}

func (t *Table) addValues(c *column) {
	x := &t.values
	if x.whole == nil {
		*x = valueIndex{map[string][]*value{}, map[string][]*value{}, map[string][]*value{}, map[string]word{}}
	}
	texts := t.distinctTexts(c)
	c.distinct = len(texts)
	for _, s := range texts[:min(len(texts), maxColumnValues)] {
		v := &value{column: c, text: s, words: x.wordsOf(s)}
		if len(v.words) == 0 {
			continue
		}
		c.values = append(c.values, v)
		if c.distinct <= maxComparedValues {
			c.meanings = append(c.meanings, t.Embed(s))
		}
		joined, initials := "", ""
		for i, w := range v.words {
			joined, initials = joined+w.stem, initials+w.text[:1]
			if !slices.Contains(v.words[:i], w) {
				x.byStem[w.stem] = append(x.byStem[w.stem], v)
			}
		}
		x.whole[joined] = append(x.whole[joined], v)
		if len(v.words) > 1 && c.class != label {
			x.initials[initials] = append(x.initials[initials], v)
		}
	}
}

func (t *Table) distinctTexts(c *column) (texts []string) {
	seen := text.Set{}
	add := func(s string) {
		if folded := text.Key(s); s != "" && !seen[folded] {
			seen[folded], texts = true, append(texts, s)
		}
	}
	for code := range c.Values.Len() {
		add(c.Values.At(code))
	}
	for at := 0; at < len(t.All.Records) && c.Type == field.Text; at++ {
		add(t.Text(c.Column, t.All.Records[at]))
	}
	return texts
}

func (x *valueIndex) wordsOf(s string) (words []word) {
	for _, token := range mention.Tokenize(text.Fold(strings.ReplaceAll(s, "&", " and "))) {
		if !token.IsWord() || len(words) == maxValueWords {
			continue
		}
		w, known := x.stems[token.Text]
		if !known {
			w = wordOf(token.Text)
			x.stems[token.Text] = w
		}
		words = append(words, w)
	}
	return words
}

// hasInOrder reports whether a value has some stems in a row.
func (v *value) hasInOrder(stems []string) bool {
	for at := 0; at+len(stems) <= len(v.words); at++ {
		if slices.EqualFunc(v.words[at:at+len(stems)], stems, func(w word, stem string) bool { return w.stem == stem }) {
			return true
		}
	}
	return false
}
