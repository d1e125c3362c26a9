package parser

import (
	"slices"
	"strings"
	"time"

	"github.com/toolsift/toolsift/core/internal/agent/program"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
)

// guide keeps a search to the derivations of a known program.
type guide struct {
	question *Question
	program  *program.Program
	tests    []knownTest
	matches  map[*condition]int // which of the tests a condition is, or -1
}

type knownTest struct {
	where  toolbox.Condition
	rows   []int32
	group  int
	isPart bool
}

func (q *Question) newGuide(p *program.Program) *guide {
	g := &guide{question: q, program: p, matches: map[*condition]int{}}
	add := func(where toolbox.Condition, group int, isPart bool) {
		alternatives := where.Or
		if values, isList := where.Value.([]any); isList && where.Op == "in" && !strings.HasSuffix(where.Field, toolbox.WeekdaySuffix) {
			for _, value := range values {
				alternatives = append(alternatives, toolbox.Condition{Field: where.Field, Op: "eq", Value: value})
			}
		}
		if alternatives == nil {
			alternatives = []toolbox.Condition{where}
		}
		for _, one := range alternatives {
			g.tests = append(g.tests, knownTest{one, q.rowsOf(&condition{where: one}).First(len(q.All.Records)), group, isPart})
		}
	}
	for group, where := range p.Where {
		add(where, group, false)
	}
	for _, where := range p.Parts {
		add(where, len(p.Where), true)
	}
	return g
}

// family tells apart the ops that could select the same rows by chance. The ways to name a value are one.
func family(where toolbox.Condition) string {
	switch {
	case where.Not != nil:
		return "ne"
	case where.Op == "contains" || where.Op == "in" || where.Op == "between":
		return "eq"
	}
	return where.Op + where.Other
}

func (g *guide) matchOf(c *condition) int {
	at, known := g.matches[c]
	if !known {
		at = slices.IndexFunc(g.tests, func(t knownTest) bool {
			name := t.where.Field
			if t.where.Not != nil {
				name = t.where.Not.Field
			}
			isSameColumn := name == c.column.Name || strings.HasPrefix(name, c.column.Name+".")
			return isSameColumn && family(t.where) == family(c.where) && slices.Equal(t.rows, g.question.rowsOf(c).First(len(t.rows)+1))
		})
		g.matches[c] = at
	}
	return at
}

// allowsLastTest checks a hypothesis whose earlier tests have passed.
func (g *guide) allowsLastTest(h *hypothesis) bool { return g.allowsTest(h.tests, len(h.tests)-1) }

func (g *guide) allowsTest(tests []test, i int) bool {
	at := g.matchOf(tests[i].condition)
	return at >= 0 && !slices.ContainsFunc(tests[:i], func(earlier test) bool {
		other := g.matchOf(earlier.condition)
		return other == at || (g.tests[other].group == g.tests[at].group) != (earlier.group == tests[i].group)
	})
}

// allows checks any hypothesis of a stage.
func (g *guide) allows(h *hypothesis, stage int) bool {
	for i := range h.tests {
		if !g.allowsTest(h.tests, i) {
			return false
		}
	}
	return len(h.tests) == len(g.tests) && (stage == 0 || g.allowsHead(h))
}

func (g *guide) allowsHead(h *hypothesis) bool {
	p := g.program
	if h.shape != (shape{p.Kind, p.Metric, p.Descending}) {
		return false
	}
	if p.Parts != nil && !g.tests[g.matchOf(h.tests[h.part].condition)].isPart {
		return false
	}
	for r, name := range [roleCount]string{measured: p.Field, grouped: p.By, shown: p.Show} {
		if s := h.slots[r]; s != nil && (s.column.Name != name || role(r) == grouped && s.column.unit != p.Unit) {
			return false
		}
	}
	return h.places == nil || h.places.k == p.K && h.places.onlyKth == p.OnlyKth
}

// TimeTest returns the test of a date column against one written time, or against the range of two. It
// lets a known program say "December" or "last month".
func (t *Table) TimeTest(name, op, written string, now time.Time) (toolbox.Condition, bool) {
	q := t.Read(&Model{}, written, now, false)
	at := slices.IndexFunc(t.columns, func(c *column) bool { return c.Name == name && c.isStored() })
	if q == nil || at < 0 || len(q.amounts) == 0 {
		return toolbox.Condition{}, false
	}
	low, high := sharedParts(q.amounts[0], q.amounts[len(q.amounts)-1])
	lows, highs := q.boundsOf(&low, t.columns[at]), q.boundsOf(&high, t.columns[at])
	if len(lows) == 0 || len(highs) == 0 {
		return toolbox.Condition{}, false
	}
	lows[0].last = highs[0].last
	return lows[0].test(op), true
}
