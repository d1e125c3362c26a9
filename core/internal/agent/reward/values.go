package reward

import (
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/text"
)

// SameValues reports whether two JSON lists hold the same values: in order, if that matters. Numbers match
// within the tolerance, and strings whatever their case, accents and punctuation.
func SameValues(got, want string, inOrder bool) bool {
	left, wanted := gjson.Parse(got).Array(), gjson.Parse(want).Array()
	if len(left) != len(wanted) {
		return false
	}
	for _, value := range wanted {
		at := slices.IndexFunc(left, func(other gjson.Result) bool { return sameValue(other, value) })
		if at < 0 || at > 0 && inOrder {
			return false
		}
		left = slices.Delete(left, at, at+1)
	}
	return true
}

// SameGroups reports whether two JSON objects give the same groups the same figures.
func SameGroups(got, want string) bool {
	figures, wanted := gjson.Parse(got).Map(), gjson.Parse(want).Map()
	for key, figure := range wanted {
		if !sameValue(figures[key], figure) {
			return false
		}
	}
	return len(figures) == len(wanted)
}

func sameValue(a, b gjson.Result) bool {
	x, y := numberOf(a), numberOf(b)
	if !math.IsNaN(x) && !math.IsNaN(y) {
		return math.Abs(x-y) <= tolerance
	}
	if first, isDate := field.ParseDate(a.String(), false); isDate {
		if second, isDate := field.ParseDate(b.String(), false); isDate {
			return first == second
		}
	}
	return a.Exists() && lettersOf(a.String()) == lettersOf(b.String())
}

func numberOf(value gjson.Result) float64 { return field.Reading{Type: field.Number}.Scalar(value) }

func lettersOf(s string) string { return strings.Join(text.Words(strings.ToLower(s)), "") }
