package parser

import (
	"math"
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/program"
)

const (
	slotsPerRole = 10
	maxPlaces    = 100
)

// shape is a program without its columns and conditions.
type shape struct {
	kind       program.Kind
	metric     string
	descending bool
}

var shapes = func() (all []shape) {
	every := []string{program.Count, program.Distinct, program.Sum, program.Average, program.Median, program.Min, program.Max}
	add := func(kind program.Kind, ordered bool, metrics ...string) {
		for _, metric := range metrics {
			all = append(all, shape{kind, metric, false})
			if ordered {
				all = append(all, shape{kind, metric, true})
			}
		}
	}
	add(program.Measure, false, every...)
	add(program.Show, false, "")
	add(program.Rank, true, "")
	add(program.Group, false, every...)
	add(program.RankGroups, true, every[:5]...)
	add(program.Share, false, program.Count, program.Sum)
	add(program.Difference, false, program.Count, program.Sum, program.Average)
	add(program.Neighbour, true, "")
	return all
}()

func (s shape) isRanked() bool { return s.kind == program.Rank || s.kind == program.RankGroups }

func (s shape) key() key { return key(s.kind).with(keyOf(s.metric)).with(flag(s.descending)) }

// bagsOf returns the words' votes for each aspect of a shape, so that shapes share what they learn.
func (q *Question) bagsOf(s shape) []*bag {
	bags := []*bag{q.bagFor(keyOf("kind").with(key(s.kind))), q.bagFor(keyOf("shape").with(s.key()))}
	if s.metric != "" {
		bags = append(bags, q.bagFor(keyOf(s.metric)))
	}
	if s.isRanked() {
		bags = append(bags, q.bagFor(keyOf("order").with(flag(s.descending))))
	}
	return bags
}

// role is the part that a column plays in a program.
type role uint8

const (
	measured role = iota // the column that is summed or the like, or that rows are ranked by
	grouped
	shown
	roleCount
)

func (s shape) needs(r role) bool {
	switch r {
	case measured:
		return s.kind == program.Rank || s.metric != "" && s.metric != program.Count
	case grouped:
		return s.kind == program.Group || s.kind == program.RankGroups
	}
	return s.metric == ""
}

func (s shape) accepts(r role, c *column) bool {
	switch {
	case r == shown:
		return c.isStored()
	case r == grouped:
		return c.class != prose && c.class != date && c.class != rowOrder && c.class != length
	case s.kind == program.Rank:
		return c.isOrdered()
	case s.metric == program.Distinct:
		return c.isStored() && c.class != prose
	case s.metric == program.Min || s.metric == program.Max:
		return c.isQuantity() || c.isTime()
	}
	return c.isQuantity() || c.class == year && s.metric != program.Sum
}

// slot is a column in a role, and the words that name it.
type slot struct {
	*part
	column *column
	link   *link // nil if no word does
	bag    *bag
}

func (s *slot) tokens() mask {
	if s.link == nil {
		return 0
	}
	return s.link.tokens
}

type slotKey struct {
	role role
	use  key
}

// useOf tells apart the ways in which shapes use a role, as far as that changes which column fits.
func (s shape) useOf(r role) key {
	switch {
	case r == measured && s.kind == program.Rank:
		return keyOf("rank").with(flag(s.descending))
	case r == measured:
		return keyOf(s.metric)
	}
	return key(s.kind).with(key(r))
}

func (q *Question) slotsFor(s shape, r role) []slot {
	use := s.useOf(r)
	slots, known := q.slots[slotKey{r, use}]
	if known {
		return slots
	}
	for _, c := range q.columns {
		if !s.accepts(r, c) || c.class == period && !q.wide && q.namesOtherDate(c.base) {
			continue
		}
		// People want names, so ids beside them are given only when they are asked for.
		onlyByName := c.Column == q.Columns[0] && slices.ContainsFunc(q.columns, func(other *column) bool { return other.isName && other != c })
		if !onlyByName {
			slots = append(slots, q.newSlot(r, use, c, nil))
		}
		for _, l := range q.links[c] {
			if !onlyByName || l.likeness == sameStem {
				slots = append(slots, q.newSlot(r, use, c, l))
			}
		}
	}
	if !q.wide {
		slots = best(slots, slotsPerRole, func(s slot) float32 { return s.score + s.bag.total + q.gainOf(s.tokens()) })
	}
	q.slots[slotKey{r, use}] = slots
	return slots
}

// namesOtherDate reports whether the question names another date column better than this one. A period is linked
// only by a word such as "month", so the model can't tell whose month is meant.
func (q *Question) namesOtherDate(own *column) bool {
	mentions := q.mentionsOf(own)
	return slices.ContainsFunc(q.columns, func(c *column) bool { return c.class == date && q.mentionsOf(c) > mentions })
}

// mentionsOf weighs the words that spell some of a header. One that names the rows, as "orders" does, counts for less.
func (q *Question) mentionsOf(c *column) (weight key) {
	for i := range q.tokens {
		t := &q.tokens[i]
		if _, found := c.matchHeader(t); found > misspelt && t.isContent() {
			weight += 1 + flag(t.namesRows < 2)
		}
	}
	return weight
}

func (q *Question) newSlot(r role, use key, c *column, l *link) slot {
	class := key(c.class).with(keyOf(c.unit))
	// The whole question votes on the class of column, as "when" does for a date. The order matters only in a ranking.
	voters := key(r)
	if r == measured && use != keyOf(program.Sum) && use != keyOf(program.Average) {
		voters = use
	}
	s := slot{part: q.model.newPart(), column: c, link: l, bag: q.bagFor(keyOf("class").with(voters).with(class))}
	s.add("slot", use, class)
	s.add("slot name", use, flag(c.isName), flag(l == nil))
	s.add("slot first name", use, flag(c.isFirstName), c.wordiness, flag(l == nil))
	others := q.hintFor(c, ^s.tokens())
	s.add("slot hint", key(r), others.names, flag(others.end > 0), flag(l == nil))
	s.add("slot repeats", use, level(float32(c.distinct)/float32(max(c.Present, 1)), 0.3, 0.6, 0.99), flag(c.isQuantity()))
	for _, w := range c.words {
		s.add("slot header", use, w.key)
	}
	if l == nil {
		s.add("slot unnamed", key(r), class, c.place)
		s.add("slot unnamed use", use, c.place)
		for _, w := range c.words {
			s.add("slot unnamed header", key(r), w.key)
		}
		return s
	}
	anchor, before, after := &q.tokens[l.anchor], q.shapeAt(l.tokens.first()-1), q.shapeAt(l.tokens.end())
	s.include(l.part)
	s.add("slot strength", key(r), l.strength)
	s.add("slot end", use, anchor.affinities[c.at].end)
	s.add("slot rows", use, anchor.namesRows, flag(c.isName))
	s.add("slot word", use, anchor.key)
	s.add("slot word class", use, anchor.key, class)
	s.add("slot plural", use, flag(anchor.text[len(anchor.text)-1] == 's'), before)
	s.add("slot after", key(r), before)
	s.add("slot after two", use, q.shapeAt(l.tokens.first()-2), before)
	s.add("slot further after", key(r), q.shapeAt(l.tokens.first()-2))
	s.add("slot before", use, after)
	s.add("slot place", use, level(l.anchor, 1, 2, 4), flag(l.tokens.end() >= len(q.tokens)-1))
	for _, w := range c.words {
		s.add("slot pair", use, anchor.key, w.key)
	}
	return s
}

// places is how many of the best a ranking gives.
type places struct {
	*part
	k       int
	onlyKth bool
	tokens  mask
	bag     *bag
}

func (q *Question) placesFor() []places {
	var all []places
	for _, k := range [...]int{1, program.All} {
		p := places{part: q.model.newPart(), k: k, bag: q.bagFor(keyOf("places").with(key(k)))}
		p.add("places", key(k))
		all = append(all, p)
	}
	for _, a := range q.amounts {
		if a.form <= ordinal && a.number >= 2 && a.number <= maxPlaces && a.number == math.Trunc(a.number) {
			p := places{q.inContext(a.tokens, keyOf("places")), int(a.number), a.form == ordinal, a.tokens, q.bagFor(keyOf("places"))}
			p.add("places form", key(a.form), level(a.number, 6, 11))
			all = append(all, p)
		}
	}
	return all
}
