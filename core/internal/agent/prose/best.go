package prose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/mention"
	"github.com/toolsift/toolsift/core/internal/text"
)

// Of a long document, only the sentences with most of the question's words are weighed.
const maxCandidates = 16

// Sentence is a whole sentence of a document.
type Sentence struct {
	Record int32
	Text   string
}

type candidate struct {
	Sentence
	in    *document
	place int
	keys  text.Set
	share float64 // of the question, in the sentence or its document's title
}

func (l *LookUp) candidates() (all []candidate) {
	for _, d := range l.documents {
		var own []candidate
		for _, s := range sentences(d.body) {
			c := candidate{Sentence: Sentence{d.record, strings.TrimSpace(s)}, in: d, place: len(own), keys: keysOf(s)}
			c.share = l.share(func(t term) bool { return c.keys[t.key] || d.inTitle[t.key] })
			if len(c.keys) > 0 {
				own = append(own, c)
			}
		}
		slices.SortStableFunc(own, func(a, b candidate) int { return cmp.Compare(b.share, a.share) })
		all = append(all, own[:min(len(own), maxCandidates)]...)
	}
	return all
}

// Best returns the sentence that best answers the question, or nil if the documents have none.
func (l *LookUp) Best() *Sentence {
	all, inputs := l.SentenceInputs()
	if all == nil {
		return nil
	}
	best := 0
	for i := range all {
		if dot(sentenceWeights, inputs[i]) > dot(sentenceWeights, inputs[best]) {
			best = i
		}
	}
	return &all[best]
}

// SentenceInputs returns the sentences that may answer, and a description of each.
func (l *LookUp) SentenceInputs() (all []Sentence, inputs [][]float64) {
	var plain []string
	for _, t := range l.terms {
		if !t.isName {
			plain = append(plain, t.word)
		}
	}
	meaning := l.finder.Embed(strings.Join(plain, " "))
	wantsNumber := l.says("when", "year", "date", "how many", "how much", "how long", "how old")
	asked := keysOf(l.question)
	for _, c := range l.candidates() {
		var newNames, newNumbers float64
		for _, t := range mention.Tokenize(text.Fold(c.Text)) {
			newNames += indicator(t.Capital && !asked[keyOf(t.Text)])
			newNumbers += indicator(t.IsNumber() && !asked[keyOf(t.Text)])
		}
		isElsewhere := func(t term) bool {
			return slices.ContainsFunc(l.documents, func(d *document) bool { return d != c.in && d.keys[t.key] })
		}
		all = append(all, c.Sentence)
		inputs = append(inputs, []float64{
			l.share(func(t term) bool { return c.keys[t.key] && !t.isName }),
			l.share(func(t term) bool { return c.keys[t.key] && t.isName && !c.in.inTitle[t.key] }),
			l.share(func(t term) bool { return c.keys[t.key] && !t.isName && !isElsewhere(t) }),
			l.focusIn(c.keys),
			float64(l.finder.Alike(meaning, l.finder.Embed(c.Text))),
			indicator(c.in.named != nil), indicator(c.in == l.documents[0]), indicator(c.place == 0),
			indicator(wantsNumber && newNumbers > 0), indicator(!wantsNumber) * min(newNames, 4) / 4,
		})
	}
	return all, inputs
}

// focusIn tells whether a sentence has the question's first and last plain words, which tend to say what is wanted.
func (l *LookUp) focusIn(keys text.Set) float64 {
	plain := slices.DeleteFunc(slices.Clone(l.terms), func(t term) bool { return t.isName || t.word == "many" || t.word == "much" })
	if len(plain) == 0 {
		return 0
	}
	return (indicator(keys[plain[0].key]) + indicator(keys[plain[len(plain)-1].key])) / 2
}
