package field

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/section"
)

const (
	maxColumns = 256
	maxDepth   = 3
	// Absent marks a record that lacks a list, as opposed to one whose list is empty.
	Absent = math.MaxUint32
)

// Column is one field of every record.
type Column struct {
	Name    string `json:"name"`
	Type    Type   `json:"type"`
	Present int    `json:"present"` // how many records have it
	// Unindexed tells that the keyword index lacks some of a text field's words.
	Unindexed bool `json:"unindexed,omitempty"`
	Links     bool `json:"links,omitempty"` // it is mostly URLs

	Numbers []float64       `json:"-"` // for a numeric type; NaN where it is missing
	Values  section.Strings `json:"-"` // for a keyword or a list, in byte order
	codes   section.Lists[uint32]
}

// KeywordColumn makes a column that isn't stored. Each record has the value at its code.
func KeywordColumn(name string, values []string, codes []uint32) *Column {
	lists := make([][]uint32, len(codes))
	for record := range codes {
		lists[record] = codes[record : record+1]
	}
	return &Column{Name: name, Type: Keyword, Values: section.StringsOf(values), codes: section.ListsOf(lists)}
}

// Codes returns the places in Values of a record's values, and whether the record has the field.
func (c *Column) Codes(record int) ([]uint32, bool) {
	codes := c.codes.At(record)
	if len(codes) == 1 && codes[0] == Absent {
		return nil, false
	}
	return codes, true
}

// TextOf returns a text field of a record's JSON.
func (c *Column) TextOf(json string) string {
	var parts []string
	walk("", gjson.Parse(json), false, 0, c.Name, func(name string, value gjson.Result, _ bool) {
		if name == c.Name && !value.IsArray() {
			parts = append(parts, value.String())
		}
	})
	return strings.TrimSpace(strings.Join(parts, "\n"))
}

// walk visits each scalar, and each empty list, by its dotted path. If only is set, it skips the paths that don't lead to that field.
func walk(path string, value gjson.Result, inList bool, depth int, only string, visit func(name string, value gjson.Result, inList bool)) {
	switch {
	case value.Raw == "[]":
		visit(path, value, true)
	case value.Type == gjson.Null || value.Type == gjson.JSON && depth > maxDepth:
	case value.IsArray():
		for _, item := range value.ForEach {
			walk(path, item, true, depth+1, only, visit)
		}
	case value.IsObject():
		for key, member := range value.ForEach {
			name := key.Str
			if depth > 0 {
				name = path + "." + name
			} else if name == "id" || name == "_id" || member.IsArray() && (name == "vector" || name == "embedding") {
				continue
			}
			if only == "" || strings.HasPrefix(only, name) {
				walk(name, member, inList, depth+1, only, visit)
			}
		}
	default:
		visit(path, value, inList)
	}
}

func tagOf(kind byte, column int) string {
	return "F" + string(kind) + strconv.FormatInt(int64(maxColumns+column), 16)[1:]
}

// Get returns the columns of n records, in order of name.
func Get(f *section.File, n int) []Column {
	var columns []Column
	if _, found := f.Find("FLDS"); found {
		f.GetJSON("FLDS", &columns)
	}
	for i := 0; i < len(columns) && f.Check(i < maxColumns, "FLDS"); i++ {
		switch c := &columns[i]; {
		case c.Type.Numeric():
			c.Numbers = section.Get[float64](f, tagOf('N', i), n)
			f.Check(!slices.ContainsFunc(c.Numbers, func(x float64) bool { return math.IsInf(x, 0) }), "FLDS")
		case c.Type == Keyword || c.Type == List:
			c.Values, c.codes = f.GetStrings(tagOf('V', i), section.AnyLength), section.GetLists[uint32](f, tagOf('C', i), n)
			for record := range c.codes.Len() {
				codes, _ := c.Codes(record)
				f.Check(section.Below(codes, c.Values.Len()), "FLDS")
			}
		default:
			f.Check(c.Type == Text, "FLDS")
		}
	}
	return columns
}
