// Package field gives the fields of documents their types, and stores them as columns.
package field

import (
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
)

// Type is the type of a field.
type Type string

// The types.
const (
	Number  Type = "number"
	Date    Type = "date"
	Boolean Type = "boolean"
	Keyword Type = "keyword"
	List    Type = "list"
	Text    Type = "text"
)

// Numeric reports whether the type's values are stored as numbers.
func (t Type) Numeric() bool { return t == Number || t == Date || t == Boolean }

// Reading is how the strings of one field are read.
type Reading struct {
	Type Type
	// Form is a number's "point" or "comma", a date's "dmy", "mdy" or "serial", or a list's separator.
	Form string
}

// ParseReading reads what a user says of a field: a type, and maybe a colon and a form.
func ParseReading(name, said string) (Reading, error) {
	kind, form, _ := strings.Cut(said, ":")
	r := Reading{Type(kind), form}
	isPlainType := form == "" && (r.Type.Numeric() || r.Type == Keyword || r.Type == Text)
	if isPlainType || r.Type == List || r == serialDate || slices.Contains(scalarReadings[:], r) {
		return r, nil
	}
	return r, fault.Invalid.Errorf("the type %.40q of the field %.60q is none of number, number:point, number:comma, date, date:dmy, date:mdy, date:serial, boolean, keyword, list, list:SEPARATOR and text", said, name)
}

// A spreadsheet counts days from the end of 1899.
var serialDate = Reading{Date, "serial"}

const serialEpoch = 25569

// The two forms of each type are neighbours in this list, and the usual one comes first.
var scalarReadings = [...]Reading{{Number, "point"}, {Number, "comma"}, {Date, "mdy"}, {Date, "dmy"}, {Boolean, ""}}

// Scalar returns a value of a numeric type, or NaN if it isn't one.
func (r Reading) Scalar(value gjson.Result) float64 {
	result, ok := value.Num, value.Type == gjson.Number
	s := strings.TrimSpace(value.Str)
	switch {
	case r.Type == Boolean && (ok || value.IsBool() || s == "0" || s == "1"):
		result = value.Float()
		ok = result == 0 || result == 1
	case r.Type == Boolean:
		result, ok = ParseBoolean(s)
	case r == serialDate && (ok || isDigits(strings.Replace(s, ".", "", 1))):
		result = math.Round((value.Float() - serialEpoch) * daySeconds)
		ok = value.Float() >= 1 && value.Float() < 1e6
	case r.Type == Date:
		var period Period
		period, ok = ParseDate(ExpandDate(strings.TrimSpace(value.String())), r.Form == "dmy")
		result = period.From
	case r.Form == "comma" && !ok:
		result, ok = ParseNumber(s, ',')
	case !ok:
		result, ok = ParseNumber(s, '.')
	}
	if !ok || math.IsInf(result, 0) {
		return math.NaN()
	}
	return result
}

// Items returns the values that one string holds.
func (r Reading) Items(s string) []string {
	items := []string{s}
	s = strings.TrimSpace(s)
	switch {
	case r.Type != List:
	case isBracketed(s):
		items = bracketedItems(s[1 : len(s)-1])
	case r.Form != "":
		items = strings.Split(s, r.Form)
	}
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

func isBracketed(s string) bool { return len(s) > 1 && s[0] == '[' && s[len(s)-1] == ']' }

// bracketedItems reads a list as JSON or Python prints it.
func bracketedItems(s string) (items []string) {
	for s = strings.TrimSpace(s); s != ""; s = strings.TrimSpace(s) {
		var item string
		switch s[0] {
		case '"':
			quoted := gjson.Parse(s)
			item, s = quoted.Str, s[len(quoted.Raw):]
		case '\'':
			item, s, _ = strings.Cut(s[1:], "'")
		default:
			item, s, _ = strings.Cut(s, ",")
		}
		items = append(items, item)
	}
	return items
}
