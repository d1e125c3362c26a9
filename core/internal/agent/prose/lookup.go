// Package prose answers from the text of the documents that a look-up found. It judges whether they hold an
// answer, picks the sentence that best gives it, and has an extractive reader, if there is one, read it out.
package prose

import (
	"slices"
	"sort"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/mention"
	"github.com/toolsift/toolsift/core/internal/text"
)

// Words match by the start of their stems, so that "director" finds "directed".
const keyBytes = 6

// LookUp is a question, and the documents that were cited for it.
type LookUp struct {
	finder    *mention.Finder
	asked     string
	question  string // folded
	tokens    []mention.Token
	terms     []term
	documents []*document
}

// term is a word of the question that carries meaning.
type term struct {
	word, key string
	weight    float64
	inName    bool // it is in a title that the question names
	isName    bool // it is that, has a capital, or is a number
}

type document struct {
	record        int32
	title, body   string
	key           string // both, folded and in lower case
	keys, inTitle text.Set
	sentences     []candidate
	named         *mention.Naming // where the question names it, or nil
	next          *document       // the next hop from a named one, or nil
}

// New reads a question and its cited documents.
func New(finder *mention.Finder, question string, cited []int32) *LookUp {
	l := &LookUp{finder: finder, asked: question, question: text.Fold(question)}
	l.tokens = mention.Tokenize(l.question)
	for _, record := range cited {
		d := &document{record: record, title: finder.Index.Names.At(int(record)), body: finder.Body(record)}
		d.key = text.Key(d.title + "\n" + d.body)
		d.keys, d.inTitle = keysOf(d.key), keysOf(d.title)
		l.documents = append(l.documents, d)
	}
	l.findNamed()
	for i, t := range l.tokens {
		key := keyOf(t.Text)
		if t.IsWord() && !text.IsStop(t.Text) && !slices.ContainsFunc(l.terms, func(t term) bool { return t.key == key }) {
			inName := l.namedAt(i) != nil
			l.terms = append(l.terms, term{t.Text, key, float64(finder.Weight(t.Text)), inName, inName || t.Capital || t.IsNumber()})
		}
	}
	for _, d := range l.documents {
		d.sentences, d.next = l.sentencesOf(d), l.nextHop(d)
	}
	return l
}

// findNamed gives each name in the question to the cited document whose title fits it best.
func (l *LookUp) findNamed() {
	namings := l.finder.Namings(l.tokens)
	sort.SliceStable(namings, func(i, j int) bool { return namings[i].Weight*namings[i].Share > namings[j].Weight*namings[j].Share })
	for _, n := range namings {
		at := slices.IndexFunc(l.documents, func(d *document) bool { return d.record == n.Record })
		if at >= 0 && l.namedAt(n.From) == nil && l.namedAt(n.To-1) == nil {
			l.documents[at].named = &n
		}
	}
}

// namedAt returns the document that a token of the question names, or nil.
func (l *LookUp) namedAt(token int) *document {
	for _, d := range l.documents {
		if d.named != nil && d.named.From <= token && token < d.named.To {
			return d
		}
	}
	return nil
}

func keyOf(word string) string { return text.Clip(text.Stem(word), keyBytes) }

func keysOf(s string) text.Set {
	keys := text.Set{}
	for _, t := range mention.Tokenize(text.Fold(s)) {
		if t.IsWord() {
			keys[keyOf(t.Text)] = true
		}
	}
	return keys
}

// share returns the part of the question's weight that is in the terms that pass a test.
func (l *LookUp) share(passes func(term) bool) float64 {
	part, whole := 0.0, 1e-9
	for _, t := range l.terms {
		whole += t.weight
		if passes(t) {
			part += t.weight
		}
	}
	return part / whole
}

// says reports whether the question has one of some words or phrases, outside the titles that it names.
func (l *LookUp) says(phrases ...string) bool {
	words := " "
	for i, t := range l.tokens {
		if l.namedAt(i) == nil {
			words += t.Text + " "
		}
	}
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(words, " "+phrase+" ") })
}

func indicator(is bool) float64 {
	if is {
		return 1
	}
	return 0
}
