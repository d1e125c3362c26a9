package question

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
)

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
	isMeasure := c.isMeasure() || c.Type == field.Number && named >= byName && slices.ContainsFunc(p.Tokens, func(t Token) bool { return idWords[t.Text] })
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
	// The oldest is the one that began first, unless another date is named.
	if named == 0 && !compared && c.temporal && !c.attributes["origin"] && slices.ContainsFunc(p.columns, func(other *column) bool {
		theirs, _ := p.orderBy(other)
		return other.temporal && other.attributes["origin"] && theirs.fit >= o.fit
	}) {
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
	if o.sorts || p.byField(c) && (isMeasure || !p.count.any() && !p.sum.any() && !p.average.any() && p.bestNamed() < byName) && (len(p.superlatives) == 0 || p.superlatives[0].weak && p.k.to == 0 && p.isOfSeveral()) {
		offer("sort", Work{Args: toolbox.Args{Op: "sort", Field: c.Name, Order: args.Order}, Answer: AnswerIDs}).Flag("sort.superlative", len(p.superlatives) > 0 && !o.sorts)
	}
	if len(p.superlatives) == 0 || !isMeasure {
		return
	}
	main := p.superlatives[0]
	before := len(p.choices)
	for _, asked := range p.columns {
		if words, asks := p.asksFor(asked); asks && !words.overlaps(main.to, maxTokens) && p.addsUp(asked, words, c) {
			return
		} else if asks && !words.overlaps(main.to, maxTokens) {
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

// addsUp reports whether a question is about the sums of groups, as "which store sold the most" is, and not about one document.
func (p *planner) addsUp(asked *column, words marks, measure *column) bool {
	main, first := p.superlatives[0], slices.Index(words[:], true)
	if !asked.hasGroups() || !measure.isQuantity() || measure.lengthOf != nil || asked.hasValues() && asked.Values.Len() == asked.Present || first > main.from || !askers[p.at(first-1)] {
		return false
	}
	ofOne := slices.ContainsFunc(p.Tokens[first:main.from], func(t Token) bool { return t.Text == "with" || t.Text == "whose" || t.Text == "that" })
	return !ofOne && (p.sum.overlaps(main.to, min(main.to+1, maxTokens)) && p.naming(measure, main.to) == 0 || p.at(main.from) == "most" && main.isGeneric())
}
