package prose

import (
	"slices"
	"sort"
	"strings"

	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/num"
)

const (
	// leastConfidence is the probability of being mostly right from which a reader's answer is given.
	leastConfidence = 0.3
	// A pass reads about this many bytes, which are some 400 tokens.
	passBytes    = 1700
	maxSpanWords = 16
	spansOfPass  = 6
)

// Reader scores each word of a passage as the start and as the end of the answer to a question.
type Reader func(question, passage string) []embed.Word

// Pass is one run of the reader, and the likeliest span that it found.
type Pass struct {
	Question, Found string
	Records         []int32
}

// The kinds of comparison. Each has the share of train questions that it gets right as its confidence.
const (
	ofDates = iota
	ofSameFacts
	ofOtherFacts
	ofWords
	Comparisons
)

// Answer is what a reader made of a look-up.
type Answer struct {
	Text       string
	How        string    // it was reached
	Kind       int       // of comparison
	Sentence   *Sentence // that it is from, or nil if it compares several
	Confidence float64
}

// IsSure reports whether the answer is likely enough to be given.
func (a Answer) IsSure() bool { return a.Confidence >= leastConfidence }

// Reading is a look-up with a reader.
type Reading struct {
	*LookUp
	reader  Reader
	onPass  func(Pass) bool
	stopped bool
}

// span is a run of words that may be the answer.
type span struct {
	text          string
	in            *candidate
	logit, chance float64
}

// With returns a reading that tells onPass of each pass, and makes no more once that returns false.
func (l *LookUp) With(reader Reader, onPass func(Pass) bool) *Reading {
	return &Reading{LookUp: l, reader: reader, onPass: onPass}
}

// Read answers the question by comparing the two documents that it names, or else with a span of one document.
func (l *LookUp) Read(reader Reader, onPass func(Pass) bool) Answer {
	r := l.With(reader, onPass)
	if answer, isComparison := r.Compare(); isComparison {
		answer.Confidence = indicator(answer.Text != "") * comparisonConfidences[answer.Kind]
		return answer
	}
	answers, inputs := r.SpanInputs()
	if answers == nil {
		return Answer{}
	}
	best, confidenceInputs := r.Choose(spanWeights, inputs)
	answers[best].Confidence = num.Sigmoid(dot(confidenceWeights, confidenceInputs))
	return answers[best]
}

// pass reads some documents as one passage, and returns its likeliest spans. No span crosses a sentence's end.
func (r *Reading) pass(question string, documents ...*document) []span {
	if r.stopped {
		return nil
	}
	passage, made := "", Pass{Question: question}
	var shown []*candidate
	var starts, ends []int
	for _, d := range documents {
		made.Records = append(made.Records, d.record)
		passage += d.name() + ": "
		for _, c := range r.excerpt(d, (passBytes-len(passage))/(len(documents)-len(made.Records)+1)) {
			shown, starts, ends = append(shown, c), append(starts, len(passage)), append(ends, len(passage)+len(c.Text))
			passage += c.Text + " "
		}
	}
	words := r.reader(question, passage)
	var spans []span
	total := 0.0
	for i, first := range words {
		at, _ := slices.BinarySearch(ends, first.To)
		if at == len(ends) || first.From < starts[at] {
			continue
		}
		for _, last := range words[i:min(i+maxSpanWords, len(words))] {
			if logit := float64(first.Start + last.End); last.To <= ends[at] {
				spans = append(spans, span{passage[first.From:last.To], shown[at], logit, num.Exp(logit)})
				total += spans[len(spans)-1].chance
			}
		}
	}
	sort.SliceStable(spans, func(i, j int) bool { return spans[i].logit > spans[j].logit })
	spans = spans[:min(len(spans), spansOfPass)]
	for i := range spans {
		spans[i].text, spans[i].chance = balanced(spans[i].text), spans[i].chance/total
		made.Found = spans[0].text
	}
	r.stopped = !r.onPass(made)
	return spans
}

// excerpt returns, in their order, a document's first sentence and those with most of the question that fit.
func (l *LookUp) excerpt(d *document, room int) (kept []*candidate) {
	for i := range d.sentences {
		if c := &d.sentences[i]; len(kept) == 0 || len(c.Text) < room {
			kept, room = append(kept, c), room-len(c.Text)-1
		}
	}
	sort.SliceStable(kept, func(i, j int) bool { return kept[i].place < kept[j].place })
	return kept
}

// balanced cuts a span where it leaves a bracket open, and drops the marks at its ends.
func balanced(s string) string {
	if at := strings.LastIndexByte(s, '('); at > strings.LastIndexByte(s, ')') && at > 0 {
		s = s[:at]
	}
	if strings.Count(s, `"`) == 1 {
		s = strings.Replace(s, `"`, "", 1)
	}
	return strings.Trim(s, ` ,;:"`)
}
