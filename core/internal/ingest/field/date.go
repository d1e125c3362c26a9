package field

import (
	"math"
	"strconv"
	"strings"
	"time"
)

const weekdays = " mon tue wed thu fri sat sun"

const (
	daySeconds   = 24 * 60 * 60
	maxDateBytes = 48
	// Spreadsheets read a year of two digits as one from 1930 to 2029.
	centuryPivot = 30
)

// Period is a span of time in seconds since 1970, UTC. Until is the first second after it.
type Period struct{ From, Until float64 }

// Span returns the period of a year, a month or a day. A month or a day of 0 means all of them.
func Span(year, month, day int) (Period, bool) {
	from := time.Date(year, time.Month(max(month, 1)), max(day, 1), 0, 0, 0, 0, time.UTC)
	until := from.AddDate(0, 0, 1)
	if month == 0 {
		until = from.AddDate(1, 0, 0)
	} else if day == 0 {
		until = from.AddDate(0, 1, 0)
	}
	return Period{float64(from.Unix()), float64(until.Unix())}, year > 0 && year < 10000 && month <= 12 && from.Day() == max(day, 1)
}

// FormatDate writes a moment in ISO 8601, with no time if it is midnight.
func FormatDate(seconds float64) string {
	if math.Mod(seconds, daySeconds) == 0 {
		return time.Unix(int64(seconds), 0).UTC().Format(time.DateOnly)
	}
	return time.Unix(int64(seconds), 0).UTC().Format(time.RFC3339)
}

// Month returns the number of an English month's name or its start, or 0.
func Month(word string) int {
	for month := time.January; month <= time.December && len(word) >= 3; month++ {
		if name := month.String(); len(word) <= len(name) && strings.EqualFold(word, name[:len(word)]) {
			return int(month)
		}
	}
	return 0
}

// ParseDate reads a month, a day or a moment. dayFirst decides a date such as 01/02/2024.
func ParseDate(s string, dayFirst bool) (Period, bool) {
	if len(s) > maxDateBytes {
		return Period{}, false
	}
	date, clock := s, ""
	if colon := strings.IndexByte(s, ':'); colon > 0 {
		date = strings.TrimRight(s[:colon], "0123456789")
		date, clock = strings.TrimSuffix(strings.TrimRight(date, "T, "), " at"), s[len(date):]
	}
	year, month, day, ok := calendarDate(date, dayFirst)
	period, exists := Span(year, month, day)
	if clock == "" {
		return period, ok && exists
	}
	seconds, isClock := parseClock(clock)
	return Period{period.From + seconds, period.From + seconds + 1}, ok && exists && isClock && day > 0
}

func calendarDate(s string, dayFirst bool) (year, month, day int, ok bool) {
	var parts []string
	for i, part := range strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune("-/., \u00a0年月日", r) }) {
		switch digits := strings.TrimRight(part, "stndrh"); {
		case isDigits(digits) && len(digits) <= 4:
			parts = append(parts, digits)
		case Month(part) > 0 && month == 0:
			month = Month(part)
		case i > 0 || len(part) < 3 || !strings.Contains(weekdays, " "+strings.ToLower(part[:3])):
			return 0, 0, 0, false
		}
	}
	number := func(i int) int { n, _ := strconv.Atoi(parts[i]); return n }
	yearAt := len(parts) - 1
	if yearAt > 0 && len(parts[0]) == 4 {
		yearAt = 0
	}
	switch {
	case month > 0 && len(parts) == 1 && len(parts[0]) == 4:
		return number(0), month, 0, true
	case month > 0 && len(parts) == 1 && len(s) == len("Mar-24") && s[3] == '-':
		return fullYear(number(0)), month, 0, true
	case month > 0 && len(parts) == 2:
		day = number(1 - yearAt)
	case month == 0 && len(parts) == 2 && len(parts[0]) == 4 && len(parts[1]) == 2 && s[4] == '-':
		return number(0), number(1), 0, number(1) > 0
	case month > 0 || len(parts) != 3 || strings.Count(s, ".") == 2 && len(parts[yearAt]) == 2 && len(parts[1]) < 2:
		return 0, 0, 0, false // the last is a version, such as 1.2.10
	case yearAt == 0:
		month, day = number(1), number(2)
	case dayFirst:
		day, month = number(0), number(1)
	default:
		month, day = number(0), number(1)
	}
	year = number(yearAt)
	if len(parts[yearAt]) == 2 {
		year = fullYear(year)
	}
	return year, month, day, month > 0 && day > 0 && len(parts[yearAt])%2 == 0
}

func fullYear(short int) int { return 1900 + centuryPivot + (short+100-centuryPivot)%100 }

func hasShortYear(date string) bool {
	for _, digits := range strings.FieldsFunc(date, func(r rune) bool { return r < '0' || r > '9' }) {
		if len(digits) >= 4 {
			return false
		}
	}
	return true
}

// parseClock returns the seconds from midnight, UTC.
func parseClock(s string) (float64, bool) {
	s = strings.ToUpper(strings.NewReplacer(" ", "", "\u202f", "").Replace(s))
	for _, layout := range [...]string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"} {
		for _, zone := range [...]string{"Z07:00", "", "Z0700", "Z07", "UTC", "GMT"} {
			if at, err := time.ParseInLocation(layout+zone, s, time.UTC); err == nil {
				return float64(at.Unix() - time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC).Unix()), true
			}
		}
	}
	return 0, false
}
