package parser

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/toolsift/toolsift/core/internal/ingest/field"
)

// These say how many periods from now.
var (
	nearDays    = map[string]int{"yesterday": -1, "today": 0, "tomorrow": 1}
	nearPeriods = map[string]int{"last": -1, "previous": -1, "past": -1, "this": 0, "current": 0, "next": 1, "coming": 1}
)

func (q *Question) timeAt(i int) (amount, bool) {
	for _, read := range [...]func(int) (amount, bool){q.writtenDateAt, q.yearsAt, q.quarterAt, q.spelledDateAt, q.dayNameAt, q.relativeAt} {
		if a, found := read(i); found {
			return a, true
		}
	}
	return amount{}, false
}

func (q *Question) integerAt(i, leastDigits, mostDigits int) (int, bool) {
	n, err := strconv.Atoi(q.at(i))
	return n, err == nil && len(q.at(i)) >= leastDigits && len(q.at(i)) <= mostDigits
}

func between(tokens mask, of form, first, last time.Time) amount {
	return amount{tokens: tokens, form: of, first: first.Format(time.DateOnly), last: last.Format(time.DateOnly)}
}

// writtenDateAt reads 2024-05, 2024-05-31, and a date with slashes, in each way that it can be read.
func (q *Question) writtenDateAt(i int) (amount, bool) {
	end := i + 1
	if q.at(i+1) == "/" && q.at(i+3) == "/" && i+5 <= len(q.tokens) {
		end = i + 5
	}
	written := q.source(span(i, end))
	if !q.tokens[i].IsNumber() || !strings.ContainsAny(written, "-/") {
		return amount{}, false
	}
	monthFirst, fitsMonthFirst := field.ParseDate(written, false)
	dayFirst, fitsDayFirst := field.ParseDate(written, true)
	if !fitsMonthFirst {
		monthFirst = dayFirst
	}
	iso := field.FormatDate(monthFirst.From)
	if len(written) == len("2006-01") {
		iso = written
	}
	isUnclear := fitsDayFirst && monthFirst != dayFirst && len(iso) == len(time.DateOnly)
	return amount{tokens: span(i, end), form: calendar, isUnclear: isUnclear, first: iso, last: iso}, fitsMonthFirst || fitsDayFirst
}

// yearsAt reads a decade or a century.
func (q *Question) yearsAt(i int) (amount, bool) {
	from := func(first, count, end int) (amount, bool) {
		return amount{tokens: span(i, end), form: years, first: strconv.Itoa(first), last: strconv.Itoa(first + count - 1)}, true
	}
	n, isNumber := q.integerAt(i, 2, 4)
	isDecade := isNumber && q.at(i+1) == "s" && n%10 == 0
	spelledDecade := slices.Index(tens, strings.TrimSuffix(q.at(i), "ies")+"y")
	switch {
	case isDecade && n >= 1000 && n%100 == 0 && n < 2000:
		return from(n, 100, i+2)
	case isDecade && n >= 1000:
		return from(n, 10, i+2)
	case isDecade && n < 100:
		return from(1930+(n+70)%100, 10, i+2)
	case spelledDecade >= 0 && strings.HasSuffix(q.at(i), "ies"):
		return from(1920+10*spelledDecade, 10, i+1)
	case isNumber && q.at(i+2) == "century":
		return from(100*(n-1), 100, i+3)
	}
	return amount{}, false
}

// yearAfter reads the year in "May 2024", "May of 2024" and "May 3, 2024".
func (q *Question) yearAfter(i int) (year, end int, found bool) {
	at := i + int(flag(q.at(i) == "," || q.at(i) == "of" || q.at(i) == "-"))
	if year, found = q.integerAt(at, 4, 4); found {
		return year, at + 1, true
	}
	return 0, i, false
}

// quarterAt reads "Q3", "Q3 2024", "2024 Q3" and "the third quarter of 2024".
func (q *Question) quarterAt(from int) (amount, bool) {
	i := from
	year, yearFirst := q.integerAt(i, 4, 4)
	if yearFirst {
		i += 1 + int(flag(q.at(i+1) == "-"))
	}
	quarter := slices.Index([]string{"q1", "q2", "q3", "q4"}, q.at(i)) + 1
	if quarter == 0 && q.at(i+1) == "quarter" {
		quarter, i = slices.Index(ordinals[:4], q.at(i))+1, i+1
	}
	if quarter == 0 {
		return amount{}, false
	}
	end, dated := i+1, yearFirst
	if !dated {
		year, end, dated = q.yearAfter(end)
	}
	if !dated {
		return amount{tokens: span(from, end), form: quarterName, number: float64(quarter)}, true
	}
	return amount{tokens: span(from, end), form: calendar, first: fmt.Sprintf("%04d-%02d", year, 3*quarter-2), last: fmt.Sprintf("%04d-%02d", year, 3*quarter)}, true
}

// spelledDateAt reads "May", "May 2024", "3rd of May" and "May 3, 2024".
func (q *Question) spelledDateAt(from int) (amount, bool) {
	i, day := from, 0
	takeDay := func() {
		if n, found := q.integerAt(i, 1, 2); found && day == 0 && n >= 1 && n <= 31 {
			day, i = n, i+1+int(flag(slices.Contains(ordinalEndings, q.at(i+1))))
		}
	}
	takeDay()
	i += int(flag(q.at(i) == "of" && day > 0))
	month := field.Month(q.at(i))
	if month == 0 || len(q.at(i)) > 4 && !strings.EqualFold(q.at(i), time.Month(month).String()) {
		return amount{}, false
	}
	i++
	takeDay()
	year, end, dated := q.yearAfter(i)
	a := amount{tokens: span(from, end), form: calendar, number: float64(month)}
	if day > 0 {
		a.first = fmt.Sprintf("-%02d", day)
	}
	a.first = fmt.Sprintf("-%02d", month) + a.first
	if dated {
		a.first = fmt.Sprintf("%04d", year) + a.first
	} else {
		a.form = monthName // its first date lacks a year, which a column may supply
	}
	a.last = a.first
	return a, true
}

func (q *Question) dayNameAt(i int) (amount, bool) {
	a, w := amount{tokens: span(i, i+1), form: dayName}, strings.TrimSuffix(q.at(i), "s")
	for day := time.Sunday; day <= time.Saturday; day++ {
		isWeekend := day == time.Saturday || day == time.Sunday
		if strings.EqualFold(w, day.String()) || w == "weekend" && isWeekend || q.at(i) == "weekdays" && !isWeekend {
			a.days = append(a.days, day.String())
		}
	}
	return a, a.days != nil
}

// relativeAt reads "yesterday", "last month" and "the past 30 days". With no clock, they have no dates.
func (q *Question) relativeAt(i int) (amount, bool) {
	today := time.Date(q.now.Year(), q.now.Month(), q.now.Day(), 0, 0, 0, 0, time.UTC)
	dated := func(end int, first, last time.Time) (amount, bool) {
		if q.now.IsZero() {
			return amount{tokens: span(i, end), form: relative}, true
		}
		return between(span(i, end), relative, first, last), true
	}
	if days, found := nearDays[q.at(i)]; found {
		return dated(i+1, today.AddDate(0, 0, days), today.AddDate(0, 0, days))
	}
	direction, found := nearPeriods[q.at(i)]
	if !found {
		return amount{}, false
	}
	count, end := q.cardinalAt(i + 1)
	start, months, days := periodAround(today, strings.TrimSuffix(q.at(end), "s"))
	if months+days == 0 {
		return amount{}, false
	}
	if end == i+1 && q.at(i) != "past" {
		first := start.AddDate(0, direction*months, direction*days)
		return dated(end+1, first, first.AddDate(0, months, days-1))
	}
	n := direction * int(max(1, min(count, 9999)))
	other := today.AddDate(0, n*months, n*days)
	if months > 0 && other.Day() != today.Day() {
		other = other.AddDate(0, 0, -other.Day()) // that month is too short, and the date ran into the next
	}
	if direction > 0 {
		return dated(end+1, today, other)
	}
	return dated(end+1, other, today)
}

// periodAround returns the first day of the week, month, quarter or year that a day is in, and its length.
func periodAround(day time.Time, unit string) (start time.Time, months, days int) {
	if unit == "day" {
		return day, 0, 1
	}
	if unit == "week" {
		return day.AddDate(0, 0, -(int(day.Weekday())+6)%7), 0, 7
	}
	months = map[string]int{"month": 1, "quarter": 3, "year": 12}[unit]
	if months == 0 {
		return day, 0, 0
	}
	return time.Date(day.Year(), day.Month()-(day.Month()-1)%time.Month(months), 1, 0, 0, 0, 0, time.UTC), months, 0
}
