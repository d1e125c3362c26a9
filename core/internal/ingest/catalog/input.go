package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/text"
)

// maxDependencies bounds the names in dependentRequired, which grow with the square of a body.
const maxDependencies = 256

// input merges the parameters and the body of an operation into one object schema.
type input struct {
	properties  object
	places      object // where each property goes in a request
	styles      object // the serialisation styles of the parameters that have one
	required    []string
	dependent   object // the properties that an optional body needs once it has any
	taken       text.Set
	contentType string
	encoding    string // how the fields of a form are written
	needsBody   bool   // the body is required, though none of its fields is
	security    security
}

// add adds a property, and returns its name, which is changed if another property already has it.
func (in *input) add(name, place, schema string, required bool) string {
	for in.taken[name] {
		name = place + "_" + name
	}
	in.taken[name] = true
	in.properties.raw(name, schema)
	in.places.text(name, place)
	if required {
		in.required = append(in.required, name)
	}
	return name
}

func (in *input) schema() string {
	var schema object
	schema.text("type", "object")
	schema.raw("properties", in.properties.String())
	schema.texts("required", in.required)
	if in.dependent.json != nil {
		schema.raw("dependentRequired", in.dependent.String())
	}
	return schema.String()
}

// inputOf returns an operation's input. It expands references as deeply as the budget for one schema allows.
func (r *resolver) inputOf(op operation) (*input, error) {
	parameters, err := r.parametersOf(op)
	if err != nil {
		return nil, err
	}
	security, arguments := r.securityOf(op, parameters)
	for r.maxRefs = maxRefDepth; ; r.maxRefs /= 2 {
		r.inlined = 0
		in := &input{taken: text.Set{}, security: security}
		body := r.followDescribed(op.spec.Get("requestBody"))
		for _, parameter := range arguments {
			if parameter.Get("in").Str == "body" {
				body = parameter
			} else {
				r.addParameter(in, parameter)
			}
		}
		if body.IsObject() {
			r.addBody(in, body)
		}
		in.contentType = cmp.Or(in.contentType, r.consumed(op, parameters))
		if err := r.spend(r.inlined); err != nil || r.inlined <= maxInlinedBytes {
			return in, err
		}
		r.catalog.warn("%s %s: its schemas are too large to inline in full, so the deepest $refs are left open", op.method, op.path)
	}
}

// parametersOf lists the path's parameters and the operation's, which override them.
func (r *resolver) parametersOf(op operation) ([]component, error) {
	var parameters []component
	places := map[[2]string]int{}
	for _, list := range []gjson.Result{op.shared("parameters"), op.spec.Get("parameters")} {
		for _, listed := range elements(r.follow(list)) {
			parameter := r.followDescribed(listed)
			if !parameter.Exists() {
				continue
			}
			if err := r.spend(len(parameter.Raw)); err != nil {
				return nil, err
			}
			key := [2]string{parameter.Get("name").String(), parameter.Get("in").Str}
			if key[0] == "" && key[1] != "body" {
				return nil, fault.Invalid.Errorf("a parameter has no name")
			}
			if at, overrides := places[key]; overrides {
				parameters[at] = parameter
			} else {
				places[key], parameters = len(parameters), append(parameters, parameter)
			}
		}
	}
	return parameters, nil
}

var (
	// ReservedHeaders are never arguments. OpenAPI says so of the first three, and the others route or frame a request.
	ReservedHeaders = text.SetOf("accept content-type authorization host content-length transfer-encoding connection")
	// Swagger puts a parameter's schema keywords beside these.
	parameterKeys = text.SetOf("name in required description allowEmptyValue content")
	styleKeys     = text.SetOf("style explode allowReserved collectionFormat")
)

func (r *resolver) addParameter(in *input, parameter component) {
	name, place := parameter.Get("name").String(), parameter.Get("in").Str
	if place == "header" && ReservedHeaders[strings.ToLower(name)] {
		return
	}
	contentType, media := r.mediaOf(parameter.Result)
	schema := r.requestSchema(media)
	if !media.Get("schema").Exists() && !media.Get("itemSchema").Exists() {
		var keywords object
		for key, value := range members(gjson.Parse(r.expand(parameter.Result, 0))) {
			if key.Str == "type" && value.Str == "file" {
				keywords.text("type", "string")
				keywords.text("format", "binary")
			} else if !parameterKeys[key.Str] && !styleKeys[key.Str] {
				keywords.raw(key.Str, value.Raw)
			}
		}
		schema = keywords.String()
	}
	property := in.add(name, place, described(schema, parameter.description), place == "path" || parameter.Get("required").Bool())
	var style object
	for key, value := range members(parameter.Result) {
		if styleKeys[key.Str] {
			style.raw(key.Str, value.Raw)
		}
	}
	if parameter.Get("type").Str == "array" && !parameter.Get("collectionFormat").Exists() {
		style.text("collectionFormat", "csv") // Swagger's default, which isn't OpenAPI 3's
	}
	if property != name {
		style.text("name", name)
	}
	style.text("contentType", contentType)
	if style.json != nil {
		in.styles.raw(property, style.String())
	}
}

// addBody lifts the body's properties to the top, or else keeps it whole as the property "body".
func (r *resolver) addBody(in *input, body component) {
	var media gjson.Result
	in.contentType, media = r.mediaOf(body.Result)
	schema, isRequired := r.requestSchema(media), body.Get("required").Bool()
	in.encoding = media.Get("encoding").Raw
	var fields bodyFields
	isPlain := fields.collect(gjson.Parse(schema)) && len(fields.names) > 0
	if !isPlain || slices.ContainsFunc(fields.names, func(name string) bool { return in.taken[name] }) {
		in.add("body", "wholeBody", described(schema, body.description), isRequired)
		return
	}
	for _, name := range fields.names {
		in.add(name, "body", fields.schemas[name].Raw, isRequired && fields.required[name])
	}
	needed := slices.DeleteFunc(slices.Clone(fields.names), func(name string) bool { return !fields.required[name] })
	in.needsBody = isRequired && len(needed) == 0
	if isRequired || len(needed)*len(fields.names) > maxDependencies {
		return
	}
	for _, name := range fields.names {
		in.dependent.texts(name, slices.DeleteFunc(slices.Clone(needed), func(other string) bool { return other == name }))
	}
}

// requestSchema returns what a caller fills in. A stream of items, such as JSON Lines, is an array.
func (r *resolver) requestSchema(media gjson.Result) string {
	schema := r.expand(media.Get("schema"), 0)
	if item := media.Get("itemSchema"); item.Exists() {
		schema = overlay(schema, `{"type":"array","items":`+r.expand(item, 1)+"}")
	}
	return writable(gjson.Parse(schema), nil)
}

type bodyFields struct {
	names    []string
	schemas  map[string]gjson.Result
	required text.Set
}

// collect gathers properties through allOf. It reports false for a schema that is a choice.
func (f *bodyFields) collect(schema gjson.Result) bool {
	if f.schemas == nil {
		f.schemas, f.required = map[string]gjson.Result{}, text.Set{}
	}
	for _, part := range elements(schema.Get("allOf")) {
		if !f.collect(part) {
			return false
		}
	}
	for name, property := range members(schema.Get("properties")) {
		if earlier, known := f.schemas[name.Str]; known {
			property = gjson.Parse(overlay(earlier.Raw, property.Raw))
		} else {
			f.names = append(f.names, name.Str)
		}
		f.schemas[name.Str] = property
	}
	for _, name := range elements(schema.Get("required")) {
		f.required[name.Str] = true
	}
	return !schema.Get("oneOf").Exists() && !schema.Get("anyOf").Exists()
}

// component is a parameter or a body. It keeps its place in the text, which its $refs are relative to.
type component struct {
	gjson.Result
	description string
}

// followDescribed follows a reference, whose own description replaces that of its target.
func (r *resolver) followDescribed(value gjson.Result) component {
	target := r.follow(value)
	return component{target, cmp.Or(value.Get("description").Str, target.Get("description").Str)}
}

func described(schema, description string) string {
	var over object
	over.text("description", description)
	return overlay(schema, over.String())
}

// overlay returns the members of over, and those of base that over lacks.
func overlay(base, over string) string {
	if over == "{}" {
		return base
	}
	var merged object
	replaced := gjson.Parse(over).Map()
	for key, value := range members(gjson.Parse(base)) {
		if _, isReplaced := replaced[key.Str]; !isReplaced {
			merged.raw(key.Str, value.Raw)
		}
	}
	for key, value := range members(gjson.Parse(over)) {
		merged.raw(key.Str, value.Raw)
	}
	return merged.String()
}
