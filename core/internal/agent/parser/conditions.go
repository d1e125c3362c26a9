package parser

import (
	"math"
	"slices"
	"strconv"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/num"
)

const (
	conditionsPerToken = 10
	maxReadRows        = 100
	contextWindow      = 4
	maxRangeGap        = 2 // tokens between the two ends of a range
)

var comparisons = [...]string{"eq", "gt", "gte", "lt", "lte", "ne"}

// condition is a test that some words may state.
type condition struct {
	*part
	column *column
	where  toolbox.Condition
	tokens mask  // those that state its value
	link   *link // those that name its column, or nil
	// evidence sums up how it was found, for judging the reading.
	evidence key
	// selects tells that it picks values, so that another of the same column is an alternative.
	selects bool
	// isGuess tells that its words don't spell its value.
	isGuess bool
	rows    *toolbox.Matches
}

func (c *condition) used() mask {
	if c.link == nil {
		return c.tokens
	}
	return c.tokens | c.link.tokens
}

func (q *Question) proposeConditions(matches []match) {
	q.conditions = make([][]*condition, len(q.tokens))
	for _, m := range matches {
		q.proposeValue(m)
	}
	for i := range q.amounts {
		for _, c := range q.columns {
			q.proposeAmount(i, c)
		}
	}
	for _, c := range q.columns {
		if c.isStored() {
			q.proposeByHeader(c)
		}
	}
	for i := 0; i < len(q.conditions) && !q.wide; i++ {
		q.conditions[i] = best(q.conditions[i], conditionsPerToken, func(c *condition) float32 { return c.score + q.gainOf(c.used()) })
	}
}

// gainOf is the score of accounting for some tokens.
func (q *Question) gainOf(tokens mask) (gain float32) {
	for i := range tokens.tokens {
		gain += q.tokens[i].used.score
	}
	return gain
}

// propose adds a condition by itself, and with each link to its column. Its family says what kind of test it is.
func (q *Question) propose(c condition, family key) {
	at := c.tokens.first()
	alone := c
	alone.part = q.model.newPart()
	alone.include(c.part)
	alone.add("unnamed", family, key(c.column.class), c.column.place)
	q.conditions[at] = append(q.conditions[at], &alone)
	for _, l := range q.links[c.column] {
		distance := l.tokens.first() - c.tokens.end() + 1
		if l.anchor < at {
			distance = l.tokens.end() - 1 - at
		}
		// A value names its own column, so only a firm link close by adds to it.
		if l.tokens&c.tokens != 0 || c.selects && c.column.Type != field.Number && (l.strength < 2 || max(distance, -distance) > 3) {
			continue
		}
		named := c
		named.link, named.part = l, q.model.newPart()
		named.include(c.part)
		named.include(l.part)
		nearness := level(distance, -6, -4, -3, -2, -1, 1, 2, 3, 4, 6)
		named.add("named", family, nearness)
		named.add("named strength", family, l.strength)
		named.add("named op", keyOf(c.where.Op), q.tokens[l.anchor].key)
		named.add("named after", family, q.shapeAt(l.tokens.first()-1))
		q.conditions[at] = append(q.conditions[at], &named)
	}
}

// inContext returns a part with the words around some tokens, which tell what test they state.
func (q *Question) inContext(tokens mask, test key) *part {
	p, before, after := q.model.newPart(), tokens.first()-1, tokens.end()
	p.add("test", test)
	p.add("test after", test, q.shapeAt(before))
	p.add("test after two", test, q.shapeAt(before-1), q.shapeAt(before))
	p.add("test before", test, q.shapeAt(after))
	p.add("test before two", test, q.shapeAt(after), q.shapeAt(after+1))
	for i := max(0, before-contextWindow); i < before; i++ {
		p.add("test window", test, q.shapeAt(i))
	}
	p.add("test window ahead", test, q.shapeAt(after+1))
	p.add("test window ahead", test, q.shapeAt(after+2))
	return p
}

func (q *Question) proposeValue(m match) {
	first := &q.tokens[m.tokens.first()]
	where := toolbox.Condition{Field: m.column.Name, Op: "contains", Value: q.phraseOf(m)}
	if m.value != nil {
		where.Op, where.Value = "eq", m.value.text
	}
	evidence := key(m.way).with(m.closeness)
	isGuess := m.way == byMeaning || m.way == byTeaching || m.way == bySpelling && m.closeness == key(abbreviated)
	commonness := first.commonness
	for i := range m.tokens.tokens {
		commonness = min(commonness, q.tokens[i].commonness)
	}
	for _, negated := range [...]bool{false, true} {
		c := condition{column: m.column, where: where, tokens: m.tokens, evidence: evidence, selects: !negated, isGuess: isGuess}
		c.part = q.inContext(m.tokens, keyOf("value").with(flag(negated)))
		if negated {
			c.where = negation(where)
		}
		c.add("value", evidence, key(m.column.class))
		c.add("value case", key(m.way), flag(first.Capital), flag(first.Quote > 0))
		c.add("value common", key(m.way), commonness, key(m.column.class), flag(first.Capital || first.Quote > 0))
		c.add("value written", key(m.way), key(m.column.class), flag(first.Capital), flag(q.hasCapitals), flag(m.value != nil && m.value.text[0] < 'a'))
		c.add("value aside", key(m.way), first.aside, commonness)
		c.add("value rows", key(m.way), first.namesRows, flag(first.Capital))
		c.add("value hint", key(m.way), q.hintFor(m.column, ^m.tokens).names)
		q.addPolarity(c.part, m.tokens, negated)
		if m.column.class == prose {
			c.add("phrase", first.commonness, q.tokens[m.tokens.end()-1].commonness, flag(first.Capital || first.Quote > 0))
			c.add("phrase rows", q.tokens[m.tokens.end()-1].namesRows, first.aside)
			c.add("phrase word", first.key)
			c.add("phrase after", q.shapeAt(m.tokens.first()-1))
			c.add("phrase before", q.shapeAt(m.tokens.end()))
		}
		c.add("value chance", flag(q.isChanceMatch(m)))
		c.add("value length", key(m.way), level(m.tokens.end()-m.tokens.first(), 2, 3))
		c.add("value word", first.key, flag(m.way == wholly))
		c.add("value tie", key(m.way), key(first.tie), key(q.tokens[m.tokens.end()-1].tie))
		c.add("value edges", key(m.way), flag(q.continues(m.tokens.first()-1)), flag(q.continues(m.tokens.end())))
		c.add("value subject", key(m.way), q.subjectLevel(first))
		for i := max(0, m.tokens.first()-contextWindow); i < min(m.tokens.end()+contextWindow, len(q.tokens)); i++ {
			if !m.tokens.has(i) && m.column.class == prose {
				c.add("phrase cue", q.tokens[i].key)
			}
		}
		for _, w := range m.column.words {
			c.add("value header", w.key, q.shapeAt(m.tokens.first()-1))
		}
		if m.value != nil && m.way > partly {
			c.include(q.meansValue(first, m.value))
		}
		q.propose(c, keyOf("value").with(flag(m.column.class == prose)))
		if m.way == byTeaching {
			break
		}
	}
}

// addPolarity adds the words that tell whether a test is negated, which all kinds of test share.
func (q *Question) addPolarity(p *part, tokens mask, negated bool) {
	for i := max(0, tokens.first()-contextWindow); i < min(tokens.end()+3, len(q.tokens)); i++ {
		if negated && !tokens.has(i) && q.tokens[i].tie < inHeader {
			p.add("negated by", q.tokens[i].key, flag(i < tokens.first()))
		}
	}
}

func negation(where toolbox.Condition) toolbox.Condition {
	if where.Op == "eq" {
		where.Op = "ne"
		return where
	}
	return toolbox.Condition{Not: &where}
}

// continues reports whether token i looks like more of a name beside it.
func (q *Question) continues(i int) bool {
	return i >= 0 && i < len(q.tokens) && (q.tokens[i].Capital || q.tokens[i].Quote > 0)
}

// bounds is an amount as a column would hold it.
type bounds struct {
	field       string
	first, last any
	fit         key // how it lies to the column's values
}

// boundsOf returns the ways in which a column could hold an amount.
func (q *Question) boundsOf(a *amount, c *column) []bounds {
	switch {
	case c.class == date && c.isStored():
		return q.dateBounds(a, c)
	case a.form == years && c.Type == field.Number && c.isStored():
		first, _ := strconv.ParseFloat(a.first, 64)
		last, _ := strconv.ParseFloat(a.last, 64)
		if c.class != year && len(q.at(a.tokens.first())) == 2 { // "in their 30s"
			first = math.Mod(first, 100)
			last = first + 9
		}
		return []bounds{{c.Name, first, last, c.fitOf(first)}}
	case a.form == relative && c.class == year && len(a.first) > 4 && a.first[4:] == "-01-01" && a.last[4:] == "-12-31":
		x, _ := strconv.ParseFloat(a.first[:4], 64)
		return []bounds{{c.Name, x, x, c.fitOf(x)}}
	case a.isTime() || !c.isQuantity() && c.class != year:
		return nil
	}
	found := []bounds{{c.Name, a.number, a.number, c.fitOf(a.number)}}
	others := []float64{a.number / 1e3, a.number / 1e6, a.number / 1e9}
	if a.form == percentage || c.class == fraction {
		others = []float64{a.number / 100}
	}
	for _, x := range others {
		if !c.mayHold(a.number) && c.mayHold(x) && (a.form == scaled || a.form == percentage || a.number >= 1e4 || c.class == fraction) {
			found = append(found, bounds{c.Name, x, x, 10 + c.fitOf(x)})
		}
	}
	return found
}

func (c *column) mayHold(x float64) bool {
	return x >= c.low-num.Mul(math.Abs(c.low), 0.5) && x <= c.high+math.Abs(c.high)
}

func (c *column) fitOf(x float64) key {
	isInside := x >= c.low && x <= c.high
	return flag(c.mayHold(x)) + flag(isInside) + flag(isInside && slices.Contains(c.Numbers, x))
}

func (q *Question) dateBounds(a *amount, c *column) []bounds {
	firstYear, lastYear := field.FormatDate(c.low)[:4], field.FormatDate(c.high)[:4]
	dated := func(first, last string) bounds {
		return bounds{c.Name, first, last, 2 * flag(last[:4] >= firstYear && first[:4] <= lastYear)}
	}
	switch {
	case a.isUnclear:
		dayFirst := a.first[:5] + a.first[8:] + a.first[4:7]
		return []bounds{dated(a.first, a.last), dated(dayFirst, dayFirst)}
	case a.form == yearLike:
		return []bounds{dated(field.FormatNumber(a.number), field.FormatNumber(a.number))}
	case a.form == quarterName:
		return []bounds{{c.Name + toolbox.QuarterSuffix, a.number, a.number, 2}}
	case a.form == dayName:
		return []bounds{{c.Name + toolbox.WeekdaySuffix, a.days, nil, 2}}
	case a.form == monthName && firstYear == lastYear:
		return []bounds{dated(firstYear+a.first, firstYear+a.last)}
	case a.form == monthName && len(a.first) == len("-01"):
		return []bounds{{c.Name + toolbox.MonthSuffix, a.number, a.number, 2}}
	case a.isTime() && a.form != monthName && a.first != "":
		return []bounds{dated(a.first, a.last)}
	}
	return nil
}

// test returns the condition that compares a field with the bounds, which may be a range.
func (b bounds) test(op string) toolbox.Condition {
	where := toolbox.Condition{Field: b.field, Op: op, Value: b.first}
	switch {
	case op == "gt" || op == "lte":
		where.Value = b.last
	case op != "eq" && op != "ne":
	case b.last == nil:
		where.Op = "in"
	case b.first != b.last:
		where.Op, where.Value = "between", []any{b.first, b.last}
	}
	if op == "ne" && where.Op != op {
		return toolbox.Condition{Not: &where}
	}
	return where
}

func (q *Question) proposeAmount(at int, c *column) {
	a := &q.amounts[at]
	for _, b := range q.boundsOf(a, c) {
		for _, op := range comparisons {
			if b.last != nil || op == "eq" || op == "ne" {
				q.proposeComparison(condition{column: c, where: b.test(op), tokens: a.tokens, selects: op == "eq"}, op, a, b.fit)
			}
		}
	}
	if at+1 == len(q.amounts) || q.amounts[at+1].tokens.first()-a.tokens.end() > maxRangeGap || q.at(a.tokens.end()) == "or" {
		return
	}
	low, high := sharedParts(*a, q.amounts[at+1])
	lows, highs := q.boundsOf(&low, c), q.boundsOf(&high, c)
	for i := range min(len(lows), len(highs)) {
		if lows[i].field == highs[i].field && lows[i].last != nil {
			where := toolbox.Condition{Field: lows[i].field, Op: "between", Value: []any{lows[i].first, highs[i].last}}
			tokens := span(a.tokens.first(), high.tokens.end())
			q.proposeComparison(condition{column: c, where: where, tokens: tokens}, "between "+q.at(a.tokens.end()), &high, min(lows[i].fit, highs[i].fit))
		}
	}
}

// sharedParts gives the start of a range what only its end says, as in "March to May 2024" and "2 to 5 million".
func sharedParts(low, high amount) (amount, amount) {
	switch {
	case low.form == monthName && high.form == calendar:
		low.form, low.first, low.last = calendar, high.first[:4]+low.first, high.first[:4]+low.last
	case low.form <= money && high.form == scaled && low.number < high.unscaled:
		low.form, low.number = scaled, low.number*(high.number/high.unscaled)
	case low.form == plain && high.form == percentage:
		low.form = percentage
	}
	return low, high
}

func (q *Question) proposeComparison(c condition, op string, a *amount, fit key) {
	isTime, class := flag(c.column.isTime()), key(c.column.class)
	c.evidence = keyOf("amount").with(fit)
	c.part = q.inContext(c.tokens, keyOf(op).with(isTime))
	c.add("amount", key(a.form), class)
	c.add("amount fit", fit, flag(op == "eq"), class)
	c.add("amount op", key(a.form), keyOf(op), class)
	c.add("amount after", q.shapeAt(c.tokens.first()-1), keyOf(op))
	c.add("amount before", q.shapeAt(c.tokens.end()), q.shapeAt(c.tokens.end()+1), keyOf(op))
	c.add("amount after two", q.shapeAt(c.tokens.first()-2), q.shapeAt(c.tokens.first()-1), keyOf(op))
	// "Over" and "at least" share which way they point.
	for i := max(0, c.tokens.first()-contextWindow); i < c.tokens.first(); i++ {
		c.add("amount direction", q.tokens[i].key, keyOf(op[:2]))
	}
	near := q.hintFor(c.column, span(max(0, c.tokens.first()-3), min(c.tokens.end()+2, MaxTokens-1)))
	c.add("amount hint", near.names, q.hintFor(c.column, ^mask(0)).names)
	c.add("amount end", keyOf(op[:2]), near.end)
	if after := c.tokens.end(); q.at(after) == "or" || q.at(after) == "and" {
		c.add("amount onward", keyOf(q.at(after+1)), keyOf(op[:2]))
	}
	c.add("amount after class", q.shapeAt(c.tokens.first()-1), class)
	if a.form == spelled || a.form == ordinal {
		c.add("amount word", q.tokens[a.tokens.first()].key)
	}
	for _, w := range c.column.words {
		c.add("amount header", key(a.form), w.key)
		c.add("amount header op", flag(op == "eq"), w.key)
	}
	q.propose(c, keyOf("amount").with(isTime))
}

// proposeByHeader adds the tests that need no value: of a yes-or-no column, of presence, against 0, and against another column.
func (q *Question) proposeByHeader(c *column) {
	tests := []toolbox.Condition{{Op: "exists", Value: true}, {Op: "exists", Value: false}}
	switch {
	case c.class == boolean:
		tests = append(tests, toolbox.Condition{Op: "eq", Value: true}, toolbox.Condition{Op: "eq", Value: false})
	case c.class == zeroOrOne:
		tests = append(tests, toolbox.Condition{Op: "eq", Value: 1.0}, toolbox.Condition{Op: "eq", Value: 0.0})
	case c.isQuantity() && c.low <= 0:
		tests = append(tests, toolbox.Condition{Op: "gt", Value: 0.0}, toolbox.Condition{Op: "eq", Value: 0.0}, toolbox.Condition{Op: "lt", Value: 0.0})
	}
	hasGaps := flag(c.Present < len(q.All.Records))
	for _, l := range q.links[c] {
		for _, where := range tests {
			where.Field = c.Name
			denies := where.Value == false || where.Value == 0.0 && where.Op == "eq"
			test := keyOf(where.Op).with(flag(denies))
			proposed := condition{column: c, where: where, tokens: l.tokens, evidence: test.with(l.strength), selects: where.Op == "eq"}
			proposed.part = q.inContext(l.tokens, test)
			proposed.include(l.part)
			q.addPolarity(proposed.part, l.tokens, denies)
			proposed.add("header test end", test, q.tokens[l.anchor].affinities[c.at].end)
			proposed.add("header test", test, hasGaps, key(c.class))
			proposed.add("header test strength", test, l.strength)
			proposed.add("header test word", test, q.tokens[l.anchor].key)
			proposed.add("header test start", test, keyOf(q.tokens[l.anchor].text[:min(2, len(q.tokens[l.anchor].text))]), flag(l.likeness == sameStem))
			q.conditions[l.tokens.first()] = append(q.conditions[l.tokens.first()], &proposed)
		}
		for _, other := range q.columns {
			if other != c && other.isStored() && other.Type == c.Type && c.isOrdered() {
				q.proposeAgainst(c, l, other)
			}
		}
	}
}

func (q *Question) proposeAgainst(c *column, first *link, other *column) {
	for _, second := range q.links[other] {
		gap := second.tokens.first() - first.tokens.end()
		if gap < 0 || gap > 6 || first.strength+second.strength < 5 {
			continue
		}
		for _, op := range comparisons[:len(comparisons)-1] {
			where := toolbox.Condition{Field: c.Name, Op: op, Other: other.Name}
			proposed := condition{part: q.model.newPart(), column: c, where: where, tokens: first.tokens | second.tokens, evidence: keyOf("against")}
			proposed.include(first.part)
			proposed.include(second.part)
			proposed.add("against", keyOf(op), level(gap, 1, 2, 4))
			proposed.add("against strength", min(first.strength, second.strength))
			proposed.add("against range", flag(c.mayHold(other.high) || other.mayHold(c.high)))
			proposed.add("against after", keyOf(op), q.shapeAt(first.tokens.first()-1))
			proposed.add("against before", q.shapeAt(second.tokens.first()-1))
			for i := first.tokens.end(); i < second.tokens.first(); i++ {
				proposed.add("against by", keyOf(op), q.tokens[i].key)
			}
			q.conditions[first.tokens.first()] = append(q.conditions[first.tokens.first()], &proposed)
		}
	}
}
