package question

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/text"
)

func phrasesOf(lines string) map[string]string {
	phrases := map[string]string{}
	for line := range strings.Lines(lines) {
		op, list, _ := strings.Cut(strings.TrimSpace(line), ": ")
		for phrase := range strings.SplitSeq(list, ", ") {
			phrases[phrase] = op
		}
	}
	return phrases
}

var (
	// The words before an amount, and after it.
	comparators = phrasesOf(`gt: over, above, exceeding, exceed, exceeds, beyond, past, after, post, upwards of, north of, in excess of, >, top, tops, topping, clears, clear, cleared, passed, surpass, surpassed, beat, beats, crossed, breaks
		gte: at least, since, since before, minimum, minimum of, min, > =, ≥, starting from, starting at, on or after, in or after, at or above, reach, reaches, reached, hit
		lt: under, below, beneath, before, prior to, pre, predate, predates, predating, sub, south of, short of, <
		lte: at most, up to, until, till, through, within, inside, by, maximum, maximum of, max, max of, < =, ≤, on or before, in or before, at or below, capped at
		ne: ! =, < >
		eq: exactly, precisely, equal to, =`)
	followers = phrasesOf(`gte: +, plus, or more, or over, or above, or up, and up, and over, and above, and beyond, or after, and after, or since, onward, onwards, and onward, and onwards, minimum, or so
		lte: or less, or under, or below, and under, and below, or before, and before, max, maximum, tops, at most, at the most`)
	comparatorOrder = longestFirst(comparators)
	followerOrder   = longestFirst(followers)
	rangeWords      = text.SetOf("to through thru until till - –")
	timeWords       = text.SetOf("before after since until till through pre post prior during by predate predates predating")
	sizeWords       = text.SetOf("over under above below exceeding")
	inclusiveness   = text.SetOf("inclusive inclusively")
)

func longestFirst(phrases map[string]string) []string {
	order := slices.Sorted(maps.Keys(phrases))
	slices.SortFunc(order, func(a, b string) int { return strings.Compare(strconv.Itoa(99-len(a))+a, strconv.Itoa(99-len(b))+b) })
	return order
}

// comparison is an amount with the words around it.
type comparison struct {
	amount
	upper *amount // of a range
	op    string
	scale scale // of a word such as "heavier", which makes op gt or gte mean more of that
	cues  marks
	start int // of its first word
	timed bool
}

func (q *Question) proposeAmounts() {
	for i := 0; i < len(q.Tokens); i++ {
		a, found := q.amountAt(i)
		if !found || q.Tokens[i].quote > 0 || q.at(i-1) == "those" || q.at(i-1) == "these" {
			continue
		}
		c := q.comparisonOf(a)
		first := len(q.options)
		for _, column := range q.columns {
			if column.Type == field.Number || column.Type == field.Date {
				q.proposeAmount(c, column)
			}
		}
		rankByEvidence(q.options[first:])
		i = c.to - 1
	}
}

// rankByEvidence tells each field whether the words suit another better.
func rankByEvidence(options []*option) {
	var most float32
	inRange := 0
	for _, o := range options {
		if most = max(most, o.evidence); o.inRange {
			inRange++
		}
	}
	for _, o := range options {
		o.signals.Add("field.evidence", min(o.evidence, 1))
		o.signals.Add("field.behind the best", most-o.evidence)
		o.signals.Flag("field.the only one in range", o.inRange && inRange == 1 && o.firm)
		o.signals.Flag("field.not the best", o.evidence < most)
	}
}

func (q *Question) comparisonOf(a amount) comparison {
	c := comparison{amount: a, start: a.from}
	lead := a.from
	for w := q.at(lead - 1); w == "the" || w == "'" || w == "year" || w == "-" || w == "a" || w == "an" || w == "about"; w = q.at(lead - 1) {
		lead--
	}
	for _, phrase := range comparatorOrder {
		from := lead - strings.Count(phrase, " ") - 1
		if _, found := q.says(from, phrase); found && (phrase != "top" || q.at(from-1) == "that") && (phrase != "by" && phrase != "through" || a.mayBeYear()) {
			c.op, c.start = comparators[phrase], from
			break
		}
	}
	if q.at(lead-1) == "than" || q.at(lead-1) == "then" {
		q.readComparative(&c, lead-1)
	}
	c.timed = timeWords[q.at(c.start)] || c.op == "" && (q.at(lead-1) == "in" || q.at(lead-1) == "from" || q.at(lead-1) == "during")
	c.cues.add(c.start, a.from)
	for i := c.start; i < a.from; i++ {
		c.cues[i] = q.namesAny(i) == 0 || q.isGrammar(i)
	}
	if c.op == "" {
		q.readRange(&c, q.at(lead-1) == "between")
		c.cues.add(lead-1, lead)
		c.cues[max(lead-1, 0)] = q.at(lead-1) == "between"
	}
	if c.op == "" || c.op == "eq" {
		q.readFollower(&c)
	}
	return c
}

// readComparative reads "heavier than", "less expensive than", "more stars than" and "no more than".
func (q *Question) readComparative(c *comparison, than int) {
	for i := than - 1; i >= than-4 && q.isWord(i); i-- {
		if c.scale = graded(q.at(i), "er"); c.scale == nil {
			continue
		}
		if own := scales[q.at(i+1)]; own != nil && q.at(i) == "more" {
			c.scale = own
		} else if own != nil && q.at(i) == "less" {
			c.scale = own.reversed()
		}
		if c.op, c.start = "gt", i; q.at(i-1) == "no" || q.at(i-1) == "not" {
			c.op, c.start = "lte", i-1
		}
		return
	}
}

// pastUnit steps over the words that say what an amount counts.
func (q *Question) pastUnit(i int) int {
	for start := i; i < start+4 && ((q.at(i) == "-" || q.at(i) == "of" && i > start) && q.namesAny(i+1) > 0 || q.namesAny(i) > 0 || units[q.at(i)].size > 0); {
		i++
	}
	return i
}

func (q *Question) readRange(c *comparison, between bool) {
	for _, link := range [...]int{c.to, q.pastUnit(c.to)} {
		next := link + 1
		if q.at(next) == "the" {
			next++
		}
		upper, found := q.amountAt(next)
		if !found || !rangeWords[q.at(link)] && (q.at(link) != "and" || !between) {
			continue
		}
		if upper.least < 100 && c.mayBeYear() && !upper.isPeriod { // 2014-17
			upper.least += num.Mul(math.Floor(c.least/100), 100)
			upper.most = upper.least
		}
		if factor := multipliers[q.at(upper.to-1)]; upper.scaled && !c.scaled && c.least*factor <= upper.least { // 5 to 10k
			c.least, c.scaled = c.least*factor, true
		}
		if upper.most < c.least && upper.date == "" && c.date == "" {
			c.least, c.most, upper.least, upper.most = upper.least, upper.most, c.least, c.most
		}
		c.op, c.upper, c.to = "between", &upper, upper.to
		for i := c.to; i < min(c.to+5, len(q.Tokens)); i++ {
			c.cues[i] = inclusiveness[q.at(i)]
		}
		return
	}
}

func (q *Question) readFollower(c *comparison) {
	for at := c.to; at <= q.pastUnit(c.to); at++ {
		for _, phrase := range followerOrder {
			if end, found := q.says(at, phrase); found && phrase != "or so" {
				c.op = followers[phrase]
				c.cues.add(at, end)
				return
			}
		}
		if s := graded(q.at(at+1), "er"); s != nil && (q.at(at) == "or" || q.at(at) == "and") && q.at(at+2) != "than" {
			c.op, c.scale = "gte", s
			c.cues.add(at, at+2)
			return
		}
	}
	if q.at(c.from-1) == "from" && q.at(c.to) == "on" && (!q.isWord(c.to+1) || auxiliaries[q.at(c.to+1)] || mentionVerbs[q.at(c.to+1)]) {
		c.op = "gte"
	}
}

// evidenceNear adds up the words from i on, in one direction, that name a field.
func (q *Question) evidenceNear(c *column, i, step int, cues *marks) (evidence float32) {
	for strays, weight := 0, float32(1); q.at(i) != "" && strays < 3; i += step {
		w, strength := q.at(i), q.naming(c, i)
		if s := scales[w]; s != nil && !vagueWords[w] {
			fit, _ := s.fit(c)
			strength = max(strength, fit*bySynonym)
		}
		switch {
		case strength > 0.1:
			evidence, cues[i] = evidence+num.Mul(strength, weight), true
		case cues[i] || w == "-" || q.namesAny(i) > 0 && step > 0 && evidence > 0 || units[w].size > 0:
		case !q.isWord(i) || q.Tokens[i].kind == number || connectives[w] || q.asksForWork(i) && w != "count" && w != "total" && w != "last" && w != "first" || step > 0 && (auxiliaries[w] || w == "by" || w == "with" || w == "that"):
			return evidence
		case step < 0 && isFunction(w):
			weight *= 0.95
		default:
			strays, weight = strays+1, weight*0.7
		}
	}
	return evidence
}

// convert gives an amount in a field's own unit. It fails if the units are of different things.
func (q *Question) convert(c comparison, a amount, column *column) (least, most float64, ok bool) {
	factor, w := 1.0, q.at(q.after(c.to-1))
	u, hasUnit := units[w]
	switch {
	case w == "m" && (a.money || column.unit.attribute != "length" && !column.attributes["height"] || column.max < a.least/10):
		factor, a.scaled = 1e6, true
	case !hasUnit || column.temporal && w == "year":
	case column.unit.attribute == u.attribute:
		factor = u.size / column.unit.size
	case column.temporal || q.naming(column, q.after(c.to-1)) < byName && (column.unit.attribute != "" || !column.measures(u)):
		return 0, 0, false
	case a.least < column.min || a.least > column.max:
		return 0, 0, q.naming(column, q.after(c.to-1)) == byName // its unit is unknown, and can't be this one
	}
	if a.scaled || a.least > 100*column.max {
		if factor /= column.multiplier; column.unit == units["m"] && a.least*factor >= 1e5 && column.max < 1e4 {
			factor /= 1e6
		}
	}
	tidy := func(x float64) float64 {
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x*factor, 'g', 12, 64), 64)
		return x
	}
	return tidy(a.least), tidy(a.most), true
}

// bounds returns the first and the last value that an amount stands for in a field.
func (q *Question) bounds(c comparison, a amount, column *column) (least, most any, ok bool) {
	switch x, y, converts := q.convert(c, a, column); {
	case !converts || a.isPeriod && !column.temporal || column.Type == field.Number && a.date != "" || column.temporal && !a.mayBeYear() && !c.timed:
		return nil, nil, false
	case column.Type == field.Number && x == 0 && a.least != 0:
		return a.least, a.most, true
	case column.Type == field.Number:
		return x, y, true
	case a.date != "":
		return a.date, a.date, true
	}
	return field.FormatNumber(a.least), field.FormatNumber(a.most), a.mayBeYear()
}

var opposites = map[string]string{"gt": "lt", "gte": "lte", "lte": "gte"}

func (q *Question) proposeAmount(c comparison, column *column) {
	least, most, ok := q.bounds(c, c.amount, column)
	if c.upper != nil && ok {
		_, most, ok = q.bounds(c, *c.upper, column)
	}
	cues, op := c.cues, c.op
	evidence := q.evidenceNear(column, c.to, 1, &cues) + num.Mul(0.9, q.evidenceNear(column, c.from-1, -1, &cues))
	if c.scale != nil {
		fit, rising := c.scale.fit(column)
		if evidence += fit; !rising {
			op = opposites[op]
		}
		ok = ok && (fit > 0 || evidence > 0 || column.temporal && c.scale[len(c.scale)-1] == "any")
	}
	if c.money && (column.attributes["price"] || column.attributes["money"]) {
		evidence++
	}
	// An amount so far past every value is in another unit.
	if x, isNumber := least.(float64); isNumber && x > 1000*column.max && column.max > 0 {
		return
	}
	if !ok || column.lengthOf != nil && q.naming(column, q.pastUnit(c.to)-1) == 0 && q.naming(column, c.to+1) == 0 {
		return
	}
	where := toolbox.Condition{Field: column.Name, Op: op, Value: least}
	switch {
	case op == "gt" || op == "lte":
		where.Value = most
	case (op == "" || op == "eq") && least == most:
		where.Op = "eq"
	case op != "lt" && op != "gte" && op != "ne":
		where.Op, where.Value = "between", []any{least, most}
	}
	if next := q.after(c.to - 1); units[q.at(next)].size > 0 {
		cues[next] = true
	}
	isYear := column.temporal && c.mayBeYear()
	if column.temporal && !isYear && column.Type == field.Number && column.min > 1000 || evidence == 0 && (column.identifies || column.temporal && sizeWords[q.at(c.start)] && !c.isPeriod) {
		return
	} else if isYear && column.attributes["origin"] {
		evidence += 0.2
	}
	if evidence == 0 && c.op == "" && !isYear {
		return
	}
	o := q.propose(isAmount, c.from, c.to, column, where)
	o.cues, o.evidence, o.firm = cues, evidence, c.op != "" || isYear
	x, isNumber := least.(float64)
	o.inRange = !isNumber || x >= column.min && x <= column.max
	s := &o.signals
	s.Flag("amount.compared", c.op != "")
	s.Flag("amount.a year of a date", isYear)
	s.Flag("amount.a time of a quantity", column.isQuantity() && c.mayBeYear() && (c.timed || c.op == ""))
	s.Flag("amount.out of range", !o.inRange)
	s.Flag("amount.no field is named", evidence == 0 && !isYear)
	s.Flag("amount.like a k", c.op == "" && !isYear && (graded(q.at(c.from-1), "est") != nil || graded(q.at(c.to), "est") != nil || q.at(c.from-1) == "the"))
	s.Flag("amount.one", q.at(c.from) == "one" && q.namesAny(c.to) == 0)
	s.Flag("amount.of items", column.lengthOf != nil)
}
