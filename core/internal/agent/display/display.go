// Package display writes an answer's values for a person to read.
package display

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/order"
)

// A number with up to this many decimals was probably written so, and isn't rounded.
const keptDecimals = 4

// Text has a line for each value. With groups, each line is a group's key, a tab and its figure.
func Text(values []any, groups map[string]any) string {
	keys, lines := order.Keys(groups), make([]string, len(values))
	for i, value := range values {
		lines[i] = cell(value)
		// The values are the groups' figures, and hold the order that a map loses.
		if at := slices.IndexFunc(keys, func(key string) bool { return groups[key] == value }); at >= 0 {
			lines[i] = cell(keys[at]) + "\t" + lines[i]
			keys = slices.Delete(keys, at, at+1)
		}
	}
	return strings.Join(lines, "\n")
}

func cell(value any) string {
	if x, isNumber := value.(float64); isNumber {
		return number(x)
	}
	text, _ := value.(string)
	return strings.Join(strings.Fields(text), " ")
}

// number rounds to two decimals, or to three significant digits below 1. It doesn't group digits, since years and ids are numbers too.
func number(x float64) string {
	exact := field.FormatNumber(x)
	if _, decimals, _ := strings.Cut(exact, "."); len(decimals) <= keptDecimals {
		return exact
	}
	format, digits := byte('f'), 2
	if math.Abs(x) < 1 {
		format, digits = 'g', 3
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, format, digits, 64), 64)
	return field.FormatNumber(rounded)
}
