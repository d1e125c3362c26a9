package catalog

import (
	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
)

// gatherer takes records out of whatever wraps them.
type gatherer struct {
	*Catalog
	kind   Kind
	items  []gjson.Result
	cursor string // the nextCursor of the last page
}

// gather takes the records of a list, a reply or a request body, or else the value itself.
func (g *gatherer) gather(value gjson.Result, wholeFile bool) error {
	list := value
	if !value.IsArray() {
		w := wrappingOf(value)
		switch {
		case w.isOpenAPI:
			return g.errorAt(value, fault.Invalid, "an OpenAPI document must be alone in its file")
		case w.isReply && w.failure.IsObject():
			return g.errorAt(value, fault.Invalid, "the JSON-RPC reply is an error, not a list of tools: %q", w.failure.Get("message").Str)
		case !w.isRecord && w.result.Get("tools").IsArray():
			return g.gather(w.result, wholeFile)
		case w.isReply && !w.isRecord:
			return g.errorAt(value, fault.Invalid, "not a catalog: the JSON-RPC message has no result.tools")
		case w.tools.Exists() && g.kind != Document && !w.isRecord && (wholeFile || !w.isNamed):
			list, g.kind, g.cursor = w.tools, Tool, w.cursor
		case w.others.Exists() && wholeFile && !w.isRecord && !w.isNamed:
			list = w.others
		default:
			return g.take(value)
		}
	}
	for each := elementsAt(&list); each.next(); {
		var err error
		// It may be a page, a reply of a batch, or one of Gemini's lists within a request's tools.
		if item := each.value(); item.IsObject() && (value.IsArray() || g.kind == Tool && hasFunctionDeclarations(item)) {
			err = g.gather(item, false)
		} else {
			err = g.take(item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (g *gatherer) take(item gjson.Result) error {
	if !item.IsObject() {
		return g.errorAt(item, fault.Invalid, "not a catalog: expected a tool or a document as an object, found %.40s", item.Raw)
	}
	g.pacer.Add(len(item.Raw))
	g.items = append(g.items, item)
	if len(g.items) > MaxRecords {
		return g.errorAt(item, fault.Limit, "there are more records than the limit of %d", MaxRecords)
	}
	return nil
}

// wrapping is what an object's keys say about whether it only holds records.
type wrapping struct {
	tools, others, result, failure gjson.Result
	cursor                         string
	isReply, isOpenAPI             bool
	isRecord                       bool // it has a text or a schema of its own
	isNamed                        bool // it has an id, a name or a title, as both records and wrappers may
}

func wrappingOf(value gjson.Result) (w wrapping) {
	for each := membersAt(&value); each.next(); {
		if each.key == "description" && each.raw[0] == '"' {
			continue // it says nothing of a wrapping, and may be slow to unescape
		}
		key, member := each.key, each.value()
		// A list that stands alone may have a name of the user's own, as in {"orders": [...]}.
		if member.IsArray() && member.Get("0").IsObject() && len(value.Map()) == 1 {
			w.others = member
		}
		switch key {
		case "tools", "functions", "functionDeclarations", "function_declarations":
			if first := member.Get("0"); member.IsArray() && (first.IsObject() || !first.Exists()) {
				w.tools = member
			}
		case "documents", "records", "items", "data", "results":
			if member.IsArray() && member.Get("0").IsObject() {
				w.others = member
			}
		case "jsonrpc":
			w.isReply = true
		case "result":
			w.result = member
		case "error":
			w.failure = member
		case "nextCursor":
			w.cursor = member.Str
		case "paths":
			w.isOpenAPI = isOpenAPI(value)
		case "id", "_id", "name", "title":
			w.isNamed = true
		default:
			_, isSchema := findSchemaKey(key)
			isBody := bodyKeys[key] && member.Type == gjson.String
			isNamespace := key == "type" && member.Str == "namespace"
			w.isRecord = w.isRecord || isSchema || isBody || isNamespace
		}
	}
	return w
}

func hasFunctionDeclarations(item gjson.Result) bool {
	return item.Get("functionDeclarations").IsArray() || item.Get("function_declarations").IsArray()
}
