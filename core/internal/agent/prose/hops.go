package prose

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/mention"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/text"
)

const maxRead = 3 // documents

func (d *document) name() string {
	name, _ := mention.SplitTitle(d.title)
	return name
}

// shareIn returns the part of some keys that another set has.
func shareIn(keys, other text.Set) float64 {
	shared := 0.0
	for key := range keys {
		shared += indicator(other[key])
	}
	return shared / max(1, float64(len(keys)))
}

// nextHop returns the cited document that a named one leads to by having most of its title, or nil.
func (l *LookUp) nextHop(from *document) (next *document) {
	if from.named == nil {
		return nil
	}
	best := 0.49
	for _, d := range l.documents {
		if share := shareIn(keysOf(d.name()), from.keys); d.named == nil && share > best {
			next, best = d, share
		}
	}
	return next
}

// questionAfter asks the question of the second hop. "Where was the designer of Harrow Mill born?" and
// "Where was Harrow Mill's designer born?" become "Where was Edda Voss born?".
func (l *LookUp) questionAfter(first, second *document) string {
	from, to := first.named.From, first.named.To
	if l.textAt(to) == "(" {
		to += slices.IndexFunc(l.tokens[to:], func(t mention.Token) bool { return t.Text == ")" }) + 1
	}
	before, after := l.question[:l.tokens[from].Start], l.question[l.tokens[to-1].End:]
	if strings.HasPrefix(after, "'s ") && to < len(l.tokens) {
		to++
	} else if at := l.lastBefore(from, "of"); at >= 0 && from-at <= 2 && l.lastBefore(at, "the") >= max(0, at-2) {
		from = l.lastBefore(at, "the")
	}
	// The relation is dropped only if something else is left to ask.
	for i, t := range l.tokens {
		if (i < from || i >= to) && t.IsWord() && !text.IsStop(t.Text) {
			before, after = l.question[:l.tokens[from].Start], l.question[l.tokens[to-1].End:]
		}
	}
	return before + second.name() + after
}

func (l *LookUp) textAt(token int) string {
	if token < 0 || token >= len(l.tokens) {
		return ""
	}
	return l.tokens[token].Text
}

func (l *LookUp) lastBefore(token int, word string) int {
	for token--; token >= 0 && l.textAt(token) != word; {
		token--
	}
	return token
}

// option is a text that some passes found, with its highest logit and its total chance in each kind of pass.
type option struct {
	span
	keys            text.Set
	logits, chances [3]float64
}

// The kinds of pass.
const (
	together = iota
	alone
	afterHop
)

// options reads the leading documents together, and then each one alone.
func (r *Reading) options() (all []*option) {
	add := func(kind int, spans []span) {
		for _, s := range spans {
			keys := keysOf(s.text)
			if len(keys) == 0 {
				continue
			}
			at := slices.IndexFunc(all, func(o *option) bool { return o.text == s.text })
			if at < 0 {
				at, all = len(all), append(all, &option{span: s, keys: keys})
			}
			o := all[at]
			o.logits[kind], o.chances[kind] = max(o.logits[kind], s.logit), o.chances[kind]+s.chance
		}
	}
	documents := r.documents[:min(len(r.documents), maxRead)]
	spans := r.pass(r.asked, documents...)
	add(together, spans)
	if len(documents) == 1 {
		add(alone, spans)
		documents = nil
	}
	for _, d := range documents {
		if at := slices.IndexFunc(documents, func(first *document) bool { return first.next == d }); at >= 0 {
			add(afterHop, r.pass(r.questionAfter(documents[at], d), d))
		} else {
			add(alone, r.pass(r.asked, d))
		}
	}
	// The answer to "A or B?" is one of the two, whatever the reader marks.
	for _, d := range r.documents {
		if d.named != nil && len(d.sentences) > 0 && r.says("or") {
			add(alone, []span{{text: d.name(), in: &d.sentences[0]}})
		}
	}
	return all
}

// lead returns how much more of what the question asks one named document has than any other.
func (l *LookUp) lead(d *document) float64 {
	own, rival := 0.0, 0.0
	for _, other := range l.documents {
		share := l.share(func(t term) bool { return !t.inName && other.keys[t.key] })
		if other == d {
			own = share
		} else if other.named != nil {
			rival = max(rival, share)
		}
	}
	return own - rival
}

// SpanInputs returns the spans that may answer, and a description of each.
func (r *Reading) SpanInputs() (answers []Answer, inputs [][]float64) {
	options, asked := r.options(), keysOf(r.question)
	isChoice, wantsNumber, wantsPerson := indicator(r.says("or")), indicator(r.wantsNumber()), indicator(r.textAt(0) == "who")
	wantsPlace := indicator(r.wantsPlace())
	for _, o := range options {
		d, support, asTitle := o.in.in, 0.0, 0.0
		for _, other := range options {
			support += num.Mul(other.chances[0]+other.chances[1]+other.chances[2], min(shareIn(o.keys, other.keys), shareIn(other.keys, o.keys)))
		}
		for _, cited := range r.documents {
			asTitle = max(asTitle, indicator(cited.named == nil)*shareIn(keysOf(cited.name()), o.keys))
		}
		repeats, isNumber := shareIn(o.keys, asked), indicator(strings.ContainsAny(o.text, "0123456789"))
		leadsOn, hopped := indicator(d.next != nil), indicator(o.chances[afterHop] > 0)
		ofRelation := indicator(r.says("of the") || strings.Contains(r.question, "'s "))
		isOffered := isChoice * indicator(d.named != nil && o.text == d.name())
		isPlace := indicator(strings.Contains(o.in.Text, " in "+o.text) || strings.Contains(o.in.Text, " at "+o.text))
		answers = append(answers, Answer{Text: o.text, How: "read the answer from the cited documents", Sentence: &o.in.Sentence})
		inputs = append(inputs, []float64{
			max(o.logits[0], o.logits[1], o.logits[2]) / 10, support, repeats * (1 - isChoice), repeats * isChoice,
			o.logits[0] / 10, o.logits[1] / 10, o.logits[2] / 10, o.chances[0], o.chances[1], o.chances[2],
			hopped, leadsOn, leadsOn * ofRelation, indicator(d.named != nil), asTitle, asTitle * wantsPerson, asTitle * ofRelation,
			isNumber * wantsNumber, isNumber * (1 - wantsNumber), min(float64(len(o.keys)), 12) / 6, indicator(o.text == strings.ToLower(o.text)),
			isOffered, 5 * isOffered * r.lead(d), isPlace * wantsPlace, isNumber * max(wantsPlace, wantsPerson),
			r.share(func(t term) bool { return o.in.keys[t.key] && !t.isName }), r.focusIn(o.in.keys),
		})
	}
	return answers, inputs
}

// Choose returns the best span under some weights, and describes how sure that choice is.
func (l *LookUp) Choose(weights []float64, inputs [][]float64) (best int, confidenceInputs []float64) {
	best, total := bestOf(weights, inputs), 0.0
	top := dot(weights, inputs[best])
	for _, other := range inputs {
		total += num.Exp(dot(weights, other) - top)
	}
	return best, append([]float64{1, 1 / total, top / 5, dot(supportWeights, l.SupportInputs()) / 5}, inputs[best][:4]...)
}
