package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/text"
)

// input merges the parameters and the body of an operation into one object schema.
type input struct {
	properties  object
	places      object // where each property goes in a request
	required    []string
	taken       text.Set
	contentType string
}

func (in *input) add(name, place, schema string, required bool) {
	for in.taken[name] {
		name = place + "_" + name
	}
	in.taken[name] = true
	in.properties.raw(name, schema)
	in.places.text(name, place)
	if required {
		in.required = append(in.required, name)
	}
}

func (in *input) schema() string {
	var schema object
	schema.text("type", "object")
	schema.raw("properties", in.properties.String())
	schema.texts("required", in.required)
	return schema.String()
}

// inputOf expands references as deeply as the budget for one schema allows.
func (r *resolver) inputOf(op operation) (*input, error) {
	parameters, err := r.parametersOf(op)
	if err != nil {
		return nil, err
	}
	for r.maxRefs = maxRefDepth; ; r.maxRefs /= 2 {
		r.inlined = 0
		in := &input{taken: text.Set{}}
		body := r.followDescribed(op.spec.Get("requestBody"))
		for _, parameter := range parameters {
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
func (r *resolver) parametersOf(op operation) ([]gjson.Result, error) {
	var parameters []gjson.Result
	places := map[[2]string]int{}
	for _, holder := range []gjson.Result{op.item, op.spec} {
		for _, listed := range elements(holder.Get("parameters")) {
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
	// OpenAPI says that header parameters of these names are ignored.
	reservedHeaders = text.SetOf("accept content-type authorization")
	// Swagger puts a parameter's schema keywords beside these.
	parameterKeys = text.SetOf("name in required description allowEmptyValue collectionFormat style explode content")
)

func (r *resolver) addParameter(in *input, parameter gjson.Result) {
	name, place := parameter.Get("name").String(), parameter.Get("in").Str
	if place == "header" && reservedHeaders[strings.ToLower(name)] {
		return
	}
	_, schema := r.schemaOf(parameter)
	if !schema.Exists() {
		var keywords object
		for key, value := range members(parameter) {
			if key.Str == "type" && value.Str == "file" {
				keywords.text("type", "string")
				keywords.text("format", "binary")
			} else if !parameterKeys[key.Str] {
				keywords.raw(key.Str, value.Raw)
			}
		}
		schema = gjson.Parse(keywords.String())
	}
	in.add(name, place, described(r.expand(schema, 0), parameter), place == "path" || parameter.Get("required").Bool())
}

// addBody lifts the body's properties to the top, or else keeps it whole as the property "body".
func (r *resolver) addBody(in *input, body gjson.Result) {
	var schema gjson.Result
	in.contentType, schema = r.schemaOf(body)
	expanded := r.expand(schema, 0)
	var fields bodyFields
	if !fields.collect(gjson.Parse(expanded)) || len(fields.names) == 0 || slices.ContainsFunc(fields.names, func(name string) bool { return in.taken[name] }) {
		in.add("body", "wholeBody", described(expanded, body), body.Get("required").Bool())
		return
	}
	for _, name := range fields.names {
		if property := fields.schemas[name]; !property.Get("readOnly").Bool() {
			in.add(name, "body", property.Raw, fields.required[name])
		}
	}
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

// followDescribed follows a reference, whose own description replaces that of its target.
func (r *resolver) followDescribed(value gjson.Result) gjson.Result {
	target := r.follow(value)
	if target.IsObject() && value.Get("$ref").Exists() {
		return gjson.Parse(described(target.Raw, value))
	}
	return target
}

// described gives a schema the description of what holds it.
func described(schema string, holder gjson.Result) string {
	var over object
	over.text("description", holder.Get("description").Str)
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
