package toolbox

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/order"
	"github.com/toolsift/toolsift/core/internal/text"
)

const (
	maxSuggestions = 5
	maxNotes       = 5
)

// equals compares whole values, whatever their case and accents. Ids are compared exactly.
func (c *compiler) equals(column *field.Column, values []any) (test, error) {
	wanted := map[string]bool{} // for each value, whether some document has it
	named := c.bitsOf(nil)      // the documents whose id or title is one of the values
	for _, value := range values {
		s, ok := stringOf(value)
		if !ok {
			return nil, fault.Invalid.Errorf("the condition on %q needs a string as its value", column.Name)
		}
		wanted[text.Key(s)] = false
		if column != c.id && column != c.title {
			continue
		}
		for _, record := range c.Index.AppendNamed(nil, s) {
			if own := c.Text(column, record); own == s || column == c.title && text.Key(own) == text.Key(s) {
				named.add(record)
			}
		}
	}
	matches := func(key string) bool {
		_, found := wanted[key]
		if found {
			wanted[key] = true
		}
		return found
	}
	switch {
	case column == c.id || column == c.title:
		return func(record int32) truth { return truthOf(named.has(record)) }, nil
	case column.Type == field.Text:
		return c.testText([]*field.Column{column}, matches), nil
	}
	t := c.testValues(column, matches)
	for _, key := range order.Keys(wanted) {
		if !wanted[key] && len(c.notes) < maxNotes {
			c.notes = append(c.notes, fmt.Sprintf("no document has the value %.60q in %s%s", key, column.Name, c.suggestions(column, key)))
		}
	}
	return t, nil
}

func (c *Corpus) suggestions(column *field.Column, key string) string {
	var near []string
	for i, other := range c.keysOf(column) {
		if len(near) == maxSuggestions {
			break
		}
		overlaps := strings.Contains(other, text.Clip(key, 5)) || len(other) > 3 && strings.Contains(key, other)
		if overlaps || text.WithinEdits(key, other, min(len(key)/4, 2)) {
			near = append(near, text.Clip(column.Values.At(i), maxValueBytes))
		}
	}
	if near == nil {
		return "; group_by lists its values"
	}
	return fmt.Sprintf("; near it are %q", near)
}

func (c *compiler) contains(columns []*field.Column, value any, negated bool) (test, error) {
	s, _ := stringOf(value)
	p := phraseOf(s)
	switch {
	case len(p) == 0:
		return nil, fault.Invalid.Errorf("contains needs a word or a phrase as its value")
	case len(columns) == 0:
		return nil, fault.Invalid.Errorf("the documents have no text; name a field")
	case columns[0].Type.Numeric():
		return nil, fault.Invalid.Errorf("the field %q is a %s, and contains needs text", columns[0].Name, columns[0].Type)
	}
	matches := func(key string) bool { return p.find(key) >= 0 }
	if columns[0].Type != field.Text {
		return c.testValues(columns[0], matches), nil
	}
	reads := c.testText(columns, matches)
	possible := c.candidates(p)
	if possible == nil || slices.ContainsFunc(columns, func(column *field.Column) bool { return column.Unindexed }) {
		return reads, nil
	}
	mayLack := negated && !slices.ContainsFunc(columns, func(column *field.Column) bool { return column.Present == len(c.All.Records) })
	return func(record int32) truth {
		if possible.has(record) || mayLack {
			return reads(record)
		}
		return no
	}, nil
}

func (c *Corpus) testText(columns []*field.Column, matches func(key string) bool) test {
	return func(record int32) truth {
		result := unknown
		for _, column := range columns {
			if s := c.Text(column, record); s != "" {
				result = truthOf(matches(text.Key(s)))
				if result == yes {
					break
				}
			}
		}
		return result
	}
}

// testValues returns a test of a keyword or list field. It checks each distinct value only once.
func (c *Corpus) testValues(column *field.Column, matches func(key string) bool) test {
	wanted := make([]bool, column.Values.Len())
	for code, key := range c.keysOf(column) {
		wanted[code] = matches(key)
	}
	return func(record int32) truth {
		codes, has := column.Codes(int(record))
		for _, code := range codes {
			if wanted[code] {
				return yes
			}
		}
		if !has {
			return unknown
		}
		return no
	}
}
