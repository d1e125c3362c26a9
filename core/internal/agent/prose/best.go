package prose

import (
	"cmp"
	"slices"
	"sort"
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

// sentencesOf returns a document's first sentence, and then those with most of the question.
func (l *LookUp) sentencesOf(d *document) (all []candidate) {
	for _, s := range sentences(d.body) {
		c := candidate{Sentence: Sentence{d.record, strings.TrimSpace(s)}, in: d, place: len(all), keys: keysOf(s)}
		c.share = l.share(func(t term) bool { return c.keys[t.key] || d.inTitle[t.key] })
		if len(c.keys) > 0 {
			all = append(all, c)
		}
	}
	rest := all[min(1, len(all)):]
	sort.SliceStable(rest, func(i, j int) bool { return rest[i].share > rest[j].share })
	return all[:min(len(all), maxCandidates)]
}

func (l *LookUp) candidates() (all []candidate) {
	for _, d := range l.documents {
		all = append(all, d.sentences...)
	}
	return all
}

// Best returns the sentence that best answers the question, or nil if the documents have none.
func (l *LookUp) Best() *Sentence {
	all, inputs := l.SentenceInputs()
	if all == nil {
		return nil
	}
	return &all[bestOf(sentenceWeights, inputs)]
}

func bestOf(weights []float64, inputs [][]float64) (best int) {
	for i := range inputs {
		if dot(weights, inputs[i]) > dot(weights, inputs[best]) {
			best = i
		}
	}
	return best
}

func (l *LookUp) wantsPlace() bool { return l.says("where", "place", "city", "town") }

func (l *LookUp) wantsNumber() bool {
	return l.says("when", "year", "date", "how many", "how much", "how long", "how old")
}

// SentenceInputs returns the sentences that may answer, and a description of each.
func (l *LookUp) SentenceInputs() (all []Sentence, inputs [][]float64) {
	meaning := l.meaningOf(func(term) bool { return true })
	// What the documents that lead on don't say is left for the next hop to say.
	rest := l.meaningOf(func(t term) bool {
		return !slices.ContainsFunc(l.documents, func(d *document) bool { return d.next != nil && d.keys[t.key] })
	})
	wantsNumber, wantsPlace := l.wantsNumber(), l.wantsPlace()
	asked := keysOf(l.question)
	for _, c := range l.candidates() {
		var newNames, newNumbers, places float64
		previous := ""
		for _, t := range mention.Tokenize(text.Fold(c.Text)) {
			places, previous = places+indicator(t.Capital && (previous == "in" || previous == "at")), t.Text
			newNames += indicator(t.Capital && !asked[keyOf(t.Text)])
			newNumbers += indicator(t.IsNumber() && !asked[keyOf(t.Text)])
		}
		isElsewhere := func(t term) bool {
			return slices.ContainsFunc(l.documents, func(d *document) bool { return d != c.in && d.keys[t.key] })
		}
		isHop := indicator(slices.ContainsFunc(l.documents, func(d *document) bool { return d.next == c.in }))
		vector := l.finder.Embed(c.Text)
		all = append(all, c.Sentence)
		inputs = append(inputs, []float64{
			l.share(func(t term) bool { return c.keys[t.key] && !t.isName }),
			l.share(func(t term) bool { return c.keys[t.key] && t.isName && !c.in.inTitle[t.key] }),
			l.share(func(t term) bool { return c.keys[t.key] && !t.isName && !isElsewhere(t) }),
			l.focusIn(c.keys),
			float64(l.finder.Alike(meaning, vector)), float64(l.finder.Alike(rest, vector)),
			indicator(c.in.named != nil), indicator(c.in == l.documents[0]), indicator(c.place == 0),
			indicator(wantsNumber && newNumbers > 0), indicator(!wantsNumber) * min(newNames, 4) / 4,
			indicator(c.in.next != nil), isHop, isHop * l.focusIn(c.keys), indicator(wantsPlace) * min(places, 1), indicator(wantsPlace && c.place == 0),
		})
	}
	return all, inputs
}

// meaningOf embeds the question's plain words that pass a test.
func (l *LookUp) meaningOf(passes func(term) bool) []float32 {
	var words []string
	for _, t := range l.terms {
		if !t.isName && passes(t) {
			words = append(words, t.word)
		}
	}
	return l.finder.Embed(strings.Join(words, " "))
}

// focusIn tells whether a sentence has the question's first and last plain words, which tend to say what is wanted.
func (l *LookUp) focusIn(keys text.Set) float64 {
	first, last := "", ""
	for _, t := range l.terms {
		if !t.isName && t.word != "many" && t.word != "much" {
			first, last = cmp.Or(first, t.key), t.key
		}
	}
	return (indicator(keys[first]) + indicator(keys[last])) / 2
}
