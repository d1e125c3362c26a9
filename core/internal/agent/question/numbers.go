package question

import (
	"strconv"
	"strings"

	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/num"
)

// spelled has each number word's value, plus one.
var spelled = func() map[string]int {
	all := map[string]int{}
	for i, word := range strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen") {
		all[word] = 1 + i
	}
	for i, word := range strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety") {
		all[word] = 1 + 20 + 10*i
		all[strings.TrimSuffix(word, "y")+"ies"] = -(20 + 10*i)
	}
	return all
}()

// amount is a number or a date in a question.
type amount struct {
	from, to    int
	least, most float64 // they differ for a decade or a century
	date        string  // in ISO form, if it has a month
	scaled      bool    // by a word such as "million"
	money       bool
	isPeriod    bool // it can only be a time
}

func (a amount) mayBeYear() bool {
	return a.isPeriod || !a.scaled && !a.money && a.least >= 1000 && a.least <= 2200 && a.least == float64(int(a.least))
}

func (q *Question) amountAt(i int) (amount, bool) {
	if a, found := q.periodAt(i); found {
		return a, true
	}
	a, sign := amount{from: i}, 1.0
	if w := q.at(i); w == "minus" || w == "-" && i > 0 && q.Tokens[i].Start > q.Tokens[i-1].End && q.after(i-1) > i {
		sign, i = -1, i+1
	}
	if w := q.at(i); isOneOf(w, "$€£¥₹") {
		a.money, i = true, i+1
	}
	value, end := q.cardinalAt(i)
	if end == i {
		return a, false
	}
	for multiplier := multipliers[q.at(end)]; multiplier > 0; multiplier = multipliers[q.at(end)] {
		value, end, a.scaled = num.Mul(value, multiplier), end+1, true
		if more, next := q.cardinalAt(end); multiplier == 100 && spelled[q.at(end)] > 0 {
			value, end = value+more, next
		}
	}
	if q.at(end) == "%" || q.at(end) == "percent" {
		end++
	}
	a.to, a.least, a.most = end, sign*value, sign*value
	return a, true
}

// cardinalAt returns i for its end if no number starts there.
func (q *Question) cardinalAt(i int) (value float64, end int) {
	w := q.at(i)
	counts := func(i int) bool { return multipliers[q.at(i)] > 1 && len(q.at(i)) > 2 || units[q.at(i)].size > 0 }
	for phrase, fraction := range map[string]float64{"half a": 0.5, "half an": 0.5, "a half": 0.5, "a quarter of a": 0.25, "a quarter of an": 0.25, "quarter of a": 0.25, "a quarter": 0.25} {
		if end, found := q.says(i, phrase); found && counts(end) {
			return fraction, end
		}
	}
	value, isNumber := field.ParseNumber(w, '.')
	if !isNumber {
		value, isNumber = field.ParseNumber(w, ',')
	}
	switch {
	case (w == "a" || w == "an") && counts(i+1), w == "single" && q.namesAny(q.after(i)) >= byShortForm:
		return 1, i + 1
	case isNumber && q.Tokens[i].kind == number:
		return value, i + 1
	case spelled[w] <= 0:
		return 0, i
	}
	value, end = float64(spelled[w]-1), i+1
	if next := q.after(i); value >= 20 && spelled[q.at(next)] > 1 && spelled[q.at(next)] <= 10 {
		value, end = value+float64(spelled[q.at(next)]-1), next+1
	}
	if next, found := q.says(end, "and a half"); found {
		value, end = value+0.5, next
	}
	return value, end
}

func (q *Question) integerAt(i, digits int) (int, bool) {
	n, err := strconv.Atoi(q.at(i))
	return n, err == nil && len(q.at(i)) <= digits && (digits < 4 || len(q.at(i)) == 4)
}

// periodAt reads a decade, a century, a month or a day.
func (q *Question) periodAt(i int) (amount, bool) {
	years := func(first, count, to int) (amount, bool) {
		return amount{from: i, to: to, least: float64(first), most: float64(first + count - 1), isPeriod: true}, true
	}
	n, isNumber := strconv.Atoi(q.at(i))
	ending := i + 1
	if q.at(ending) == "'" {
		ending++
	}
	switch isDecade := isNumber == nil && q.at(ending) == "s" && n%10 == 0; {
	case isDecade && n >= 1000 && n%100 == 0 && n < 2000:
		return years(n, 100, ending+1)
	case isDecade && n >= 1000:
		return years(n, 10, ending+1)
	case isDecade && n < 100 && len(q.at(i)) == 2:
		return years(1930+(n+70)%100, 10, ending+1)
	case spelled[q.at(i)] < 0:
		return years(1900-spelled[q.at(i)], 10, i+1)
	case isNumber == nil && q.at(q.after(i+1)) == "century":
		return years(100*(n-1), 100, q.after(i+1)+1)
	case q.at(i) != "" && q.Tokens[i].kind == number && strings.Contains(q.at(i), "-"):
		_, isDate := field.ParseDate(q.at(i), false)
		year, _ := strconv.Atoi(q.at(i)[:4])
		a, _ := years(year, 1, i+1)
		a.date = q.at(i)
		return a, isDate
	}
	return q.dayAt(i)
}

// dayAt reads "May 2024", "3rd of May 2024", "May 3, 2024", and the first month of "March to May 2024".
func (q *Question) dayAt(from int) (amount, bool) {
	i, day := from, 0
	takeDay := func() {
		if n, ok := q.integerAt(i, 2); ok && day == 0 {
			if day, i = n, i+1; len(q.at(i)) == 2 && isOneOf(q.at(i), "st nd rd th") {
				i++
			}
		}
	}
	takeDay()
	if q.at(i) == "of" && day > 0 {
		i++
	}
	month := field.Month(q.at(i))
	if month == 0 {
		return amount{}, false
	}
	i++
	takeDay()
	end := i
	if w := q.at(i); w == "," || w == "of" || w == "." {
		i++
	}
	year, dated := q.integerAt(i, 4)
	if dated {
		end = i + 1
	} else if later, found := q.dayAt(i + 1); found && (rangeWords[q.at(i)] || q.at(i) == "and" || q.at(i) == "or") {
		year = int(later.least)
	}
	period, exists := field.Span(year, month, day)
	a := amount{from: from, to: end, least: float64(year), most: float64(year), date: field.FormatDate(period.From), isPeriod: true}
	if day == 0 && exists {
		a.date = a.date[:len("2006-01")]
	}
	return a, exists
}
