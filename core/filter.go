package core

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/internal/wildcard"
)

// Filter narrows a search before its best hits are taken. A record must meet every part that is
// set. A nil list sets no condition, and an empty one lets nothing through, except for Deny.
type Filter struct {
	Kind    Kind     `json:"kind,omitempty"`
	Groups  []string `json:"groups,omitzero"`
	Sources []string `json:"sources,omitzero"`
	// Allow and Deny hold ids or names, in which * stands for any text. Deny wins.
	Allow []string `json:"allow,omitzero"`
	Deny  []string `json:"deny,omitzero"`
	// Fields maps a dotted path in a record's JSON to the string, number or boolean that it must
	// have, or to a list of those that it may have. A field that is a list needs one such element.
	Fields FieldValues `json:"fields,omitzero"`
}

// FieldValues maps the paths of fields to their wanted values.
type FieldValues map[string]any

// UnmarshalJSON keeps numbers as they were written, since a float64 would round a long id.
func (v *FieldValues) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode((*map[string]any)(v))
}

func (f Filter) compile(ix *index.Index) (func(record int32) bool, error) {
	var tests []func(record int) bool
	if kind, err := f.Kind.inner(); err != nil {
		return nil, err
	} else if f.Kind == KindTool && ix.ToolCount < ix.Len() || f.Kind == KindDocument && ix.ToolCount > 0 {
		tests = append(tests, func(record int) bool { return ix.Kinds[record] == kind })
	}
	if f.Groups != nil || f.Sources != nil {
		servers := make([]bool, ix.Servers())
		for server := range servers {
			source, group := ix.Server(server)
			servers[server] = (f.Groups == nil || slices.Contains(f.Groups, group)) && (f.Sources == nil || slices.Contains(f.Sources, source))
		}
		tests = append(tests, func(record int) bool { return servers[ix.ServerOf[record]] })
	}
	if f.Allow != nil {
		tests = append(tests, nameTest(ix, f.Allow))
	}
	if len(f.Deny) > 0 {
		denied := nameTest(ix, f.Deny)
		tests = append(tests, func(record int) bool { return !denied(record) })
	}
	for path, wanted := range f.Fields {
		values, err := fieldValues(path, wanted)
		if err != nil {
			return nil, err
		}
		steps := strings.Split(path, ".")
		for i, step := range steps {
			steps[i] = gjson.Escape(step)
		}
		escaped := strings.Join(steps, ".")
		tests = append(tests, func(record int) bool { return hasValue(gjson.Get(ix.JSON(record), escaped), values) })
	}
	if tests == nil {
		return nil, nil
	}
	return func(record int32) bool {
		for _, test := range tests {
			if !test(int(record)) {
				return false
			}
		}
		return true
	}, nil
}

func nameTest(ix *index.Index, list []string) func(record int) bool {
	exact := map[string]bool{}
	var patterns []string
	for _, item := range list {
		if exact[item] = true; strings.Contains(item, "*") {
			patterns = append(patterns, item)
		}
	}
	return func(record int) bool {
		id, name := ix.IDs.At(record), ix.Names.At(record)
		return exact[id] || exact[name] ||
			slices.ContainsFunc(patterns, func(pattern string) bool { return wildcard.Match(pattern, id) || wildcard.Match(pattern, name) })
	}
}

// fieldValues turns the wanted values into text, so that "2020" from a command line finds 2020.
func fieldValues(path string, wanted any) ([]string, error) {
	encoded, err := json.Marshal(wanted)
	parsed := gjson.ParseBytes(encoded)
	var values []string
	for _, value := range parsed.Array() {
		if value.Type == gjson.JSON || value.Type == gjson.Null {
			parsed = gjson.Result{}
		}
		values = append(values, value.String())
	}
	if err != nil || parsed.Type == gjson.Null {
		return nil, fault.Invalid.Errorf("the filter on %q needs a string, a number, a boolean or a list of them", path)
	}
	return values, nil
}

func hasValue(field gjson.Result, values []string) bool {
	for _, value := range field.Array() {
		asWritten := value.Type == gjson.Number && slices.Contains(values, value.Raw)
		if asWritten || value.Type != gjson.Null && slices.Contains(values, value.String()) {
			return true
		}
	}
	return false
}
