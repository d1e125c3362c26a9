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
	v := View{Title: h.title.Str, Category: h.category, Description: text.Clip(h.description.Str, maxDescriptionBytes), Path: h.path}
	v.Method = text.Clip(h.method, MaxNameBytes)
	for name, about := range members(h.securityParameters) {
		if len(v.Params) < maxParams {
			v.Params = append(v.Params, Param{Name: text.Clip(name.Str, maxParamBytes), About: text.Clip(about.Str, maxParamBytes)})
		}
	}
	v.addParams(h.schema, 0)
	if v.Path == "" && strings.Contains(r.Name, "/") {
		v.Path = r.Name
	}
	var returned View
	returned.addParams(h.output, 0)
	for _, output := range returned.Params {
		v.Outputs = append(v.Outputs, output.Name)
	}
	for _, name := range elements(h.output) {
		v.Outputs = append(v.Outputs, name.Str)
	}
	v.Title, v.Category, v.Path = text.Clip(v.Title, MaxNameBytes), text.Clip(v.Category, MaxNameBytes), text.Clip(v.Path, MaxNameBytes)
	return v
}

// Description returns what a record says of itself, for display.
func (r *Record) Description() string {
	if r.Kind == Document {
		return r.View().Description
	}
	return headOf(gjson.Parse(r.JSON)).description.Str
}

// addParams adds a schema's properties. It reads $defs directly and follows no $ref, so a cycle is harmless.
func (v *View) addParams(schema gjson.Result, depth int) {
	if depth > maxSchemaDepth || len(v.Params) >= maxParams {
		return
	}
	var properties, required gjson.Result
	var nested []gjson.Result
	for key, value := range members(schema) {
		switch key.Str {
		case "properties":
			properties = value
		case "required":
			required = value
		case "items":
			nested = append(nested, value)
		case "allOf", "anyOf", "oneOf", "$defs", "definitions":
			nested = slices.AppendSeq(nested, value.Values())
		}
	}
	requiredNames := required.Array()
	for name, property := range members(properties) {
		if len(v.Params) >= maxParams {
			return
		}
		about, isNested := describe(property)
		isRequired := depth == 0 && slices.ContainsFunc(requiredNames, func(r gjson.Result) bool { return r.Str == name.Str })
		v.Params = append(v.Params, Param{text.Clip(name.Str, maxParamBytes), about, isRequired})
		if isNested {
			nested = append(nested, property)
		}
	}
	for _, inner := range nested {
		v.addParams(inner, depth+1)
	}
}

func describe(property gjson.Result) (about string, isNested bool) {
	var values []string
	for key, value := range members(property) {
		switch key.Str {
		case "description":
			about = text.Clip(value.Str, maxParamBytes)
		case "enum":
			for _, choice := range elements(value) {
				if choice.Str != "" && len(values) < maxEnumValues {
					values = append(values, text.Clip(choice.Str, maxParamBytes))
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
