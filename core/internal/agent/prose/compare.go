package prose

import (
	"slices"
	"strconv"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/mention"
	"github.com/toolsift/toolsift/core/internal/text"
)

var (
	// A question that starts with one of these wants yes or no, unless it offers a choice.
	auxiliaries = text.SetOf("is are was were do does did has have had can could will would")
	earlier     = text.SetOf("first earlier earliest sooner older oldest elder")
	later       = text.SetOf("later last latest recently recent younger youngest newer newest")
	ofAge       = text.SetOf("older oldest elder younger youngest")
)

// compares reports whether a word says how to compare documents, which needn't have it themselves.
func (t term) compares() bool {
	return !t.isName && (earlier[t.word] || later[t.word] || t.word == "same" || t.word == "both")
}

// Compare answers a question about two named documents by reading each. It reports false for a
// question that a span can answer.
func (r *Reading) Compare() (_ Answer, isComparison bool) {
	pair := slices.DeleteFunc(slices.Clone(r.documents), func(d *document) bool { return d.named == nil })
	order := slices.IndexFunc(r.terms, func(t term) bool { return !t.isName && (earlier[t.word] || later[t.word]) })
	isChoice := r.says("or")
	switch {
	case len(pair) == 2 && isChoice && order >= 0:
		return r.compareDates(pair, order), true
	case isChoice || !auxiliaries[r.textAt(0)]:
		return Answer{}, false
	case len(pair) != 2:
		return Answer{}, true
	case r.says("same"):
		return r.compareFacts(pair), true
	}
	return r.checkBoth(pair), true
}

// subjectsOf returns the documents that a comparison is about: the pair, or the next hop of each.
// It returns nil if the hops don't lead to two documents.
func subjectsOf(pair []*document) []*document {
	a, b := pair[0].next, pair[1].next
	switch {
	case a == nil && b == nil:
		return pair
	case a == nil || b == nil || a == b:
		return nil
	}
	return []*document{a, b}
}

// compareDates reads when something happened to each of two subjects. The event is the word before the one of order.
func (r *Reading) compareDates(pair []*document, order int) Answer {
	word, event := r.terms[order].word, "born"
	if !ofAge[word] {
		event = ""
		for _, t := range r.terms[:order] {
			if !t.isName && t.word != "more" && t.word != "most" {
				event = t.word
			}
		}
	}
	var years [2]int
	for i, d := range subjectsOf(pair) {
		for _, s := range r.pass("When was "+strings.TrimSpace(d.name()+" "+event)+"?", d) {
			if years[i] == 0 {
				years[i] = yearIn(s.text)
			}
		}
	}
	if years[0] == 0 || years[1] == 0 || years[0] == years[1] {
		return Answer{}
	}
	chosen := pair[0]
	if years[0] < years[1] != earlier[word] {
		chosen = pair[1]
	}
	return Answer{Text: chosen.name(), How: "compare the years " + strconv.Itoa(years[0]) + " and " + strconv.Itoa(years[1]), Kind: ofDates}
}

// yearIn returns the last year in a text, or 0.
func yearIn(s string) (year int) {
	for _, t := range mention.Tokenize(text.Fold(s)) {
		digits, _, _ := strings.Cut(t.Text, "-")
		if n, err := strconv.Atoi(digits); err == nil && n > 99 && n < 3000 {
			year = n
		}
	}
	return year
}

// compareFacts asks both subjects what follows "same", and says yes if either has the other's answer.
func (r *Reading) compareFacts(pair []*document) Answer {
	fact := ""
	for at := r.lastBefore(len(r.tokens), "same") + 1; at < len(r.tokens) && r.tokens[at].IsWord() && r.namedAt(at) == nil; at++ {
		fact += r.textAt(at) + " "
	}
	subjects := subjectsOf(pair)
	if subjects == nil {
		return Answer{}
	}
	var found [2]span
	for i, d := range subjects {
		spans := r.pass("What is the "+fact+"of "+d.name()+"?", d)
		if spans == nil {
			return Answer{}
		}
		found[i] = spans[0]
	}
	isSame := max(shareIn(keysOf(found[0].text), subjects[1].keys), shareIn(keysOf(found[1].text), subjects[0].keys)) > 0.5
	how := "compare " + strconv.Quote(found[0].text) + " and " + strconv.Quote(found[1].text)
	if isSame {
		return Answer{Text: "yes", How: how, Kind: ofSameFacts}
	}
	return Answer{Text: "no", How: how, Kind: ofOtherFacts}
}

// checkBoth says yes if both documents have every word that the question says of them. A missing word proves nothing.
func (l *LookUp) checkBoth(pair []*document) Answer {
	isMissing := func(t term) bool {
		return !t.inName && t.word != "both" && (!pair[0].keys[t.key] || !pair[1].keys[t.key])
	}
	if !l.says("both") || l.says("not", "never") || slices.ContainsFunc(l.terms, isMissing) {
		return Answer{}
	}
	return Answer{Text: "yes", How: "check that both documents say it", Kind: ofWords}
}
