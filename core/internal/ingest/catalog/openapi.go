package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/text"
)

const maxOutputs = 32

var methods = text.SetOf("get put post delete options head patch trace query")

func isOpenAPI(value gjson.Result) bool {
	return versionOf(value, "openapi") != "" || versionOf(value, "swagger") != "" || versionOf(value, "swaggerVersion") != ""
}

// versionOf returns a document's version. It accepts a number, which is what an unquoted version in YAML becomes.
func versionOf(document gjson.Result, key string) string {
	if !document.IsObject() { // Get would read a whole list
		return ""
	}
	version := document.Get(key)
	if version.Type == gjson.Number {
		return version.Raw
	}
	return version.Str
}

// operation is one method of one path.
type operation struct {
	method, path string
	items        []gjson.Result // the path's own item, then the one that it refers to
	spec         gjson.Result
}

// shared returns a field that the operations of a path have in common.
func (op operation) shared(key string) (value gjson.Result) {
	for _, item := range op.items {
		value = item.Get(key)
		if value.Exists() {
			break
		}
	}
	return value
}

func (c *Catalog) readOpenAPI(document gjson.Result, file File) error {
	switch version := versionOf(document, "openapi") + "."; {
	case strings.HasPrefix(version, "3.0."), strings.HasPrefix(version, "3.1."), strings.HasPrefix(version, "3.2."), version == "3.":
	case versionOf(document, "swagger") == "2.0", versionOf(document, "swagger") == "2":
	default:
		found := cmp.Or(versionOf(document, "openapi"), versionOf(document, "swagger"), versionOf(document, "swaggerVersion"))
		return fault.Invalid.Errorf("version %.20q is not supported; OpenAPI 3.0 to 3.2 and Swagger 2.0 are", found)
	}
	refs := newResolver(c, document, file)
	c.text = refs.bundle.text
	paths, err := refs.followToOperations(document.Get("paths"))
	if err != nil {
		return err
	}
	if paths.Type != gjson.Null && !paths.IsObject() {
		return refs.bundle.at(paths, fault.Invalid.Errorf(`"paths" must be an object`))
	}
	for path, item := range members(paths) {
		if strings.HasPrefix(path.Str, "x-") {
			continue
		}
		if item.Type != gjson.Null && !item.IsObject() {
			return refs.bundle.at(item, fault.Invalid.Errorf("the path %.100q must be an object", path.Str))
		}
		operations, err := refs.operationsOf(path.Str, item)
		if err != nil {
			return err
		}
		for _, op := range operations {
			if err := c.addOperation(op, refs); err != nil {
				return refs.bundle.at(op.spec, err)
			}
		}
	}
	return refs.failure
}

// followToOperations is follow for a value that holds operations. A schema that can't be read is left
// open, but here tools would be lost.
func (r *resolver) followToOperations(value gjson.Result) (gjson.Result, error) {
	target, ref := r.follow(value), value.Get("$ref")
	if target.Exists() || ref.Str == "" {
		return target, nil
	}
	if r.failure != nil {
		return target, r.failure
	}
	return target, r.bundle.at(ref, fault.Invalid.Errorf("the operations behind the $ref %.200q can't be read: %s", ref.Str, r.lastMiss))
}

// operationsOf reads a path item, whose own fields add to those of its $ref, and win over them.
func (r *resolver) operationsOf(path string, own gjson.Result) (operations []operation, err error) {
	parts := []gjson.Result{own}
	if own.Get("$ref").Exists() {
		referred, err := r.followToOperations(own)
		if err != nil {
			return nil, err
		}
		parts = append(parts, referred)
	}
	for _, part := range parts {
		earlier := text.Set{}
		for _, op := range operations {
			earlier[op.method] = true
		}
		for key, spec := range members(part) {
			if methods[strings.ToLower(key.Str)] && !earlier[strings.ToUpper(key.Str)] {
				operations = append(operations, operation{strings.ToUpper(key.Str), path, parts, spec})
			}
		}
		for method, spec := range members(part.Get("additionalOperations")) {
			if !earlier[method.Str] {
				operations = append(operations, operation{method.Str, path, parts, spec})
			}
		}
	}
	return operations, nil
}

func (c *Catalog) addOperation(op operation, refs *resolver) error {
	id := op.method + " " + op.path
	if !op.spec.IsObject() {
		return fault.Invalid.Errorf("the operation %.100q must be an object", id)
	}
	spec, err := refs.followToOperations(op.spec)
	if err != nil {
		return err
	}
	op.spec = spec
	name := cmp.Or(op.spec.Get("operationId").String(), strings.Join(text.Words(id), "_"))
	summary := strings.TrimSpace(cmp.Or(op.spec.Get("summary").Str, op.shared("summary").Str))
	description := strings.TrimSpace(cmp.Or(op.spec.Get("description").Str, op.shared("description").Str))
	if description == "" {
		description = summary
	} else if !strings.HasPrefix(description, summary) {
		description = strings.TrimSuffix(summary, ".") + ". " + description
	}
	in, err := refs.inputOf(op)
	if err != nil {
		return fault.Within(text.Clip(id, 100), err)
	}

	var tool object
	tool.text("id", id)
	tool.text("name", name)
	tool.text("description", description)
	tool.raw("inputSchema", in.schema())
	tool.text("method", op.method)
	tool.text("path", op.path)
	tool.raw("in", in.places.String())
	if in.styles.json != nil {
		tool.raw("serialization", in.styles.String())
	}
	tool.text("contentType", in.contentType)
	if in.encoding != "" {
		tool.raw("encoding", in.encoding)
	}
	if in.needsBody {
		tool.raw("bodyRequired", "true")
	}
	in.security.addTo(&tool)
	tool.raw("annotations", annotationsOf(op.method))
	tool.text("category", op.spec.Get("tags.0").Str)
	if op.spec.Get("deprecated").Type == gjson.True {
		tool.raw("deprecated", "true")
	}
	tool.texts("returns", refs.outputsOf(op))
	if err := refs.spend(len(tool.json)); err != nil {
		return err
	}
	return c.add(op.spec, Record{Kind: Tool, ID: id, Name: name, JSON: tool.String()})
}

// outputsOf lists the first fields of a successful response, which tell what a tool can supply.
func (r *resolver) outputsOf(op operation) []string {
	var names []string
	var level []gjson.Result
	for status, response := range members(r.follow(op.spec.Get("responses"))) {
		if strings.HasPrefix(status.Str, "2") {
			_, media := r.mediaOf(r.follow(response))
			level = append(level, media.Get("schema"), media.Get("itemSchema"))
			break
		}
	}
	seen := text.Set{}
	for at := 0; at < min(len(level), 2*maxOutputs); at++ {
		schema := r.follow(level[at])
		if items := schema.Get("items"); items.Exists() {
			level = append(level, items)
		}
		for _, part := range elements(schema.Get("allOf")) {
			level = append(level, part)
		}
		for name, property := range members(schema.Get("properties")) {
			if len(names) == maxOutputs {
				return names
			}
			if !seen[name.Str] {
				seen[name.Str], names, level = true, append(names, name.Str), append(level, property)
			}
		}
	}
	return names
}

// mediaOf returns the object that holds the schema of a parameter, a body or a response, preferring JSON content.
func (r *resolver) mediaOf(holder gjson.Result) (contentType string, media gjson.Result) {
	media = holder
	for key, offered := range members(r.follow(holder.Get("content"))) {
		if isBetter(key.Str, contentType) {
			contentType, media = key.Str, r.follow(offered)
		}
	}
	return contentType, media
}

// isBetter compares content types. Plain JSON is best, and types such as JSON Patch come next.
func isBetter(contentType, than string) bool {
	return than == "" || contentType == "application/json" || strings.Contains(contentType, "json") && !strings.Contains(than, "json")
}

// consumed returns the content type of a Swagger operation, which Swagger keeps apart from the body or form.
func (r *resolver) consumed(op operation, parameters []component) (contentType string) {
	has := func(key, value string) bool {
		return slices.ContainsFunc(parameters, func(p component) bool { return p.Get(key).Str == value })
	}
	listed, isForm := op.spec.Get("consumes"), has("in", "formData")
	if !listed.Exists() {
		listed = r.consumes
	}
	switch {
	case isForm && (has("type", "file") || strings.Contains(listed.Raw, "multipart") && !strings.Contains(listed.Raw, "urlencoded")):
		return "multipart/form-data"
	case isForm:
		return "application/x-www-form-urlencoded"
	case has("in", "body"):
		for _, offered := range elements(listed) {
			if isBetter(offered.Str, contentType) {
				contentType = offered.Str
			}
		}
	}
	return contentType
}
