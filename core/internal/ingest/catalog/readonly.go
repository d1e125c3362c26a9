package catalog

import (
	"maps"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/text"
)

// writable returns an expanded schema without its readOnly properties, at any depth, since only a
// response has those. inherited names the ones that other schemas of the same object mark.
func writable(schema gjson.Result, inherited text.Set) string {
	if len(inherited) == 0 && !strings.Contains(schema.Raw, `"readOnly"`) {
		return schema.Raw
	}
	if schema.IsArray() {
		var parts []string
		for _, part := range elements(schema) {
			parts = append(parts, writable(part, inherited))
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	if !schema.IsObject() {
		return schema.Raw
	}
	readOnly := text.Set{}
	maps.Copy(readOnly, inherited)
	addReadOnly(readOnly, schema)
	var out object
	for key, value := range members(schema) {
		switch {
		case key.Str == "required":
			var names []string
			for _, name := range elements(value) {
				if !readOnly[name.String()] {
					names = append(names, name.String())
				}
			}
			out.texts(key.Str, names)
		case sameObjectKeys[key.Str]:
			out.raw(key.Str, writable(value, readOnly))
		case subschemaKeys[key.Str] && key.Str != "not" && key.Str != "if":
			out.raw(key.Str, writable(value, nil))
		case schemaMapKeys[key.Str]:
			var named object
			for name, inner := range members(value) {
				if key.Str != "properties" || !readOnly[name.Str] {
					named.raw(name.Str, writable(inner, nil))
				}
			}
			out.raw(key.Str, named.String())
		default:
			out.raw(key.Str, value.Raw)
		}
	}
	return out.String()
}

var sameObjectKeys = text.SetOf("allOf anyOf oneOf then else")

func addReadOnly(names text.Set, schema gjson.Result) {
	for name, property := range members(schema.Get("properties")) {
		if isReadOnly(property) {
			names[name.Str] = true
		}
	}
	for _, part := range elements(schema.Get("allOf")) {
		addReadOnly(names, part)
	}
}

func isReadOnly(schema gjson.Result) bool {
	if own := schema.Get("readOnly"); own.IsBool() {
		return own.Bool()
	}
	for _, part := range elements(schema.Get("allOf")) {
		if isReadOnly(part) {
			return true
		}
	}
	return false
}
