package question

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/text"
	"github.com/toolsift/toolsift/core/internal/vector"
)

const commonestWords = 6

// Lexicon is the words of one corpus: its fields' names, their values, and its titles. It is safe
// for concurrent use.
type Lexicon struct {
	*toolbox.Corpus
	columns  []*column
	subjects text.Set // the stems of what the documents are called
	labels   text.Set // and those of the sources' labels
	values   valueIndex
	titles   titleIndex
	// What the corpus is about: its mean vector, and those of its commonest words.
	centre []float32
	kinds  [][]float32

	mutex   sync.Mutex
	scratch embed.Scratch
}

// column is a field, and what its name and its values say of it.
type column struct {
	*field.Column
	words      []Token
	attributes text.Set
	unit       unit
	multiplier float64 // for a field that counts in thousands or millions
	min, max   float64
	temporal   bool
	identifies bool     // its values are names for things, even if they are numbers
	isKey      bool     // and those things are the documents
	hints      text.Set // the words that its name has only to say how it measures
	lengthOf   *column  // the list whose items it counts
	vector     []float32
	counts     []int32 // how many documents have each value
	meanings   func() [][]float32
}

func (c *column) isQuantity() bool { return c.Type == field.Number && !c.temporal && !c.identifies }
func (c *column) isMeasure() bool  { return c.isQuantity() || c.temporal }
func (c *column) hasGroups() bool  { return (c.hasValues() || c.identifies) && !c.isKey }
func (c *column) isOfIDs() bool {
	return c.Type == field.Keyword && c.Present > 20 && 10*c.Values.Len() > 9*c.Present
}
func (c *column) hasValues() bool { return c.Type == field.Keyword || c.Type == field.List }

var (
	emptyNameWords = text.SetOf("is has have at on of in the num n no count total number avg average per")
	spending       = text.SetOf("spend spends spent spending pay pays paid")
	measureWords   = map[string]string{"num": "count", "n": "count", "count": "count", "number": "count", "avg": "average", "average": "average", "mean": "average"}
	multipliers    = map[string]float64{"hundred": 100, "k": 1e3, "thousand": 1e3, "thousands": 1e3, "grand": 1e3, "mn": 1e6, "mil": 1e6, "million": 1e6, "millions": 1e6, "bn": 1e9, "b": 1e9, "billion": 1e9, "billions": 1e9, "dozen": 12}
)

// NewLexicon reads a corpus.
func NewLexicon(corpus *toolbox.Corpus) *Lexicon {
	l := &Lexicon{Corpus: corpus, subjects: text.Set{}, labels: text.Set{}}
	for _, source := range corpus.Index.Sources {
		for _, word := range text.Words(source.Label) {
			l.labels[text.Stem(word)] = true
		}
	}
	for _, stored := range corpus.Columns[1:] {
		c := l.newColumn(stored, stored.Name)
		if l.columns = append(l.columns, c); c.Type == field.List {
			lengths, _ := corpus.Column(c.Name + toolbox.LengthSuffix)
			l.columns = append(l.columns, l.newColumn(lengths, c.Name))
			l.columns[len(l.columns)-1].lengthOf = c
		}
		if c.hasValues() {
			l.addValues(c)
		}
	}
	l.addTitles()
	if corpus.Model != nil {
		l.centre = slices.Clone(corpus.Index.Centroid)
		vector.Normalize(l.centre)
		for _, word := range l.commonest() {
			l.kinds = append(l.kinds, l.Embed(word))
		}
	}
	return l
}

func (l *Lexicon) newColumn(stored *field.Column, name string) *column {
	c := &column{Column: stored, attributes: text.Set{}, hints: text.Set{}, multiplier: 1, min: math.Inf(1), max: math.Inf(-1), vector: l.Embed(text.Spell(name))}
	whole := true
	for _, x := range c.Numbers {
		if !math.IsNaN(x) {
			c.min, c.max, whole = min(c.min, x), max(c.max, x), whole && x == math.Trunc(x)
		}
	}
	words := wordsOf(strings.Join(text.Words(name), " "))
	for i, w := range words {
		if w.Text == "in" && i > 0 && i == len(words)-1 {
			c.unit = units["inch"]
		}
		if emptyNameWords[w.Text] && (w.Text != "total" || len(words) == 1 || i > 0) && len(words) > 1 {
			c.hints[measureWords[w.Text]] = true
			continue
		}
		c.words = append(c.words, w)
		for attribute, stems := range attributes {
			c.attributes[attribute] = c.attributes[attribute] || stems[w.stem]
		}
		if u, isUnit := units[w.Text]; isUnit && (w.Text != "min" || i > 0) && w.Text != "year" {
			c.unit = u
		} else if scale, isMoney := strings.CutSuffix(strings.Replace(strings.Replace(w.Text, "eur", "usd", 1), "gbp", "usd", 1), "usd"); isMoney && len(scale) == 1 {
			c.multiplier = max(multipliers[scale], multipliers[scale+"n"], 1)
		} else if multipliers[w.Text] > 0 {
			c.multiplier = multipliers[w.Text]
		}
	}
	if c.unit.attribute != "" && !c.attributes["height"] && !c.attributes["width"] && !c.attributes["depth"] {
		c.attributes[c.unit.attribute] = true
	}
	if c.attributes["duration"] {
		delete(c.attributes, "popularity")
	} else if c.hints["count"] && c.attributes["rating"] {
		c.attributes = text.Set{"popularity": true}
	}
	c.attributes["money"] = c.attributes["money"] || len(words) == 1 && (words[0].Text == "total" || words[0].Text == "subtotal")
	c.attributes["change"] = c.attributes["change"] || words != nil && (words[0].Text == "last" || words[0].Text == "latest")
	namedYear := slices.ContainsFunc(c.words, func(w Token) bool { return w.Text == "year" || w.Text == "yr" })
	dated := c.attributes["origin"] || c.attributes["birth"] || c.attributes["death"]
	l.findKey(c, words, whole)
	c.temporal = c.Type == field.Date || c.Type == field.Number && !c.identifies && whole && c.max <= 2200 && (namedYear || dated && c.max > 1000 || c.min >= 1800 && c.unit.attribute == "")
	return c
}

// commonest returns the words that most documents have, such as the name of their kind.
func (l *Lexicon) commonest() (words []string) {
	idf := l.Index.Keywords.IDF
	var best []int32
	for term := range int32(len(idf)) {
		at := len(best)
		for at > 0 && idf[best[at-1]] > idf[term] {
			at--
		}
		if at < commonestWords {
			best = slices.Insert(best, at, term)
			best = best[:min(len(best), commonestWords)]
		}
	}
	for _, term := range best {
		words = append(words, l.Index.Keywords.Spelling(term))
	}
	return words
}

// Embed returns a unit vector, or nil with no model.
func (l *Lexicon) Embed(s string) []float32 {
	if l.Model == nil {
		return nil
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	v := make([]float32, l.Model.Dims)
	l.Model.EmbedPhrase(&l.scratch, v, s)
	vector.Normalize(v)
	return v
}

// Alike is a cosine, rescaled so that unrelated words have about 0.
func (l *Lexicon) Alike(a, b []float32) float32 {
	if a == nil || b == nil {
		return 0
	}
	return (float32(vector.Dot(a, b)) - l.Model.Floor) / (1 - l.Model.Floor)
}

// Weight is how rare a word is, and so how much it tells.
func (l *Lexicon) Weight(word string) float32 {
	if text.IsStop(word) {
		return 0.3
	}
	if term := l.Index.Keywords.Term(word); term >= 0 {
		return l.Index.Keywords.IDF[term]
	}
	return l.Index.Keywords.Rarest()
}

// How firmly a word names a field.
const (
	byName      = 1
	byShortForm = 0.8
	bySynonym   = 0.6
	byMeaning   = 0.4
	// Words this alike are near synonyms.
	closeMeaning = 0.55
)

func (l *Lexicon) naming(c *column, t *Token, meaning []float32) (strength float32) {
	if t.kind != word || isFunction(t.Text) && t.Text != "out" || t.quote > 0 {
		return 0
	}
	for _, w := range c.words {
		short, long := min(w.stem, t.stem), max(w.stem, t.stem)
		startsAlike := len(short) >= 3 && strings.HasPrefix(long, short) && (short == w.stem || len(short) > 3) && (len(short) > 4 || !fillers[t.Text])
		isShortened := abbreviates(w.Text, strings.TrimSuffix(t.Text, "s")) && (l.Model == nil || !l.Model.Knows(w.Text))
		if short == long {
			return byName
		} else if startsAlike || isShortened || len(short) > 4 && text.WithinEdits(w.Text, t.Text, 1) {
			strength = byShortForm
		}
	}
	for attribute, has := range c.attributes {
		if has && (!looseAttributes[attribute] || t.Text == attribute) && attributes[attribute][t.stem] && (c.temporal || attribute != "origin") {
			strength = max(strength, bySynonym)
		}
	}
	if spending[t.Text] && c.isQuantity() && (c.attributes["money"] || c.attributes["price"]) {
		strength = max(strength, bySynonym)
	}
	if u, isUnit := units[t.Text]; isUnit && u == c.unit {
		strength = max(strength, byShortForm)
	} else if isUnit && u.attribute == c.unit.attribute || c.temporal && (t.stem == "date" || t.stem == "year") {
		strength = max(strength, byMeaning)
	}
	if c.lengthOf != nil && strength < bySynonym {
		return 0
	} else if strength == 0 && l.Alike(meaning, c.vector) > closeMeaning {
		return byMeaning
	}
	return strength
}

// abbreviates finds "rwy" in runway: its letters in order, with the same ends and no vowel between.
func abbreviates(short, word string) bool {
	if len(short) < 3 || len(word) <= len(short) || short[0] != word[0] || short[len(short)-1] != word[len(word)-1] || strings.ContainsAny(short[1:], "aeiou") {
		return false
	}
	for i := 0; i < len(word) && short != ""; i++ {
		short = strings.TrimPrefix(short, word[i:i+1])
	}
	return short == ""
}

// fit returns how well a scale suits a field, from 0 to 1, and whether more of it is a larger value.
func (s scale) fit(c *column) (strength float32, rising bool) {
	if len(s) == 0 {
		return 0, false
	}
	for i, measure := range s {
		name := strings.TrimPrefix(measure, "-")
		switch {
		case name == "any":
			if c.isQuantity() {
				return 0.1, name == measure
			}
		case name == "time" && c.temporal, c.attributes[name] && c.Type.Numeric() && c.temporal == (name == "change" || name == "birth"):
			return max(0.4, 1-num.Mul(0.2, float32(i))), name == measure
		}
	}
	return 0, !strings.HasPrefix(s[0], "-")
}

// hasFields reports whether the documents have anything but text.
func (l *Lexicon) hasFields() bool {
	return slices.ContainsFunc(l.columns, func(c *column) bool { return c.Type != field.Text })
}

// measures reports whether a field whose name gives no unit could be in this one.
func (c *column) measures(u unit) bool {
	kin := map[string]string{"length": "height width depth", "duration": "age", "size": "memory storage"}[u.attribute]
	return slices.ContainsFunc(strings.Fields(u.attribute+" "+kin), func(attribute string) bool { return c.attributes[attribute] })
}
