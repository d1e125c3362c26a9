package main

import (
	"cmp"
	"slices"
)

// span is a run of basic blocks: one alone, a loop, or the whole function.
type span struct {
	first, last int
	parts       []*span // of a loop or the function
	entered     bool    // by its parent's table
	jumpedTo    bool
}

func (s *span) holds(b int) bool { return s.first <= b && b <= s.last }

// hasTable reports whether a loop can be entered elsewhere than at its top.
func (s *span) hasTable() bool {
	return len(s.parts) > 0 && slices.ContainsFunc(s.parts[1:], func(part *span) bool { return part.entered })
}

// loops picks the spans that become real loops, the shortest first. They nest, and no two start together.
func (f *function) loops() (chosen []span) {
	var found []span
	for b := range f.blocks {
		for _, to := range f.successors(b) {
			if s := (span{first: to, last: b}); to > 0 && to <= b && f.isTight(s) {
				found = append(found, s)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b span) int { return cmp.Compare(a.last-a.first, b.last-b.first) })
	for _, s := range found {
		if !slices.ContainsFunc(chosen, func(inner span) bool { return s.holds(inner.first) != s.holds(inner.last) }) {
			chosen = append(slices.DeleteFunc(chosen, func(inner span) bool { return inner.first == s.first }), s)
		}
	}
	return chosen
}

// isTight reports whether a span can be run through without a call, beside which a jump's cost is small.
func (f *function) isTight(s span) bool {
	reached := map[int]bool{s.first: true}
	for b := s.first; b < s.last; b++ {
		if reached[b] && !f.blocks[b].calls {
			for _, to := range f.successors(b) {
				reached[to] = true
			}
		}
	}
	return reached[s.last] && !f.blocks[s.last].calls
}

// nest fills in a span's parts.
func (s *span) nest(loops []span) *span {
	for b := s.first; b <= s.last; {
		part := &span{first: b, last: b}
		if at := slices.IndexFunc(loops, func(loop span) bool { return loop.first == b }); at >= 0 && b > s.first {
			part = loops[at].nest(loops)
		}
		s.parts, b = append(s.parts, part), part.last+1
	}
	return s
}

func (s *span) partWith(b int) *span {
	return s.parts[slices.IndexFunc(s.parts, func(part *span) bool { return part.holds(b) })]
}

// enter puts a block in the tables that lead to it from the top of a span.
func (s *span) enter(b int) {
	for len(s.parts) > 0 {
		s = s.partWith(b)
		s.entered = true
	}
}

// connect notes a jump between two blocks of a span.
func (s *span) connect(from, to int) {
	switch part := s.partWith(to); {
	case part.holds(from) && len(part.parts) > 0:
		part.connect(from, to)
	case to > from:
		part.jumpedTo = true
		part.enter(to)
	default:
		s.enter(to)
	}
}
