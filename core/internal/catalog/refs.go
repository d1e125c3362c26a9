package catalog

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/text"
)

// The bounds on inlining references.
const (
	maxRefDepth     = 8
	maxInlinedBytes = 128 << 10 // for one operation
	baseBudget      = 32 << 20  // for a document, plus budgetFactor times its size
	budgetFactor    = 64
	maxSchemaLevels = MaxDepth / 2
)

// resolver follows the local $refs of one document. It never fetches anything.
type resolver struct {
	catalog  *Catalog
	root     gjson.Result
	consumes gjson.Result
	children map[int]map[string]gjson.Result // by the parent's offset; gjson would rescan it each time
	budget   int64

	open    []string // the references being expanded
	maxRefs int
	inlined int
}

func newResolver(c *Catalog, root gjson.Result) *resolver {
	return &resolver{
		catalog: c, root: root, consumes: root.Get("consumes"), children: map[int]map[string]gjson.Result{},
		budget: baseBudget + budgetFactor*int64(len(compact(root.Raw))),
	}
}

func (r *resolver) spend(bytes int) error {
	if r.budget -= int64(bytes); r.budget < 0 {
		return fault.Limit.Errorf("the document's $refs expand past the limit of %d times its size plus 32 MiB", budgetFactor)
	}
	return nil
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// target returns what a reference points to, or warns and returns nothing.
func (r *resolver) target(ref string) gjson.Result {
	pointer, local := strings.CutPrefix(ref, "#/")
	if !local && strings.HasPrefix(ref, "#") {
		r.catalog.warn("the $ref %.200q is not a JSON pointer and is left open", ref)
		return gjson.Result{}
	} else if !local {
		r.catalog.warn("the external $ref %.200q is not followed; bundle the document into one file to include it", ref)
		return gjson.Result{}
	}
	value := r.root
	for step := range strings.SplitSeq(unescapeURL(pointer), "/") {
		children, known := r.children[value.Index]
		if !known {
			children = map[string]gjson.Result{}
			for key, child := range value.ForEach {
				children[key.String()] = child
			}
			r.children[value.Index] = children
		}
		if value = children[pointerEscapes.Replace(step)]; !value.Exists() {
			r.catalog.warn("the $ref %.200q points to nothing and is left open", ref)
			break
		}
	}
	return value
}

func unescapeURL(s string) string {
	var out []byte
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '%' && i+2 < len(s) {
			if code, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		out = append(out, c)
	}
	return string(out)
}

// follow returns value, or what its chain of references ends at.
func (r *resolver) follow(value gjson.Result) gjson.Result {
	for range 4 * maxRefDepth {
		r.budget -= int64(len(value.Raw) / 16) // reading is cheaper than copying, but not free
		ref := value.Get("$ref").Str
		if ref == "" {
			return value
		}
		if r.budget < 0 {
			break
		}
		value = r.target(ref)
	}
	r.catalog.warn("a chain of $refs never ends and is left open")
	return gjson.Result{}
}

var (
	subschemaKeys = text.SetOf(`items additionalItems additionalProperties unevaluatedItems unevaluatedProperties
		contains propertyNames not if then else allOf anyOf oneOf prefixItems contentSchema`)
	schemaMapKeys = text.SetOf("properties patternProperties dependentSchemas $defs definitions")
)

// expand returns a schema, or a list of them, with references inlined. A reference that is cyclic,
// too deep or not found becomes the schema that allows anything.
func (r *resolver) expand(schema gjson.Result, level int) string {
	if !schema.Exists() || level > maxSchemaLevels {
		return "{}"
	}
	if schema.IsArray() {
		var parts []string
		for _, part := range elements(schema) {
			parts = append(parts, r.expand(part, level+1))
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	if !schema.IsObject() {
		return schema.Raw
	}
	var out object
	ref := ""
	for key, value := range members(schema) {
		switch {
		case key.Str == "$ref":
			ref = value.Str
		case subschemaKeys[key.Str]:
			out.raw(key.Str, r.expand(value, level+1))
		case schemaMapKeys[key.Str]:
			var named object
			for name, inner := range members(value) {
				named.raw(name.Str, r.expand(inner, level+2))
			}
			out.raw(key.Str, named.String())
		case !strings.HasPrefix(key.Str, "x-"):
			out.keyword(schema, key.Str, value)
		}
	}
	if ref == "" || len(r.open) >= r.maxRefs || r.inlined > maxInlinedBytes || slices.Contains(r.open, ref) {
		return out.String()
	}
	target := r.target(ref)
	r.inlined += len(compact(target.Raw))
	r.open = append(r.open, ref)
	inlined := r.expand(target, level)
	r.open = r.open[:len(r.open)-1]
	beside := out.String()
	for _, key := range []string{"properties", "required", "allOf"} {
		// These add to the target's, where a description or a default replaces it.
		if gjson.Get(beside, key).Exists() && gjson.Get(inlined, key).Exists() {
			return described(`{"allOf":[`+inlined+","+beside+"]}", schema)
		}
	}
	return overlay(inlined, beside)
}

// keyword writes one of a schema's keywords as JSON Schema 2020-12 has it, since providers refuse
// the forms of OpenAPI 3.0 and Swagger.
func (o *object) keyword(schema gjson.Result, key string, value gjson.Result) {
	switch {
	case key == "type" && value.Type == gjson.String && value.Str != "null" && schema.Get("nullable").Type == gjson.True:
		o.texts(key, []string{value.Str, "null"})
	case key == "minimum" && schema.Get("exclusiveMinimum").Type == gjson.True:
		o.raw("exclusiveMinimum", value.Raw)
	case key == "maximum" && schema.Get("exclusiveMaximum").Type == gjson.True:
		o.raw("exclusiveMaximum", value.Raw)
	case key == "nullable", key == "examples" && !value.IsArray():
	case value.IsBool() && (key == "exclusiveMinimum" || key == "exclusiveMaximum" || key == "required"):
	default:
		o.raw(key, value.Raw)
	}
}
