package program

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/order"
)

const (
	rowNumber = toolbox.IDField + toolbox.NumberSuffix
	maxValues = 1000
)

// showRecords answers with the Show field of some records. A plain list gives each value once.
func (e *execution) showRecords(records []int32) {
	column, err := e.corpus.Column(e.Show)
	if err != nil {
		return
	}
	e.Picked = records
	var values []any
	seen := map[any]bool{}
	add := func(value any) {
		if !seen[value] || e.Kind == Rank {
			seen[value], values = true, append(values, value)
		}
	}
	for i, record := range records {
		if len(values) >= maxValues {
			e.note("the values are those of the first %d of %d documents", i, len(records))
			break
		}
		value := e.corpus.Value(column, record)
		if items, isList := value.([]string); isList {
			for _, item := range items {
				add(item)
			}
		} else {
			add(value)
		}
	}
	e.answerWith(values)
	if e.ShowsDocuments {
		ids := make([]string, len(records))
		for i, record := range records {
			ids[i] = e.corpus.Index.IDs.At(int(record))
		}
		e.Answer, e.Values = ids, append([]any{}, e.Values...)
	}
}

// answerWith takes the values that are present. One number is answered as it is, and anything else as text.
func (e *execution) answerWith(values []any) {
	var said []string
	for _, value := range values {
		if value != nil {
			value = e.plain(value)
			e.Values, said = append(e.Values, value), append(said, Format(value))
		}
	}
	if len(said) == 0 {
		return
	}
	e.Answer = strings.Join(said, "; ")
	if x, isNumber := e.Values[0].(float64); isNumber && len(said) == 1 {
		e.Answer = x
	}
}

// plain makes a value a number or a string, and drops the noise that binary fractions leave in a sum.
func (e *execution) plain(value any) any {
	switch value := value.(type) {
	case float64:
		if e.AsPercent {
			value *= 100
		}
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 15, 64), 64)
		return rounded
	case bool:
		return map[bool]string{true: "yes", false: "no"}[value]
	}
	return value
}

func figureOf(g *toolbox.Group) any { return cmp.Or(g.Result, any(float64(g.Count))) }

func (e *execution) answerWithGroups(groups []*toolbox.Group, all int) {
	if len(groups) == 0 {
		return
	}
	if e.Unit != "" {
		order.SortFunc(groups, func(a, b *toolbox.Group) int { return cmp.Compare(Format(a.Value), Format(b.Value)) })
	}
	var said []string
	e.Groups = map[string]any{}
	for _, g := range groups {
		key, figure := Format(g.Value), e.plain(figureOf(g))
		e.Groups[key], e.Values = figure, append(e.Values, figure)
		said = append(said, key+": "+Format(figure))
	}
	if all > maxGroups {
		e.note("only %d of the %d groups are given", len(groups), all)
	}
	e.Answer = strings.Join(said, "; ")
}

func (e *execution) answerWithBestGroups(groups []*toolbox.Group) {
	if e.K != All && len(groups) > e.K {
		if last, next := groups[e.K-1], groups[e.K]; figureOf(last) == figureOf(next) {
			e.note("%s ties with %s", Format(last.Value), Format(next.Value))
		}
		groups = groups[:e.K]
	}
	if e.OnlyKth {
		groups = groups[min(e.K-1, len(groups)):]
	}
	var values []any
	for _, g := range groups {
		value := g.Value
		if year, err := strconv.Atoi(Format(value)); err == nil && e.Unit == "year" {
			value = float64(year)
		}
		values = append(values, value)
	}
	e.answerWith(values)
}

// Format writes a value of an answer as text.
func Format(value any) string {
	if x, isNumber := value.(float64); isNumber {
		return field.FormatNumber(x)
	}
	return fmt.Sprint(value)
}
