package catalog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/text"
)

const notACatalog = "not a catalog: expected MCP, OpenAI, Anthropic or Gemini tools, an OpenAPI or Swagger document, a list of tools or documents, or a table with a header and rows"

// readRecords reads every format but OpenAPI. They are all lists of records in some wrapping.
func (c *Catalog) readRecords(values []gjson.Result, kind Kind) error {
	g := &gatherer{Catalog: c, kind: kind}
	for _, value := range values {
		if err := g.gather(value, len(values) == 1); err != nil {
			return err
		}
	}
	if g.cursor != "" {
		c.warn("this page of tools has a nextCursor; add the further pages, one a line")
	}
	items, kind := g.items, g.kind
	alone := len(values) == 1 && len(items) == 1 && items[0].Index == values[0].Index
	if kind == Auto {
		kind = kindOf(items, alone)
	}
	if kind == Auto {
		return fault.Invalid.Errorf(notACatalog)
	}
	c.Records = make([]Record, 0, len(items))
	for i, item := range items {
		var err error
		if kind == Tool {
			err = c.addTool(item, "")
		} else {
			err = c.addDocument(item, i)
		}
		if err != nil {
			return err
		}
	}
	if kind == Document {
		c.numberRepeatedDocuments()
	}
	return nil
}

var (
	toolKeys = text.SetOf("id name title description group category tags type annotations vector embedding")
	bodyKeys = text.SetOf("text body content abstract")
)

// kindOf tells tools from documents. An object that stands alone must look clearly like one of
// them, since any JSON file is such an object.
func kindOf(items []gjson.Result, alone bool) Kind {
	items = items[:min(len(items), 200)]
	tools, functions, builtIns := 0, 0, 0
	for _, item := range items {
		head := headOf(item)
		if head.name.Exists() && (head.dialect != "" || head.kind == "namespace" && item.Get("tools").IsArray()) {
			return Tool
		}
		hasBody, plain := false, true
		for key := range members(item) {
			hasBody, plain = hasBody || bodyKeys[key.Str], plain && toolKeys[key.Str]
		}
		if head.kind == "function" || head.kind == "custom" {
			functions++
		} else if !hasBody && builtInKind(item, head) != "" {
			builtIns++
		}
		switch {
		case head.name.Exists() && !hasBody && (plain || head.description != "" && !alone):
			tools++
		case alone && !hasBody && (!head.id.Exists() || head.kind != ""):
			return Auto
		}
	}
	// A provider's built-in tools can outnumber the functions beside them.
	if 2*tools >= len(items) || tools > 0 && functions+builtIns == len(items) {
		return Tool
	}
	return Document
}

// head holds the top-level fields of a record that have a meaning, whatever its dialect.
type head struct {
	id, name, title, group, schema, output, vector gjson.Result
	securityParameters                             gjson.Result
	description                                    string // as JSON, since few callers need it unescaped
	category, method, path, kind, dialect          string
}

func headOf(record gjson.Result) (h head) {
	h.read(&record, false)
	return h
}

func (h *head) read(record *gjson.Result, wrapped bool) {
	for member := membersAt(record); member.next(); {
		switch member.key {
		case "id", "_id":
			h.id = member.value()
		case "name":
			h.name = member.value()
		case "title":
			h.title = member.value()
		case "description":
			h.description = member.raw
		case "group":
			h.group = member.value()
		case "category":
			h.category = member.text()
		case "method":
			h.method = member.text()
		case "path":
			h.path = member.text()
		case "type":
			h.kind = member.text()
		case "securityParameters":
			h.securityParameters = member.value()
		case "outputSchema", "returns":
			h.output = member.value()
		case "vector", "embedding":
			if value := member.value(); isVector(value) {
				h.vector = value
			}
		default:
			isObject := member.raw[0] == '{'
			if s, isSchema := findSchemaKey(member.key); isSchema && (isObject || !s.onlyObjects) {
				h.schema, h.dialect = member.value(), s.dialect
			} else if isObject && !wrapped && slices.Contains(wrapperKeys, member.key) {
				definition := member.value()
				h.read(&definition, true)
				h.dialect = "openai"
			}
		}
	}
	if h.schema.Type == gjson.String && IsRecordJSON(h.schema.Str) {
		h.schema = gjson.Parse(h.schema.Str)
	}
}

func (c *Catalog) addTool(item gjson.Result, namespace string) error {
	h := headOf(item)
	switch builtIn := builtInKind(item, h); {
	case h.kind == "namespace" && namespace == "" && h.name.Str != "":
		return c.addNamespace(item.Get("tools"), h.name.Str)
	case builtIn != "":
		c.warn("the provider's built-in tool %q is left out", builtIn)
		return nil
	case strings.TrimSpace(h.name.Str) == "":
		return c.errorAt(item, fault.Invalid, `a tool needs a "name" that is a string and not empty`)
	case h.description != "" && h.description != "null" && h.description[0] != '"':
		return c.errorAt(item, fault.Invalid, "the description of tool %.60q must be a string", h.name.Str)
	case !h.schema.IsObject() && h.schema.Type != gjson.Null:
		return c.errorAt(item, fault.Invalid, "the input schema of tool %.60q must be an object", h.name.Str)
	}
	fallback := h.name.Str
	if namespace != "" {
		fallback = namespace + "." + fallback
	}
	id, err := c.idOf(h.id, fallback)
	if err != nil {
		return err
	}
	group := cmp.Or(h.group.Str, namespace)
	return c.add(item, Record{Kind: Tool, ID: id, Name: h.name.Str, Group: group, JSON: item.Raw, Vector: h.vector.Raw, tokens: h.tokens()})
}

func (c *Catalog) addNamespace(tools gjson.Result, name string) error {
	for _, tool := range elements(tools) {
		if err := c.addTool(tool, name); err != nil {
			return err
		}
	}
	return nil
}

func (c *Catalog) addDocument(item gjson.Result, position int) error {
	h := headOf(item)
	id, err := c.idOf(h.id, strconv.Itoa(position+1))
	if err != nil {
		return err
	}
	c.Numbered = c.Numbered || h.id.Type == gjson.Null
	name := text.Clip(cmp.Or(h.title.String(), h.name.String(), id), MaxNameBytes)
	return c.add(item, Record{Kind: Document, ID: id, Name: name, Group: h.group.Str, JSON: item.Raw, Vector: h.vector.Raw})
}

func (c *Catalog) idOf(id gjson.Result, fallback string) (string, error) {
	switch {
	case id.Type == gjson.Null:
		return fallback, nil
	case id.Type == gjson.Number:
		return id.Raw, nil
	case id.Str == "":
		return "", c.errorAt(id, fault.Invalid, "an id must be a number or a string that is not empty, found %.40s", id.Raw)
	}
	return id.Str, nil
}

// TakeVector parses the record's vector, and drops it from the JSON, where it would only be bulk.
func (r *Record) TakeVector() ([]float32, error) {
	var vector []float32
	for _, value := range elements(gjson.Parse(r.Vector)) {
		if value.Type != gjson.Number {
			return nil, fault.Invalid.Errorf("the vector of %.60q holds %.20s, which is not a number", r.ID, value.Raw)
		}
		vector = append(vector, float32(value.Num))
	}
	var rest object
	for key, value := range members(gjson.Parse(r.JSON)) {
		if key.Str != "vector" && key.Str != "embedding" {
			rest.raw(key.Str, value.Raw)
		}
	}
	r.JSON = rest.String()
	return vector, nil
}

// Format names the dialect that a record came in.
func (r *Record) Format() string {
	if r.Kind == Document {
		return "documents"
	}
	switch h := headOf(gjson.Parse(r.JSON)); {
	case h.path != "" && strings.HasSuffix(r.ID, " "+h.path):
		return "openapi"
	case h.id.Exists() || h.dialect == "":
		return "toolsift"
	default:
		return h.dialect
	}
}
