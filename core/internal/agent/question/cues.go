package question

import "slices"

// superlative is words such as "heaviest", "most recent" or "highest".
type superlative struct {
	from, to int
	scale    scale
	weak     bool // first, last, top or bottom, which give way to any other
}

func (s superlative) isGeneric() bool {
	return s.scale[len(s.scale)-1] == "any" || s.scale[len(s.scale)-1] == "-any"
}

// cues are the words that ask for work, among those that the conditions left.
type cues struct {
	count, sum, average, median, sort, each, common marks
	superlatives                                    []superlative
	// direction is 1 for rising and -1 for falling, if a word says so.
	direction                      int
	byTime, byName, reversed, rank bool
	howMany                        int // the token after "how many", or 0
	k                              amount
}

func (m *marks) any() bool { return m.overlaps(0, maxTokens) }

func (r Reading) free(i int) bool { return r.isWord(i) && !r.used[i] && r.Tokens[i].quote == 0 }

func (r Reading) findCues() (c cues) {
	for i := 0; i < len(r.Tokens); i++ {
		if !r.free(i) || r.inAside(i) {
			continue
		}
		w, previous, next := r.at(i), r.at(r.before(i)), r.at(r.after(i))
		ofField := graded(previous, "est") != nil || r.namesAny(r.before(i)) > 0 || previous == "by" || averageWords[previous]
		switch {
		case w == "how" && (next == "many" || next == "much"):
			c.count.add(i, i+2)
			c.howMany, i = i+2, i+1
		case (w == "count" || w == "tally" || w == "headcount" || w == "number" && (next == "of" || previous == "the" || previous == "total") || w == "no" && next == "." && r.at(i+2) == "of") && !ofField,
			w == "any" && previous == "there":
			c.count[i] = true
		case sumWords[w]:
			c.sum[i] = true
		case averageWords[w] && previous != "i" && (r.namesAny(i) == 0 || !r.hasOtherSuperlative(i)):
			c.average[i] = true
		case w == "median":
			c.median[i] = true
		case w == "per" || w == "each" || w == "breakdown":
			c.each[i] = true
		default:
			i = r.findOrder(&c, i)
		}
	}
	for i := range r.Tokens {
		a, found := r.amountAt(i)
		if found && r.free(i) && !r.used.overlaps(i, a.to) && c.k.to == 0 && !a.isPeriod && a.least >= 2 && a.least <= 1000 && a.least == float64(int(a.least)) &&
			(!r.inAside(i) || r.at(i-1) == "the" || r.at(i-1) == "just") && r.at(i-1) != "those" && r.at(i-1) != "these" && r.at(i) != "a" {
			c.k = a
		}
	}
	return c
}

// findOrder reads the words of order at i, and returns the last of them.
func (r Reading) findOrder(c *cues, i int) int {
	w, next := r.at(i), r.after(i)
	s := superlative{from: i, to: i + 1, scale: graded(w, "est"), weak: w == "first" || w == "last" || w == "top" || w == "bottom" || w == "final"}
	to, ranges := r.says(i+1, "to")
	if r.at(i+1) == "-" {
		to, ranges = r.says(i+2, "to")
	}
	switch {
	case sortWords[w] && (r.isSubject(i) && i > 0 && r.at(next) != "by" || r.at(next) == "by" && r.held[min(next+1, maxTokens-1)]): // "the largest order", "ordered by Ann"
	case sortWords[w] && r.at(next) != "of" || w == "order" || w == "reverse" || w == "reversed":
		c.sort[i], c.rank, c.reversed = true, c.rank || w[:2] == "ra", c.reversed || w[:2] == "re"
	case risingWords[w] || fallingWords[w]:
		c.sort[i], c.byTime, c.byName = true, c.byTime || w[:2] == "ch" || w == "timeline", c.byName || w[:2] == "al"
		if fallingWords[w] {
			c.direction = -1
		} else if c.direction == 0 {
			c.direction = 1
		}
	case ranges && (w == "a" || w == "z") && len(r.at(r.after(to-1))) == 1:
		c.sort.add(i, r.after(to-1)+1)
		c.byName, c.reversed = true, w == "z"
		return r.after(to - 1)
	case ranges && scales[w] != nil && scales[r.at(r.after(to-1))] != nil: // "low to high"
		s.scale, s.to = scales[w], r.after(to-1)+1
		c.sort.add(i, s.to)
		c.superlatives = append(c.superlatives, s)
		return s.to - 1
	case w == "busiest" || w == "commonest" || w == "rarest":
		c.common[i], s.scale = true, map[string]scale{"busiest": s.scale, "commonest": {"any"}, "rarest": {"-any"}}[w]
		c.superlatives = append(c.superlatives, s)
	case commonWords[w]:
		c.common[i] = true
	case s.scale == nil || r.at(i-1) == "at" && (w == "least" || w == "most") || r.isRelativeTime(i):
	case (w == "last" || w == "first") && r.namesTime(next) && !calendar[r.at(next)] && r.at(next) != "release" && r.at(next) != "releases" && (r.used[next] || r.hasOtherSuperlative(i)):
	default:
		if own := scales[r.at(next)]; own != nil && r.free(next) && (w == "most" || w == "least") {
			if s.scale, s.to = own, next+1; w == "least" {
				s.scale = own.reversed()
			}
			c.common[next] = commonWords[r.at(next)]
		}
		c.superlatives = append(c.superlatives, s)
		return s.to - 1
	}
	return i
}

func (r Reading) namesTime(i int) bool {
	return slices.ContainsFunc(r.columns, func(c *column) bool { return c.temporal && r.naming(c, i) >= bySynonym })
}

func (r Reading) hasOtherSuperlative(except int) bool {
	for i := range r.Tokens {
		if i != except && r.free(i) && (graded(r.at(i), "est") != nil || risingWords[r.at(i)] || fallingWords[r.at(i)]) {
			return true
		}
	}
	return false
}

// isRelativeTime finds "last year" and "the past 3 months". The engine has no clock to read them by.
func (q *Question) isRelativeTime(i int) bool {
	w, next := q.at(i), i+1
	if a, found := q.amountAt(next); found {
		next = a.to
	}
	return (w == "last" || w == "this" || w == "past") && calendar[q.at(next)] && (next > i+1 || w != "last" || q.at(i-1) != "the" || q.at(i-2) == "in") ||
		w == "ago" || w == "today" || w == "yesterday" || w == "recently" && q.at(i-1) != "most" && q.at(i-1) != "least"
}

// main returns the superlative that gives the order, and whether others make it a sort or turn it round.
func (c *cues) main(q *Question) (main *superlative, sorts, turned bool) {
	for i := range c.superlatives {
		if s := &c.superlatives[i]; main == nil || main.weak && !s.weak {
			main = s
		}
	}
	for i := range c.superlatives {
		s := &c.superlatives[i]
		if w := q.at(s.from); s != main && s.from > main.from {
			sorts = sorts || s.weak && s.from < main.to+5 && !auxiliaries[q.at(s.from-1)] || q.at(q.before(s.from)) == "to" || q.at(s.from-2) == "to"
			turned = turned || (w == "last" || w == "bottom") && s.from == main.to
		}
	}
	return main, sorts, turned
}
