package catalog

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/text"
)

// The bounds of a view.
const (
	maxDescriptionBytes = 32 << 10
	maxParams           = 64
	maxParamBytes       = 400
	maxEnumValues       = 16
	maxSchemaDepth      = 6
	minProseBytes       = 80
)

const usualParams = 4

// View is the bounded part of a record that ranking reads.
type View struct {
	Title       string
	Category    string
	Description string
	Method      string
	Path        string // an HTTP route
	Params      []Param
	Outputs     []string // the names of the fields that a tool returns
}

// Param is a parameter of a tool, or a short field of a document.
type Param struct {
	Name     string
	About    string
	Required bool
}

// View reads the record's JSON.
func (r *Record) View() View {
	record := gjson.Parse(r.JSON)
	if r.Kind == Document {
		return documentView(record, r.Name)
	}
	h := headOf(record)
	v := View{Title: h.title.Str, Category: h.category, Description: text.Clip(stringOf(h.description), maxDescriptionBytes), Path: h.path}
	v.Method = text.Clip(h.method, MaxNameBytes)
	for param := membersOf(h.securityParameters.Raw); len(v.Params) < maxParams && param.next(); {
		v.Params = append(v.Params, Param{Name: text.Clip(param.key, maxParamBytes), About: text.Clip(param.text(), maxParamBytes)})
	}
	v.addParams(h.schema.Raw, 0)
	if v.Path == "" && strings.Contains(r.Name, "/") {
		v.Path = r.Name
	}
	var returned View
	returned.addParams(h.output.Raw, 0)
	for _, output := range returned.Params {
		v.Outputs = append(v.Outputs, output.Name)
	}
	for name := elementsOf(h.output.Raw); name.next(); {
		v.Outputs = append(v.Outputs, name.text())
	}
	v.Title, v.Category, v.Path = text.Clip(v.Title, MaxNameBytes), text.Clip(v.Category, MaxNameBytes), text.Clip(v.Path, MaxNameBytes)
	return v
}

// Description returns what a record says of itself, for display.
func (r *Record) Description() string {
	if r.Kind == Document {
		return r.View().Description
	}
	return stringOf(headOf(gjson.Parse(r.JSON)).description)
}

// addParams adds a schema's properties. It reads $defs directly and follows no $ref, so a cycle is harmless.
func (v *View) addParams(schema string, depth int) {
	if schema == "" || depth > maxSchemaDepth || len(v.Params) >= maxParams {
		return
	}
	var properties, required string
	var nested []string
	for member := membersOf(schema); member.next(); {
		switch member.key {
		case "properties":
			properties = member.raw
		case "required":
			required = member.raw
		case "items":
			nested = append(nested, member.raw)
		case "allOf", "anyOf", "oneOf", "$defs", "definitions":
			for inner := contentsOf(member.raw); inner.next(); {
				nested = append(nested, inner.raw)
			}
		}
	}
	var requiredNames []string
	if depth == 0 {
		requiredNames = namesIn(required)
	}
	for property := membersOf(properties); len(v.Params) < maxParams && property.next(); {
		about, isNested := describe(property.raw)
		if v.Params == nil {
			v.Params = make([]Param, 0, usualParams)
		}
		v.Params = append(v.Params, Param{text.Clip(property.key, maxParamBytes), about, slices.Contains(requiredNames, property.key)})
		if isNested {
			nested = append(nested, property.raw)
		}
	}
	for _, inner := range nested {
		v.addParams(inner, depth+1)
	}
}

// namesIn returns the strings of a list. A lone value counts as a list of one.
func namesIn(json string) (names []string) {
	if json != "" && json != "null" && json[0] != '[' {
		return []string{stringOf(json)}
	}
	for name := elementsOf(json); name.next(); {
		names = append(names, name.text())
	}
	return names
}

func describe(property string) (about string, isNested bool) {
	var values []string
	for member := membersOf(property); member.next(); {
		switch member.key {
		case "description":
			about = text.Clip(member.text(), maxParamBytes)
		case "enum":
			for choice := elementsOf(member.raw); len(values) < maxEnumValues && choice.next(); {
				if value := choice.text(); value != "" {
					values = append(values, text.Clip(value, maxParamBytes))
				}
			}
		case "properties", "items", "allOf", "anyOf", "oneOf":
			isNested = true
		}
	}
	if values != nil {
		about += " " + strings.Join(values, ", ")
	}
	return about, isNested
}

// documentView takes prose for the description, and every other string as a field.
func documentView(record gjson.Result, name string) View {
	var v View
	var prose []string
	var visit func(key string, value gjson.Result, depth int)
	visit = func(key string, value gjson.Result, depth int) {
		switch {
		case value.Type == gjson.JSON && depth <= maxSchemaDepth:
			for _, inner := range value.ForEach {
				visit(key, inner, depth+1)
			}
		case value.Str == "" || field.IsLink(value.Str):
		case bodyKeys[key] || key == "description" || len(value.Str) >= minProseBytes:
			prose = append(prose, value.Str)
		default:
			v.Params = append(v.Params, Param{About: value.Str})
		}
	}
	for key, value := range members(record) {
		isName := (key.Str == "title" || key.Str == "name") && value.Str == name
		if !isName && key.Str != "id" && key.Str != "_id" && key.Str != "group" {
			visit(key.Str, value, 0)
		}
	}
	v.Description = strings.Join(prose, "\n")
	return v
}
