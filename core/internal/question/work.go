package question

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/field"
	"github.com/toolsift/toolsift/core/internal/toolbox"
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
	if p.count.any() && p.at(p.howMany-1) != "much" && !p.countsValues() || p.sum.any() && len(r.taken) > 0 {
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
	return i > 0 && p.free(i) && p.endsNounPhrase(i) && slices.ContainsFunc(p.columns, func(c *column) bool { return c.hasValues() && p.naming(c, i) == byName })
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
		if evidence, _ := p.namedBy(c); c.Type == field.Number || c.Type == field.Date {
			most = max(most, evidence)
		}
	}
	return most
}

func (p *planner) offerMeasures(c *column) {
	evidence, words := p.namedBy(c)
	if c.Type != field.Number && c.Type != field.Date || evidence == 0 {
		return
	}
	offer := func(op string, uses ...marks) *Signals {
		s := p.offer(op, Work{Args: toolbox.Args{Op: op, Field: c.Name}}, append(uses, words)...)
		s.Add("measure.evidence", min(evidence, 1))
		s.Add("measure.behind the best", p.bestNamed()-evidence)
		s.Flag("measure.of items", c.lengthOf != nil)
		return s
	}
	counted := p.howMany > 0 && (p.naming(c, p.howMany) > 0 || p.naming(c, p.howMany+1) > 0 || p.at(p.howMany-1) == "much")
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

// order is a way to order documents by a field.
type order struct {
	descending, sorts bool
	fit, near         float32
	uses              marks
}

func (p *planner) orderBy(c *column) (o order, ok bool) {
	main, sorts, turned := p.main(p.Question)
	o.sorts, o.descending = sorts || p.sort.any(), p.direction < 0 || p.direction == 0 && p.rank && !c.temporal
	if o.uses = p.sort; p.byTime && c.temporal || p.byName && c.Name == toolbox.TitleField {
		o.fit = 1
	}
	if main != nil {
		var rising bool
		o.fit, rising = main.scale.fit(c)
		for i := p.after(main.to - 1); p.free(i) && (p.naming(c, i) > 0 || p.at(i) == "number" || p.at(i) == "of" || p.at(i) == "amount" || fillers[p.at(i)] && p.naming(c, i+1) > 0); i = p.after(i) {
			o.near += p.naming(c, i)
		}
		if w := p.at(main.from); (w == "top" || w == "bottom") && c.attributes["rating"] {
			o.fit = 0.4
		}
		if c.temporal && o.fit == 0 && (!main.isGeneric() || !p.namesExactly(c)) && !main.weak {
			return o, false
		}
		if main.scale[0] == "time" || main.scale[0] == "-time" {
			if !c.temporal && !main.weak {
				return o, false
			}
		}
		if !main.weak || p.direction == 0 {
			o.descending = rising != turned
		}
		for _, s := range p.superlatives {
			if fit, _ := s.scale.fit(c); s.from == main.from || s.weak || fit > 0 || s.isGeneric() && sorts {
				o.uses.add(s.from, s.to)
			}
		}
	}
	o.descending = o.descending != p.reversed
	return o, main != nil || o.sorts || p.byField(c)
}

func (p *planner) namesExactly(c *column) bool {
	for i := range p.Tokens {
		if p.free(i) && (p.naming(c, i) >= byShortForm || p.at(i) == "date") {
			return true
		}
	}
	return false
}

func (p *planner) byField(c *column) bool {
	for i := range p.Tokens {
		if p.at(i) == "by" && p.free(i+1) && (p.naming(c, i+1) > 0 || p.naming(c, i+2) > 0) {
			return true
		}
	}
	return false
}

// isOfSeveral tells "top tools by price" from "top tool by price".
func (p *planner) isOfSeveral() bool {
	for i := p.superlatives[0].to; p.at(i) != "by" && p.at(i) != ""; i++ {
		if isPlural(p.at(i)) {
			return true
		}
	}
	return false
}

func (p *planner) ordersByStranger() bool {
	for i := range p.Tokens {
		if p.at(i) == "by" && p.free(i+1) && !p.inAside(i) && !p.isGrammar(i+1) && !isParticiple(p.at(i-1)) && !p.Tokens[i+1].Capital && p.namesAny(i+1) == 0 && p.namesAny(i+2) == 0 {
			return true
		}
	}
	return false
}

func (p *planner) offerOrders(c *column) {
	o, ok := p.orderBy(c)
	named, words := p.namedBy(c)
	compared := slices.ContainsFunc(p.taken, func(o *option) bool { return o.column == c })
	isMeasure := c.Type == field.Number || c.Type == field.Date
	if !ok || !isMeasure && (c.Type == field.List || len(p.superlatives) > 0 && !p.byName || !p.byField(c) && o.fit == 0) || c.lengthOf != nil && (o.near == 0 || o.fit == 0) && !p.byField(c) {
		return
	}
	if len(p.superlatives) > 0 && p.common[p.superlatives[0].from] && p.at(p.superlatives[0].from) != "busiest" {
		return
	}
	rivals := 0
	for _, other := range p.columns {
		if other != c && other.isQuantity() && other.lengthOf == nil {
			rivals++
		}
	}
	// A word such as "biggest" stands for a field only where there is no other, and no other measure is named.
	if named == 0 && (o.fit == 0 && (!compared || len(p.superlatives) > 0) || o.fit > 0 && o.fit <= 0.1 && rivals > 0 && !compared || p.ordersByStranger()) {
		return
	}
	args := toolbox.Args{Op: "min", Field: c.Name, Order: "asc"}
	if o.descending {
		args.Op, args.Order = "max", "desc"
	}
	offer := func(kind string, work Work, uses ...marks) *Signals {
		if work.Args.Op == "min" || work.Args.Op == "max" {
			work.Args.Order = ""
		}
		s := p.offer(kind, work, append(uses, words, o.uses)...)
		s.Add("order.scale", o.fit)
		s.Flag("order.the scale suits another", o.fit == 0 && slices.ContainsFunc(p.columns, func(other *column) bool {
			theirs, _ := p.orderBy(other)
			return theirs.fit > 0.1 && (len(p.superlatives) != 1 || !p.superlatives[0].weak)
		}))
		s.Add("order.field follows", min(o.near, 1.5))
		s.Add("order.field named", min(named, 1.5))
		s.Add("order.behind the best", p.bestNamed()-named)
		s.Flag("order.by the field", p.byField(c))
		s.Flag("order.field compared", compared)
		s.Flag("order.of origin", c.temporal && c.attributes["origin"])
		s.Flag("order.of items", c.lengthOf != nil)
		s.Flag(kind+".sort cue", o.sorts)
		return s
	}
	var k marks
	if k.add(p.k.from, p.k.to); p.k.to > 0 {
		offer("top", Work{Args: toolbox.Args{Op: "top_k", Field: c.Name, Order: args.Order, K: int(p.k.least)}, Answer: AnswerIDs}, k)
	}
	if o.sorts || p.byField(c) && (len(p.superlatives) == 0 || p.superlatives[0].weak && p.k.to == 0 && p.isOfSeveral()) {
		offer("sort", Work{Args: toolbox.Args{Op: "sort", Field: c.Name, Order: args.Order}, Answer: AnswerIDs}).Flag("sort.superlative", len(p.superlatives) > 0 && !o.sorts)
	}
	if len(p.superlatives) == 0 || !isMeasure {
		return
	}
	main := p.superlatives[0]
	before := len(p.choices)
	for _, asked := range p.columns {
		if words, asks := p.asksFor(asked); asks && !words.overlaps(main.to, maxTokens) {
			offer("extreme", Work{Args: args, Answer: AnswerField, Field: asked.Name}, words, p.count)
		}
	}
	// "What is the highest price?" wants a number, and "What is the highest-priced one?" a document.
	end := main.to
	for p.naming(c, end) > 0 || p.at(end) == "count" || p.at(end) == "number" || p.at(end) == "of" && p.naming(c, end+1) > 0 {
		end++
	}
	asksValue := p.at(main.from-1) == "the" && (p.at(main.from-2) == "what" || auxiliaries[p.at(main.from-2)] && p.at(main.from-3) == "what") || strings.HasPrefix(p.at(main.from), "m") && p.at(main.from) != "most"
	if asksValue && o.near > 0 && !isParticiple(p.at(end-1)) && (!p.isWord(end) || prepositions[p.at(end)]) {
		offer("extreme", Work{Args: args})
	} else if len(p.choices) == before {
		offer("extreme", Work{Args: args, Answer: AnswerIDs})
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
		case !p.free(i) || c.Type == field.Text || c.lengthOf != nil && a != "many" || c.hasValues() && a == "many" || c.Type == field.Boolean:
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
	if !p.takes(isTitle) {
		return
	}
	if words, asks := p.asksFor(c); asks {
		_, more := p.namedBy(c)
		p.offer("field", Work{Args: toolbox.Args{Op: "list"}, Answer: AnswerField, Field: c.Name}, words, more, p.count)
	}
}

func (p *planner) offerGroups(c *column) {
	evidence, words := p.namedBy(c)
	first := slices.Index(words[:], true)
	if first < 0 && c.hasValues() && p.isOfPeople(c) {
		first = slices.IndexFunc(p.Tokens, func(t Token) bool { return t.Text == "who" })
	}
	if first < 0 || !c.hasValues() && !c.temporal || evidence > 0 && evidence < bySynonym && !calendar[p.at(first)] && (!askers[p.at(first-1)] || p.centrality(first) > 0.6) {
		return
	}
	args := toolbox.Args{Op: "group_by", By: c.Name, Metric: "count", Order: "desc"}
	lead := first - 1
	for distinctness[p.at(lead)] || p.at(lead) == "of" || p.at(lead) == "single" || p.at(lead) == "one" || p.k.to == lead+1 && lead >= 0 {
		words[lead], lead = p.at(lead) != "of" && p.k.to != lead+1, lead-1
	}
	offer := func(kind string, answer Answer, uses ...marks) *Signals {
		s := p.offer(kind, Work{Args: args, Answer: answer}, append(uses, words)...)
		s.Add("group.evidence", min(evidence, 1))
		s.Flag("group.by a field of a condition", slices.ContainsFunc(p.taken, func(o *option) bool { return o.column == c && o.kind == isValue }))
		return s
	}
	if lead >= 0 && p.count[lead] {
		offer("distinct", AnswerDistinct, p.count).Flag("distinct.cue", distinctness[p.at(first-1)])
	}
	if lead >= 0 && (p.each[lead] || p.at(lead) == "by") && (p.count.any() || p.each.any()) {
		args.K = 100
		offer("breakdown", AnswerGroups, p.count, p.each)
	}
	for _, of := range p.columns {
		if named, more := p.namedBy(of); named >= bySynonym && of.isQuantity() && lead >= 0 && (p.each[lead] || p.at(lead) == "by") && (p.average.any() || p.sum.any()) {
			args.K, args.Field, args.Metric = 100, of.Name, map[bool]string{true: "average", false: "sum"}[p.average.any()]
			offer(args.Metric, AnswerGroups, p.each, p.average, p.sum, more).Add("measure.evidence", 1)
		}
	}
	args.Field, args.Metric = "", "count"
	main, _, _ := p.main(p.Question)
	if main == nil {
		return
	}
	uses := p.common
	uses.add(main.from, main.to)
	uses.add(p.k.from, p.k.to)
	args.K = 1 + max(1, min(int(p.k.least), 99)) // one more shows a tie
	subject := askers[p.at(lead)] || p.at(first) == "who" || lead >= 0 && p.common[lead] || first < main.from && !p.held.overlaps(0, first) && (lead < 0 || p.at(lead) == "the")
	describe := func(s *Signals) {
		s.Flag("group.the subject", subject)
		s.Flag("group.common", p.common.any())
		s.Flag("group.by a count", slices.ContainsFunc(p.Tokens[first:], func(t Token) bool { return t.Text == "count" || t.Text == "number" }))
		s.Flag("group.follows a bare superlative", first == main.to && !p.common.any())
	}
	if w := p.at(main.from); w == "most" || w == "least" || w == "fewest" || p.common.any() || main.isGeneric() && (main.weak || first == main.to || p.at(main.to) == "number") {
		if w == "least" || main.scale[len(main.scale)-1] == "-any" {
			args.Order = "asc"
		}
		describe(offer("commonest", AnswerTopGroup, uses, p.count))
	}
	for _, of := range p.columns {
		named, more := p.namedBy(of)
		fit, rising := main.scale.fit(of)
		if !of.isQuantity() || of.lengthOf != nil || named == 0 && fit <= 0.1 || !subject {
			continue
		}
		args.Field, args.Metric, args.Order = of.Name, "sum", map[bool]string{true: "desc", false: "asc"}[rising]
		if p.average.any() {
			args.Metric = "average"
		} else if !p.sum.any() && p.at(main.from) != "most" {
			continue
		}
		describe(offer("best group", AnswerTopGroup, uses, more, p.average, p.sum))
	}
}

// isOfPeople guesses from a field's values that they are names, so that "who" can ask for it.
func (p *planner) isOfPeople(c *column) bool {
	names := 0
	sampled := min(c.Values.Len(), 20)
	for i := range sampled {
		if words := wordsOf(c.Values.At(i * c.Values.Len() / sampled)); len(words) > 1 && len(words) < 4 && words[len(words)-1].Capital {
			names++
		}
	}
	return 4*names > 3*sampled
}
