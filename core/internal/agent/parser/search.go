package parser

import (
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/program"
	"github.com/toolsift/toolsift/core/internal/text"
)

// The beam's widths: while conditions are chosen, and after.
const (
	conditionBeam = 8
	programBeam   = 32
	maxConditions = 6
)

// A reading that scores this far under the best can't catch up, so its rows aren't counted.
const hopelessGap = 9

// A word has been learned to negate if it has this weight.
const leastNegation = 0.5

var listWords = text.SetOf("and or nor ,")

// test is a condition of a reading. Tests with the same group are alternatives, and groups must all be met.
type test struct {
	*condition
	group int
}

// hypothesis is a reading so far. It adds one choice to the hypothesis before it.
type hypothesis struct {
	previous *hypothesis
	parts    [2]*part
	bags     []*bag
	score    float32

	used   mask // the tokens that are accounted for
	valued mask // those among them that state values, and so don't vote
	tests  []test
	shape  shape
	slots  [roleCount]*slot
	places *places
	part   int // the group that a share or a difference is of
}

// beam collects the best hypotheses of a step.
type beam struct {
	*Question
	width  int
	allows func(*hypothesis) bool // nil for all
	kept   []*hypothesis
}

// extend offers a hypothesis that adds parts, votes and tokens to another. Only if it may be kept is change called.
func (b *beam) extend(from *hypothesis, parts [2]*part, bags []*bag, tokens mask, change func(*hypothesis)) {
	score := from.score + b.gainOf(tokens&^from.used)
	for _, p := range parts {
		if p != nil {
			score += p.score
		}
	}
	for _, votes := range bags {
		score += votes.without(from.valued)
	}
	if len(b.kept) == b.width && score <= b.kept[b.width-1].score {
		return
	}
	next := *from
	next.previous, next.parts, next.bags, next.score, next.used = from, parts, bags, score, from.used|tokens
	change(&next)
	if b.allows == nil || b.allows(&next) {
		b.keep(&next)
	}
}

func (b *beam) keep(h *hypothesis) {
	at := len(b.kept)
	for at > 0 && b.kept[at-1].score < h.score {
		at--
	}
	b.kept = slices.Insert(b.kept, at, h)
	b.kept = b.kept[:min(len(b.kept), b.width)]
}

// step replaces the hypotheses with what expand makes of each.
func (b *beam) step(expand func(*hypothesis)) {
	before := b.kept
	b.kept = make([]*hypothesis, 0, b.width+1)
	for _, h := range before {
		expand(h)
	}
}

// stages holds a search's best hypotheses once their conditions are chosen, once their shape is, and when they are whole.
type stages [3][]*hypothesis

const whole = 2

// search chooses conditions from left to right, then the shape, and then its columns.
func (q *Question) search(widening int, guide *guide) (found stages) {
	b := &beam{Question: q, width: widening * conditionBeam, kept: []*hypothesis{{}}}
	if guide != nil {
		b.allows = guide.allowsLastTest
	}
	for _, conditions := range q.conditions {
		if len(conditions) > 0 {
			b.step(func(h *hypothesis) { b.addCondition(h, conditions) })
		}
	}
	b.width = widening * programBeam
	if guide != nil {
		b.allows = guide.allowsHead
		b.kept = slices.DeleteFunc(b.kept, func(h *hypothesis) bool { return len(h.tests) < len(guide.tests) })
	}
	found[0] = b.kept
	for _, s := range shapes[len(q.shapeBags):] {
		q.shapeBags = append(q.shapeBags, q.bagsOf(s))
	}
	b.step(b.addShape)
	found[1] = b.kept
	for r := range roleCount {
		b.step(func(h *hypothesis) { b.addSlot(h, r) })
	}
	options := q.placesFor()
	b.step(func(h *hypothesis) { b.addPlaces(h, options) })
	if !q.wide && len(b.kept) > 0 {
		least := b.kept[0].score - hopelessGap
		b.kept = slices.DeleteFunc(b.kept, func(h *hypothesis) bool { return h.score < least })
	}
	b.step(func(h *hypothesis) { b.extend(h, [2]*part{q.describeWhole(h)}, nil, 0, func(*hypothesis) {}) })
	found[whole] = b.kept
	return found
}

func (b *beam) addCondition(h *hypothesis, conditions []*condition) {
	b.keep(h)
	for _, c := range conditions {
		if c.tokens&h.used != 0 || c.used()&h.valued != 0 || len(h.tests) == maxConditions {
			continue
		}
		if len(h.tests) > 0 && b.sharesNegation(h.tests[len(h.tests)-1].condition, c) {
			continue
		}
		add := func(group int, relation *part) {
			b.extend(h, [2]*part{c.part, relation}, nil, c.used(), func(next *hypothesis) {
				next.valued, next.tests = h.valued|c.tokens, append(slices.Clip(h.tests), test{c, group})
			})
		}
		at := len(h.tests) - 1
		for at >= 0 && h.tests[at].column != c.column {
			at--
		}
		if at < 0 {
			add(len(h.tests), nil)
			continue
		}
		earlier := h.tests[at]
		areAlternatives := c.selects && earlier.selects && c.where.Field == earlier.where.Field
		if areAlternatives && c.where.Op == "eq" && c.where.Value == earlier.where.Value {
			continue
		}
		if areAlternatives {
			add(earlier.group, b.describeRelation(earlier.condition, c, true))
		}
		// A cell can't have two values, unless it is a list or a text.
		if !areAlternatives || c.column.class == list || c.where.Op == "contains" {
			add(len(h.tests), b.describeRelation(earlier.condition, c, false))
		}
	}
}

// sharesNegation reports whether a second test would be negated by the word that negates the first, as
// "rail" would in "without a toll that carry rail". Only a list carries a negation on.
func (q *Question) sharesNegation(first, second *condition) bool {
	deniesValue := second.where.Op == "ne" || second.where.Not != nil
	if !deniesValue || first.column == second.column || first.where.Value != false && !first.where.HasNegation() {
		return false
	}
	for i := first.tokens.end(); i < second.tokens.first(); i++ {
		negates := part{model: q.model}
		negates.add("negated by", q.tokens[i].key, flag(true))
		if negates.score > leastNegation || listWords[q.at(i)] {
			return false
		}
	}
	return true
}

// describeRelation has the features of two tests of one column.
func (q *Question) describeRelation(first, second *condition, either bool) *part {
	p, relation := q.model.newPart(), flag(either).with(flag(first.selects)).with(flag(second.selects))
	p.add("relation", relation, key(first.column.class))
	p.add("relation ops", keyOf(first.where.Op), keyOf(second.where.Op), flag(either))
	p.add("relation by", relation, q.shapeAt(second.tokens.first()-1), level(second.tokens.first()-first.tokens.end(), 1, 2, 3, 5))
	return p
}

func (h *hypothesis) groupSize(group int) (size int) {
	for _, t := range h.tests {
		size += int(flag(t.group == group))
	}
	return size
}

func (b *beam) addShape(h *hypothesis) {
	for i, s := range shapes {
		bags := b.shapeBags[i]
		if s.kind == program.Neighbour && !b.tellsOrder {
			continue
		}
		if s.kind != program.Share && s.kind != program.Difference {
			b.extend(h, [2]*part{}, bags, 0, func(next *hypothesis) { next.shape = s })
			continue
		}
		for group, t := range h.tests {
			if t.group == group && (s.kind == program.Share || h.groupSize(group) == 2) {
				b.extend(h, [2]*part{b.describePart(h, group)}, bags, 0, func(next *hypothesis) { next.shape, next.part = s, group })
			}
		}
	}
}

// describePart has the features of the condition that a share is of.
func (q *Question) describePart(h *hypothesis, group int) *part {
	t := h.tests[group]
	p := q.inContext(t.used(), keyOf("part"))
	p.add("part place", flag(group == h.tests[len(h.tests)-1].group), flag(group == 0), key(t.column.class))
	return p
}

func (b *beam) addSlot(h *hypothesis, r role) {
	if !h.shape.needs(r) {
		b.keep(h)
		return
	}
	slots := b.slotsFor(h.shape, r)
	for i := range slots {
		s := &slots[i]
		if s.tokens()&h.valued != 0 && s.column.class != boolean {
			continue
		}
		var shared *part
		if s.tokens()&h.used != 0 {
			shared = b.describeSharing(h, r, s)
		}
		b.extend(h, [2]*part{s.part, shared}, []*bag{s.bag}, s.tokens(), func(next *hypothesis) { next.slots[r] = s })
	}
}

// describeSharing has the features of a slot whose words already name something else.
func (q *Question) describeSharing(h *hypothesis, r role, s *slot) *part {
	p := &part{model: q.model}
	sameColumn := slices.ContainsFunc(h.tests, func(t test) bool { return t.column == s.column && t.used()&s.tokens() != 0 })
	p.add("shared words", key(r), flag(sameColumn))
	return p
}

func (b *beam) addPlaces(h *hypothesis, options []places) {
	if !h.shape.isRanked() {
		b.keep(h)
		return
	}
	// The best row's own value is a minimum or a maximum, which is another shape.
	isExtreme := h.shape.kind == program.Rank && h.slots[shown].column == h.slots[measured].column
	for i := range options {
		if p := &options[i]; p.tokens&h.used == 0 && (p.k != 1 || !isExtreme) {
			b.extend(h, [2]*part{p.part}, []*bag{p.bag}, p.tokens, func(next *hypothesis) { next.places = p })
		}
	}
}

// describeWhole has the features that need a whole reading: how its choices suit each other, and the rows that it finds.
func (q *Question) describeWhole(h *hypothesis) *part {
	p, s := q.model.newPart(), h.shape
	use := key(s.kind).with(keyOf(s.metric))
	p.add("whole", s.key())
	q.addMemory(p, readingMemory, "whole question", h)
	p.add("whole rows", use, q.rowsLevel(h))
	p.add("whole tests", key(s.kind), key(len(h.tests)))
	for group, t := range h.tests {
		if t.group == group {
			p.add("whole test", use, key(t.column.class), flag(t.selects), level(h.groupSize(group), 2))
		}
	}
	for r, own := range h.slots {
		if own == nil {
			continue
		}
		for group, t := range h.tests {
			if t.column == own.column.base && t.group == group {
				p.add("whole tested", key(s.kind), key(r), flag(t.selects), level(h.groupSize(group), 2), flag(own.column.class == period))
			}
		}
		for other := range r {
			if earlier := h.slots[other]; earlier != nil {
				inOrder := level(own.tokens().first()-earlier.tokens().first(), 0, 1)
				p.add("whole slots", key(s.kind), key(r), flag(earlier.column == own.column), flag(own.link == nil), flag(earlier.link == nil), inOrder)
			}
		}
	}
	if measure := h.slots[measured]; measure != nil {
		isHigh, isLow := s.descending || s.metric == program.Max, s.isRanked() && !s.descending || s.metric == program.Min
		p.add("whole end", flag(isHigh), flag(isLow), q.hintFor(measure.column, ^h.used|measure.tokens()).end)
	}
	// A word that names a column or a value firmly, and is left over, tells which shapes would have used it.
	for i := range (span(0, len(q.tokens)) &^ h.used).tokens {
		t := &q.tokens[i]
		if t.namesRows > 1 {
			p.add("whole left rows", use, q.shapeAt(i-1))
			p.add("whole left rows place", use, t.namesRows, level(i, 1, 3))
		}
		if t.tie >= nearHeader {
			p.add("whole left", use, key(t.tie), q.shapeAt(i-1))
			p.add("whole left class", use, key(t.tie), q.classNamedBy(i))
		}
	}
	return p
}

// classNamedBy returns the class of the column whose header a token names most firmly.
func (q *Question) classNamedBy(i int) (named key) {
	var strongest key
	for _, c := range q.columns {
		for _, l := range q.links[c] {
			if l.anchor == i && l.strength > strongest {
				named, strongest = key(c.class).with(flag(l.strength == 6)), l.strength
			}
		}
	}
	return named
}
