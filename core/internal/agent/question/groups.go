package question

import (
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
)

func (p *planner) offerGroups(c *column) {
	evidence, words := p.namedBy(c)
	first := slices.Index(words[:], true)
	if first < 0 && c.hasValues() && p.isOfPeople(c) {
		first = slices.IndexFunc(p.Tokens, func(t Token) bool { return t.Text == "who" })
	}
	if first < 0 || !c.hasGroups() && !c.temporal || evidence > 0 && evidence < bySynonym && !calendar[p.at(first)] && (!askers[p.at(first-1)] || p.centrality(first) > 0.6) {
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
		if named, more := p.namedBy(of); named >= bySynonym && of.isQuantity() && lead >= 0 && (p.each[lead] || p.at(lead) == "by") && (p.average.any() || p.sum.any() || named >= byName && !p.all.any() && more.overlaps(0, lead)) {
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
	measured := slices.ContainsFunc(p.columns, func(of *column) bool {
		return of.isQuantity() && of.lengthOf == nil && (p.free(main.to) && p.naming(of, main.to) >= byName || p.isBareMost(main.from) && p.naming(of, main.from-2) >= bySynonym)
	})
	if w := p.at(main.from); (!measured || w != "most") && (w == "most" || w == "least" || w == "fewest" || p.common.any() || main.isGeneric() && (main.weak || first == main.to || p.at(main.to) == "number")) {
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
