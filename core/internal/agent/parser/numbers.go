package parser

import (
	"math"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/num"
)

var (
	smallNumbers = strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
		fifteen sixteen seventeen eighteen nineteen`)
	tens           = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
	ordinals       = strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth")
	ordinalEndings = strings.Fields("st nd rd th")
	multipliers    = map[string]float64{
		"dozen": 12, "hundred": 100, "k": 1e3, "thousand": 1e3, "grand": 1e3, "m": 1e6, "mn": 1e6, "mil": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9,
	}
)

// form is how a number or a time was written.
type form uint8

const (
	plain form = iota
	spelled
	ordinal
	money
	percentage
	scaled
	yearLike
	years // a decade or a century
	calendar
	relative
	monthName
	quarterName
	dayName
)

// amount is a number or a time in a question.
type amount struct {
	tokens mask
	form   form
	// isUnclear tells that a date's day and month may be either way round, as in 05/03/2024.
	isUnclear bool
	number    float64
	// unscaled is the number without its multiplier, which may have been a unit, as in "400m".
	unscaled float64
	// first and last are the ISO dates that a time starts and ends with. A day's name has the days instead.
	first, last string
	days        []any
}

func (a *amount) isTime() bool { return a.form >= years }

func (q *Question) findAmounts() {
	for i := 0; i < len(q.tokens); i++ {
		a, found := q.timeAt(i)
		if !found {
			a, found = q.numberAt(i)
		}
		if !found {
			continue
		}
		q.amounts = append(q.amounts, a)
		switch {
		case a.isTime():
			q.tieTokens(a.tokens, isDate)
		case a.form != ordinal && a.form != spelled || q.tokens[i].IsNumber():
			q.tieTokens(a.tokens, isNumber)
		}
		i = a.tokens.end() - 1
	}
}

// touches reports whether token i follows the one before it with no space.
func (q *Question) touches(i int) bool {
	return i > 0 && i < len(q.tokens) && q.tokens[i].Start == q.tokens[i-1].End
}

func (q *Question) numberAt(from int) (amount, bool) {
	a, i, sign := amount{}, from, 1.0
	if q.at(i) == "minus" || q.at(i) == "-" && !q.touches(i) && q.touches(i+1) {
		sign, i = -1, i+1
	}
	if strings.ContainsAny(q.at(i), "$€£¥₹") {
		a.form, i = money, i+1
	}
	if place := slices.Index(ordinals, q.at(i)); place >= 0 {
		return amount{tokens: span(from, i+1), form: ordinal, number: float64(place + 1)}, true
	}
	x, end := q.cardinalAt(i)
	switch {
	case end == i:
		return a, false
	case q.touches(end) && slices.Contains(ordinalEndings, q.at(end)):
		return amount{tokens: span(from, end+1), form: ordinal, number: x}, true
	case !q.tokens[i].IsNumber():
		a.form = spelled
	case a.form == plain && len(q.at(i)) == 4 && x >= 1500 && x <= 2100 && x == math.Trunc(x):
		a.form = yearLike
	}
	a.unscaled = sign * x
	for ; multipliers[q.at(end)] > 0; end++ {
		x, a.form = num.Mul(x, multipliers[q.at(end)]), scaled
	}
	if isPercentWord(q.at(end)) {
		a.form, end = percentage, end+1
	}
	a.tokens, a.number = span(from, end), sign*x
	return a, true
}

// cardinalAt returns i for its end if no number starts there.
func (q *Question) cardinalAt(i int) (x float64, end int) {
	if i >= len(q.tokens) {
		return 0, i
	}
	w := q.at(i)
	if q.tokens[i].IsNumber() {
		for _, mark := range []byte{'.', ','} {
			if x, isNumber := field.ParseNumber(w, mark); isNumber {
				return x, i + 1
			}
		}
		return 0, i
	}
	if n := slices.Index(smallNumbers, w); n >= 0 {
		return float64(n), i + 1
	}
	if n := slices.Index(tens, w); n >= 0 {
		next := i + 1 + int(flag(q.at(i+1) == "-"))
		if ones := slices.Index(smallNumbers[:10], q.at(next)); ones > 0 {
			return float64(20 + 10*n + ones), next + 1
		}
		return float64(20 + 10*n), i + 1
	}
	return q.fractionAt(i)
}

// fractionAt reads "half", and what comes before the multiplier in "a million" and "a quarter of a million".
func (q *Question) fractionAt(i int) (x float64, end int) {
	x, end = 1, i
	for words := 0; words < 4; words, end = words+1, end+1 {
		switch w := q.at(end); {
		case w == "half":
			x = 0.5
		case w == "quarter":
			x = 0.25
		case len(w) > 2 && multipliers[w] > 0 && end > i:
			return x, end
		case w != "a" && (w != "of" || end == i):
			words = 4
		}
	}
	if q.at(i) == "half" {
		return 0.5, i + 1
	}
	return 0, i
}
