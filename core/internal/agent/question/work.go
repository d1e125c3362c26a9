package question

import (
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
)

// Answer is which part of an aggregate's result answers the question.
type Answer uint8

// The answers.
const (
	AnswerValue    Answer = iota
	AnswerIDs             // of the set
	AnswerField           // a field of its first document
	AnswerTopGroup        // the values of the first groups
	AnswerGroups          // every group with its count
	AnswerDistinct        // how many groups there are
)

// Work is the aggregate that a question asks for.
type Work struct {
	Args   toolbox.Args
	Answer Answer
	Field  string // for AnswerField
}

// planner gathers the kinds of work that the words allow.
type planner struct {
	Reading
	cues
	all     marks // every cue
	choices []Choice
}

func (r Reading) workChoices() []Choice {
	p := &planner{Reading: r, cues: r.findCues()}
	for _, m := range [...]*marks{&p.count, &p.average, &p.median, &p.sort} {
		p.all.join(m)
	}
	for _, s := range p.superlatives {
		p.all.add(s.from, s.to)
	}
	p.all.add(p.k.from, p.k.to)
	r.stage = done
	p.choices = []Choice{{Reading: r}}
	if p.count.any() && p.at(p.howMany-1) != "much" && !p.countsValues() && !slices.ContainsFunc(r.columns, p.countsUnits) || p.sum.any() && len(r.taken) > 0 {
		s := p.offer("count", Work{Args: toolbox.Args{Op: "count"}}, p.count, p.sum)
		s.Flag("count.no cue", !p.count.any())
		s.Flag("count.no condition", len(r.taken) == 0)
	}
	for _, c := range r.columns {
		p.offerMeasures(c)
		p.offerOrders(c)
		p.offerGroups(c)
		p.offerField(c)
	}
	if len(r.taken) > 0 && !r.takes(isTitle) && !slices.ContainsFunc(r.Tokens, func(t Token) bool {
		return t.Text == "when" || t.Text == "where" && t.Start == 0 || t.Text == "why" || t.Text == "who"
	}) {
		p.offer("list", Work{Args: toolbox.Args{Op: "list"}, Answer: AnswerIDs})
	}
	if len(p.choices) > 1 && (r.hasFields() || r.takes(isMention)) {
		return p.choices[1:]
	} else if len(p.choices) == 1 && p.all.any() && r.hasFields() {
		// Nothing can be computed, and the words that are left say why.
		p.choices[0].Reading.unread = r.strangers(&p.all)
	}
	return p.choices
}

// countsValues finds "how many regions", where that is a field.
func (p *planner) countsValues() bool {
	i := p.howMany
	for i > 0 && distinctness[p.at(i)] {
		i++
	}
	return i > 0 && p.free(i) && p.endsNounPhrase(i) && slices.ContainsFunc(p.columns, func(c *column) bool { return c.hasGroups() && p.naming(c, i) == byName })
}

// countsUnits finds "how many lattes were sold", where lattes are a value and a field has the number sold.
func (p *planner) countsUnits(c *column) bool {
	_, words := p.namedBy(c)
	return p.howMany > 0 && p.howMany < maxTokens && p.held[p.howMany] && c.isQuantity() && c.attributes["quantity"] && words.any()
}

func (r Reading) takes(kind string) bool {
	return slices.ContainsFunc(r.taken, func(o *option) bool { return o.kind == kind })
}

// offer adds a choice that accounts for some words, and returns its signals.
func (p *planner) offer(kind string, work Work, uses ...marks) *Signals {
	next := p.Reading
	next.Work, next.stage, next.next = &work, leftovers, 0
	for i := range uses {
		next.used.join(&uses[i])
	}
	_, joiners := next.combine()
	next.used.join(&joiners)
	var cuesLeft, fieldsLeft float32
	for i := range p.Tokens {
		if !next.free(i) || p.inAside(i) {
			continue
		}
		if p.all[i] {
			// To list what was to be counted is to answer another question.
			cuesLeft, next.unread[i] = cuesLeft+1, p.count[i] || p.average[i] || p.median[i] || kind == "list"
		} else if p.namesAny(i) >= byShortForm && !next.namesUsedField(i) {
			fieldsLeft++
		}
	}
	s := Signals{{"work", 1}, {"work." + kind, 1}}
	s.Add("work.cues left", min(cuesLeft, 2))
	s.Add("work.fields left", min(fieldsLeft, 2))
	s.Flag("work.with no fields", !p.hasFields() && !p.takes(isMention))
	p.choices = append(p.choices, Choice{s, next})
	return &p.choices[len(p.choices)-1].Signals
}

// namedBy adds up the free words that name a field, and marks them.
func (p *planner) namedBy(c *column) (evidence float32, words marks) {
	for i := range p.Tokens {
		strength := p.naming(c, i)
		if fit, _ := scales[p.at(i)].fit(c); fit > 0.1 && !p.all[i] {
			strength = max(strength, fit*bySynonym)
		}
		if strength > 0 && p.free(i) && !p.all[i] {
			if words[i] = true; p.inAside(i) {
				strength /= 2
			}
			evidence += strength
		}
	}
	return evidence, words
}

func (p *planner) bestNamed() (most float32) {
	for _, c := range p.columns {
		if evidence, _ := p.namedBy(c); c.isMeasure() {
			most = max(most, evidence)
		}
	}
	return most
}

func (p *planner) offerMeasures(c *column) {
	evidence, words := p.namedBy(c)
	if !c.isMeasure() || evidence == 0 {
		return
	}
	offer := func(op string, uses ...marks) *Signals {
		s := p.offer(op, Work{Args: toolbox.Args{Op: op, Field: c.Name}}, append(uses, words)...)
		s.Add("measure.evidence", min(evidence, 1))
		s.Add("measure.behind the best", p.bestNamed()-evidence)
		s.Flag("measure.of items", c.lengthOf != nil)
		return s
	}
	counted := p.howMany > 0 && (p.naming(c, p.howMany) > 0 || p.naming(c, p.howMany+1) > 0 || p.at(p.howMany-1) == "much" || p.countsUnits(c))
	if p.average.any() && (p.howMany == 0 || counted) {
		offer("average", p.average, p.count)
	}
	if p.median.any() && (p.howMany == 0 || counted) {
		offer("median", p.median, p.count)
	}
	if !c.temporal && (p.sum.any() || counted) {
		s := offer("sum", p.sum, p.count)
		s.Flag("sum.cue", p.sum.any())
		s.Flag("sum.counts the field", counted)
		s.Flag("sum.how many they have", counted && slices.ContainsFunc(p.Tokens[p.howMany:min(p.howMany+3, len(p.Tokens))], func(t Token) bool { return t.Text == "do" || t.Text == "does" || t.Text == "did" }))
		s.Flag("sum.counts another thing", p.howMany > 0 && !counted)
	}
}

// asksFor finds a field as the thing that a question asks for: "which year", "how many pages", "the price of".
func (p *planner) asksFor(c *column) (words marks, found bool) {
	for i := range p.Tokens {
		w, asker := p.at(i), i-1
		for p.at(asker) == "the" || auxiliaries[p.at(asker)] {
			asker--
		}
		fit, _ := scales[w].fit(c)
		switch a := p.at(asker); {
		case !p.free(i) || c.Type == field.Text || c.lengthOf != nil && a != "many" || (c.hasValues() || c.identifies) && a == "many" || c.Type == field.Boolean:
		case (p.naming(c, i) >= byShortForm && !isParticiple(w) || c.temporal && w == "year") && (a == "what" || a == "whats" || a == "which" || a == "many" || a == "who"),
			a == "how" && fit > 0.1, w == "when" && c.temporal && auxiliaries[p.at(i+1)], w == "much" && c.attributes["price"]:
			for words[i] = true; p.naming(c, i+1) > 0; i++ {
				words[i+1] = true
			}
			return words, true
		}
	}
	return words, false
}

func (p *planner) offerField(c *column) {
	if !p.takes(isTitle) && !slices.ContainsFunc(p.taken, func(o *option) bool { return o.column != nil && o.column.isKey && o.where.Op == "eq" }) {
		return
	}
	if words, asks := p.asksFor(c); asks {
		_, more := p.namedBy(c)
		p.offer("field", Work{Args: toolbox.Args{Op: "list"}, Answer: AnswerField, Field: c.Name}, words, more, p.count)
	}
}
