package question

import (
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
)

type stage uint8

const (
	conditions stage = iota
	operation
	leftovers
	done
)

// Reading is a question as far as it has been read: first its conditions from left to right, then
// the work that it asks for, and then the words that are left. A copy goes on by itself.
type Reading struct {
	*Question
	// Work is nil if the question asks for none that the tools can do.
	Work *Work

	stage  stage
	next   int
	taken  []*option
	held   marks // the conditions' own words
	used   marks // those and their cues, and the work's
	unread marks
	passed marks // words that are taken to set no condition
	nouns  marks // those of them that name the documents
}

// Choice is one way to go on reading.
type Choice struct {
	Signals Signals
	Reading Reading
}

// Read starts a reading.
func (q *Question) Read() Reading {
	r := Reading{Question: q}
	if len(q.Tokens) > maxTokens {
		r.stage = done
	}
	return r
}

// Choices returns the ways to go on. If there are none it returns the finished reading.
func (r Reading) Choices() ([]Choice, Reading) {
	for r.stage != done {
		var choices []Choice
		switch {
		case r.stage == operation:
			choices = r.workChoices()
		case r.next >= len(r.Tokens):
			r.stage++
			continue
		case r.stage == conditions:
			choices = r.conditionChoices()
		default:
			choices = r.leftoverChoices()
		}
		if len(choices) > 1 {
			return choices, r
		}
		r = choices[0].Reading
	}
	return nil, r
}

func (r Reading) conditionChoices() []Choice {
	skipped := r
	skipped.next++
	choices := []Choice{{Reading: skipped}}
	for _, o := range r.options {
		if o.from != r.next || r.used[o.from] && !r.Tokens[o.from].Capital && o.kind != isAmount {
			continue
		}
		choice := Choice{slices.Clone(o.signals), r}
		next := &choice.Reading
		next.next, next.taken = o.to, append(slices.Clip(r.taken), o)
		next.held.add(o.from, o.to)
		next.used.add(o.from, o.to)
		next.used.join(&o.cues)
		if n := len(r.taken); n > 0 && r.listed(r.taken[n-1], o) {
			choice.Signals.Flag("option.listed with its like", r.taken[n-1].kind == o.kind && r.taken[n-1].column == o.column)
			choice.Signals.Flag("option.listed with its unlike", r.taken[n-1].kind != o.kind || r.taken[n-1].column != o.column)
		}
		if !o.firm && len(r.taken) > 0 {
			choice.Signals.Flag("loose.leaves nothing", len(next.Matches()) == 0)
		}
		choices = append(choices, choice)
	}
	return choices
}

// listed reports whether two conditions are items of one list.
func (r Reading) listed(a, b *option) bool {
	joined := false
	for i := a.to; i < b.from; i++ {
		w := r.at(i)
		if joins := w == "," || w == "or" || w == "and" || w == "nor" || w == "/" || w == "&" || w == "plus"; joins {
			joined = true
		} else if !r.partsList(i) && w != "in" {
			return false
		}
	}
	return joined
}

// between returns the first of some words that stands between two conditions, and isn't a cue of theirs.
func (r Reading) between(a, b *option, words ...string) bool {
	for i := a.to; i < b.from; i++ {
		if slices.Contains(words, r.at(i)) && !a.cues[i] && !b.cues[i] {
			return true
		}
	}
	return false
}

// alternatives reports whether the conditions i-1 and i are joined by "or", or as good as.
func (r Reading) alternatives(i int) bool {
	a, b := r.taken[i-1], r.taken[i]
	sameField := a.kind == b.kind && a.column == b.column
	switch {
	case r.Tokens[a.from].clause != r.Tokens[b.from].clause && !r.listed(a, b):
		return r.between(a, b, "or") && sameField
	case r.between(a, b, "or", "nor") || r.listed(a, b) && r.between(a, b, "/"):
		return true
	case !sameField || r.between(a, b, "not", "but", "no", "without", "except"):
		return false
	case r.between(a, b, "plus"):
		return true
	case r.listed(a, b) && !r.between(a, b, "and", "&") && i+1 < len(r.taken):
		return r.listed(b, r.taken[i+1]) && r.alternatives(i+1)
	case a.kind == isTitle || a.kind == isValue && a.column.Type == field.Keyword || a.kind == isAmount && isPoint(a) && isPoint(b):
		return true // no document could be both
	}
	if _, negated := r.negator(i - 1); negated && r.listed(a, b) {
		return false
	}
	for j := range r.Tokens {
		_, anyOf := r.says(j, "least one of")
		if w := r.at(j); r.listed(a, b) && (anyOf || w == "either" || w == "any" && r.at(j+1) == "of" || w == "combined" || w == "one" && r.at(j+1) == "list") {
			return true
		}
	}
	return false
}

func isPoint(o *option) bool { return o.where.Op == "eq" || o.where.Op == "between" }

const negationReach = 7

// negator finds the word that denies condition i.
func (r Reading) negator(i int) (at int, found bool) {
	o := r.taken[i]
	for at = o.from - 1; at >= max(0, o.from-negationReach) && !r.held[at] && r.Tokens[at].clause == r.Tokens[o.from].clause; at-- {
		w, next := r.at(at), r.at(at+1)
		if !o.cues[at] && (i == 0 || !r.taken[i-1].cues[at]) && (negators[w] || next == "than" && (w == "other" || w == "rather") || next == "from" && (w == "apart" || w == "aside") || w == "out" && (r.at(at-1) == "leaving" || r.at(at-1) == "leave") || w == "but" && r.at(at-1) == "anything") {
			return at, true
		}
	}
	// "X isn't mentioned", "dogs aren't allowed", "that X doesn't serve"
	for at = o.to; at < o.to+3 && r.at(at) != "" && !r.held[at]; at++ {
		isLast := auxiliaries[r.at(at-1)] && !r.held.overlaps(at, min(at+negationReach, maxTokens)) && (r.at(o.from-1) == "that" || r.at(o.from-1) == "which")
		if r.at(at) == "not" && (o.cues[min(at+1, maxTokens-1)] || o.kind == isFlag && permitting[r.at(at+1)] || isLast) {
			return at, true
		}
	}
	return 0, false
}

// Where returns the conditions as one, or nil if there are none.
func (r Reading) Where() *toolbox.Condition {
	where, _ := r.combine()
	return where
}

// Matches returns the documents that meet the conditions so far.
func (r Reading) Matches() []int32 {
	where := r.Where()
	if where == nil {
		return r.All.Records
	}
	key := Describe(*where)
	if _, known := r.matches[key]; !known {
		if found, err := r.Filter(r.All, *where); err == nil {
			r.matches[key] = found.Set.Records
		}
	}
	return r.matches[key]
}

// isPairOfPairs finds "red cars or blue vans" from condition i on.
func (r Reading) isPairOfPairs(i int) bool {
	if i+3 >= len(r.taken) {
		return false
	}
	a, b, c, d := r.taken[i], r.taken[i+1], r.taken[i+2], r.taken[i+3]
	return a.column == c.column && b.column == d.column && a.column != b.column && r.between(b, c, "or") && !r.alternatives(i+1) && !r.alternatives(i+3)
}

// combine also returns the words that joined and denied the conditions.
func (r Reading) combine() (*toolbox.Condition, marks) {
	var all []toolbox.Condition
	var joiners marks
	for i := 0; i < len(r.taken); {
		if r.isPairOfPairs(i) {
			pair := func(i int) toolbox.Condition {
				return toolbox.Condition{And: []toolbox.Condition{r.taken[i].where, r.taken[i+1].where}}
			}
			if _, negated := r.negator(i); !negated {
				all, i = append(all, toolbox.Condition{Or: []toolbox.Condition{pair(i), pair(i + 2)}}), i+4
				continue
			}
		}
		var group []toolbox.Condition
		at, negated := r.negator(i)
		joiners[at] = joiners[at] || negated
		for start := i; i < len(r.taken) && (i == start || r.alternatives(i)); i++ {
			where := r.taken[i].where
			if own, denied := r.negator(i); denied && i > start {
				if joiners[own] = true; !negated {
					where = denial(where)
				}
			}
			if !slices.ContainsFunc(group, func(other toolbox.Condition) bool { return Describe(other) == Describe(where) }) {
				group = append(group, where)
			}
		}
		where := group[0]
		if len(group) > 1 {
			where = toolbox.Condition{Or: group}
		}
		if negated {
			where = denial(where)
		}
		if !slices.ContainsFunc(all, func(other toolbox.Condition) bool { return Describe(other) == Describe(where) }) {
			all = append(all, where)
		}
	}
	switch len(all) {
	case 0:
		return nil, joiners
	case 1:
		return &all[0], joiners
	}
	return &toolbox.Condition{And: all}, joiners
}

func denial(where toolbox.Condition) toolbox.Condition { return toolbox.Condition{Not: &where} }
