package field

import (
	"math"
	"strconv"
	"strings"

	"github.com/toolsift/toolsift/core/internal/text"
)

// A longer run of digits is an id, and a float64 would round it.
const maxDigits = 15

// ParseNumber reads a number as spreadsheets show it, given its decimal mark. It refuses digits
// that start with a zero, which are codes.
func ParseNumber(s string, decimal byte) (float64, bool) {
	s, affix, sign := splitAffixes(s)
	if s == "" && affix != "" && sign < 0 { // the accounting format shows zero as "$ -"
		return 0, true
	}
	exponent := ""
	if at := strings.IndexAny(s, "eE"); at > 0 {
		s, exponent = s[:at], s[at:]
	}
	whole, fraction, _ := strings.Cut(s, string(decimal))
	whole, grouped := ungroup(whole)
	if !grouped || !isDigits(whole+fraction) || len(whole) > maxDigits || len(whole) > 1 && whole[0] == '0' {
		return 0, false
	}
	value, err := strconv.ParseFloat(whole+"."+fraction+exponent, 64)
	if value != 0 {
		value *= sign
	}
	return value, err == nil
}

// ungroup removes the marks between thousands, and reports whether they were in their places.
func ungroup(s string) (string, bool) {
	at := strings.IndexAny(s, ".,' ")
	if at < 0 {
		return s, true
	}
	groups := strings.Split(s, s[at:at+1])
	for i, group := range groups[1:] {
		// India groups the higher digits in twos.
		if len(group) != 3 && (len(group) != 2 || i == len(groups)-2) {
			return "", false
		}
	}
	return strings.Join(groups, ""), at >= 1 && at <= 3
}

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// FormatNumber writes a number as JSON does.
func FormatNumber(value float64) string {
	if size := math.Abs(value); size >= 1e21 || size > 0 && size < 1e-6 {
		return strconv.FormatFloat(value, 'e', -1, 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

var (
	trueWords  = text.SetOf("true yes y wahr vrai verdadero ja oui")
	falseWords = text.SetOf("false no n falsch faux falso nein non")
	// These stand for no value, among numbers, dates and booleans.
	blankWords = text.SetOf("na n/a n.a. #n/a null nan none nil unknown tbd tba - -- – — ? . " +
		"#div/0! #value! #ref! #name? #num! #null! #nv #wert! inf -inf infinity -infinity")
)

// ParseBoolean returns 1 for true and 0 for false.
func ParseBoolean(s string) (float64, bool) {
	word := strings.ToLower(text.Clip(s, 10))
	if trueWords[word] {
		return 1, true
	}
	return 0, falseWords[word]
}

// IsBlank reports whether a string stands for no value.
func IsBlank(s string) bool {
	return s == "" || len(s) <= len("-infinity") && blankWords[strings.ToLower(s)]
}
