// Package filter decides which records a search may return.
package filter

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/internal/wildcard"
)

// Spec is the conditions that a record must meet. core.Filter documents them.
type Spec struct {
	Kind                         catalog.Kind
	Groups, Sources, Allow, Deny []string
	Fields                       map[string]any
}

// Compile returns a test of records, or nil if every record would pass.
func Compile(ix *index.Index, f Spec) (func(record int32) bool, error) {
	var tests []func(record int) bool
	if f.Kind == catalog.Tool && ix.ToolCount < ix.Len() || f.Kind == catalog.Document && ix.ToolCount > 0 {
		tests = append(tests, func(record int) bool { return ix.Kind(record) == f.Kind })
	}
	if f.Groups != nil || f.Sources != nil {
		servers := make([]bool, ix.ServerLimit())
		for server := range servers {
			source, group := ix.Server(server)
			servers[server] = (f.Groups == nil || slices.Contains(f.Groups, group)) && (f.Sources == nil || slices.Contains(f.Sources, source))
		}
		tests = append(tests, func(record int) bool { return servers[ix.ServerOf(int32(record))] })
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
		exact[item] = true
		if strings.Contains(item, "*") {
			patterns = append(patterns, item)
		}
	}
	return func(record int) bool {
		id, name := ix.IDs.At(record), ix.Names.At(record)
		if exact[id] || exact[name] {
			return true
		}
		return slices.ContainsFunc(patterns, func(pattern string) bool { return wildcard.Match(pattern, id) || wildcard.Match(pattern, name) })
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
