package catalog

import (
	"slices"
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

// resolver follows the $refs of one document and its parts. It never fetches anything.
type resolver struct {
	catalog  *Catalog
	bundle   *bundle
	failure  error  // the error of a part that a reference led to
	lastMiss string // why the latest unresolved reference wasn't found
	root     gjson.Result
	consumes gjson.Result
	children map[int]map[string]gjson.Result // by the parent's offset; gjson would rescan it each time
	budget   int64

	open    []int // the offsets of the schemas being expanded
	hops    int   // how many references the current pointer has passed through
	maxRefs int
	inlined int
}

func newResolver(c *Catalog, root gjson.Result, file File) *resolver {
	b := newBundle(c.text, root, file)
	return &resolver{
		catalog: c, bundle: b, root: root, consumes: root.Get("consumes"), children: map[int]map[string]gjson.Result{},
		budget: baseBudget + budgetFactor*int64(len(compact(b.text))),
	}
}

func (r *resolver) spend(bytes int) error {
	r.budget -= int64(bytes)
	if r.budget < 0 {
		return fault.Limit.Errorf("the document's $refs expand past the limit of %d times its size plus 32 MiB", budgetFactor)
	}
	return r.failure
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// target returns what a reference points to, or warns and returns nothing.
func (r *resolver) target(ref gjson.Result) gjson.Result {
	_, fragment, _ := strings.Cut(ref.Str, "#")
	fragment = unescapeURL(fragment)
	hasFile := false
	for _, uri := range r.bundle.candidates(ref.Str, ref.Index) {
		if err := r.bundle.failures[uri]; err != nil {
			r.failure = err
			return gjson.Result{}
		}
		value, known := r.bundle.resources[uri]
		if !known {
			continue
		}
		hasFile = true
		if pointer, isPointer := strings.CutPrefix(fragment, "/"); isPointer {
			value = r.descend(value, pointer)
		} else if fragment != "" {
			value = r.anchor(value, uri, fragment)
		}
		if value.Exists() {
			return value
		}
	}
	if origin, _ := splitOrigin(ref.Str); hasFile {
		r.lastMiss = "it points to nothing"
		r.catalog.warn("the $ref %.200q points to nothing and is left open", ref.Str)
		return gjson.Result{}
	} else if origin != "" {
		r.lastMiss = "nothing is fetched; save the file beside the document, and refer to it there"
	} else {
		r.lastMiss = "its file is missing or outside the document's folder; give the files together"
	}
	r.catalog.warn("the external $ref %.200q is left open, as %s", ref.Str, r.lastMiss)
	return gjson.Result{}
}

// anchor finds an $anchor in a resource. It tries both of the resource's names: its file's, and its $id.
func (r *resolver) anchor(resource gjson.Result, uri, name string) gjson.Result {
	for _, alias := range append([]string{uri}, r.bundle.candidates("", resource.Index)...) {
		if schema, known := r.bundle.resources[alias+"#"+name]; known {
			return schema
		}
	}
	return gjson.Result{}
}

// descend follows a JSON pointer. It passes through a $ref, as where all of "schemas" is in another file.
func (r *resolver) descend(value gjson.Result, pointer string) gjson.Result {
	for step := range strings.SplitSeq(pointer, "/") {
		name := pointerEscapes.Replace(step)
		child := r.child(value, name)
		if !child.Exists() && r.hops < maxRefDepth && r.child(value, "$ref").Exists() {
			r.hops++
			child = r.child(r.follow(value), name)
			r.hops--
		}
		value = child
	}
	return value
}

func (r *resolver) child(parent gjson.Result, name string) gjson.Result {
	if parent.Type != gjson.JSON {
		return gjson.Result{}
	}
	children, known := r.children[parent.Index]
	if !known {
		children = map[string]gjson.Result{}
		for key, child := range parent.ForEach {
			children[key.String()] = child
		}
		r.children[parent.Index] = children
	}
	return children[name]
}

// follow returns value, or what its chain of references ends at.
func (r *resolver) follow(value gjson.Result) gjson.Result {
	for range 4 * maxRefDepth {
		r.budget -= int64(len(value.Raw)/16 + 64*r.hops) // reading is cheaper than copying, but not free
		ref := value.Get("$ref")
		if ref.Str == "" {
			return value
		}
		if r.budget < 0 {
			break
		}
		value = r.target(ref)
	}
	r.lastMiss = "its chain of $refs never ends"
	r.catalog.warn("a chain of $refs never ends and is left open")
	return gjson.Result{}
}

var (
	subschemaKeys = text.SetOf(`items additionalItems additionalProperties unevaluatedItems unevaluatedProperties
		contains propertyNames not if then else allOf anyOf oneOf prefixItems contentSchema`)
	// An inlined schema may stand in several places, where these would clash.
	identityKeys  = text.SetOf("$id $anchor $dynamicAnchor $schema")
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
	var ref gjson.Result
	for key, value := range members(schema) {
		switch {
		case key.Str == "$ref", key.Str == "$dynamicRef":
			ref = value
		case identityKeys[key.Str]:
		case subschemaKeys[key.Str]:
			out.raw(key.Str, r.expand(value, level+1))
		case schemaMapKeys[key.Str]:
			var named object
			for name, inner := range members(r.follow(value)) {
				named.raw(name.Str, r.expand(inner, level+2))
			}
			out.raw(key.Str, named.String())
		case !strings.HasPrefix(key.Str, "x-"):
			out.keyword(schema, key.Str, value)
		}
	}
	if ref.Str == "" {
		return out.String()
	}
	target := r.target(ref)
	if len(r.open) >= r.maxRefs || r.inlined > maxInlinedBytes || slices.Contains(r.open, target.Index) {
		if r.child(target, "readOnly").Type == gjson.True {
			return overlay(`{"readOnly":true}`, out.String())
		}
		return out.String()
	}
	r.inlined += len(compact(target.Raw))
	r.open = append(r.open, target.Index)
	inlined := r.expand(target, level)
	r.open = r.open[:len(r.open)-1]
	beside := out.String()
	for _, key := range []string{"properties", "required", "allOf"} {
		// Beside a $ref, these keywords are merged with the target's. Others, such as a description, replace the target's.
		if gjson.Get(beside, key).Exists() && gjson.Get(inlined, key).Exists() {
			return described(`{"allOf":[`+inlined+","+beside+"]}", schema.Get("description").Str)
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
