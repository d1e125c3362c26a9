package catalog

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/text"
)

// The kinds of Gemini's Tool, in small letters and without underscores, as SDKs spell them both ways.
var geminiBuiltIns = text.SetOf(`codeexecution computeruse enterprisewebsearch exaaisearch filesearch googlemaps
	googlesearch googlesearchretrieval mcpservers parallelaisearch retrieval urlcontext`)

// builtInKind returns the kind of a provider's built-in tool, or "" for any other tool. Gemini's
// have only a key, OpenAI's a type and no name, and most of Anthropic's a type that ends in a date.
func builtInKind(item gjson.Result, h head) string {
	switch {
	case h.kind == "tool_search" && !h.name.Exists():
		return h.kind
	case h.dialect != "", h.kind == "function", h.kind == "custom":
		return ""
	case h.name.Exists():
		stem := strings.TrimRight(h.kind, "0123456789")
		isDated := strings.HasSuffix(stem, "_") && len(h.kind)-len(stem) == len("20060102")
		isUndated := strings.HasPrefix(h.kind, "tool_search_tool_") || h.kind == "mcp_server"
		if h.description == "" && (isDated || isUndated) {
			return h.kind
		}
		return ""
	case h.kind != "":
		return h.kind
	}
	for key, value := range members(item) {
		isKnown := geminiBuiltIns[strings.ToLower(strings.ReplaceAll(key.Str, "_", ""))]
		// A kind that the list lacks is still taken as built in if it has no settings.
		if value.Type == gjson.JSON && (isKnown || compact(item.Raw) == `{`+key.Raw+`:{}}`) {
			return key.Str
		}
	}
	return ""
}
