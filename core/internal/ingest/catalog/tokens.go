package catalog

import (
	"cmp"

	"github.com/tidwall/gjson"
)

const bytesPerToken = 4

// Tokens estimates what a record costs in a prompt. Of a tool, a model gets only the name, the description and the
// input schema, whatever its dialect. Of a document it gets the fields, but no vector, icons or _meta.
func (r *Record) Tokens() int {
	switch {
	case r.tokens > 0:
		return r.tokens
	case r.Kind == Tool:
		h := headOf(gjson.Parse(r.JSON))
		return h.tokens()
	}
	return tokensOf(len(r.JSON) - unsentBytes(gjson.Parse(r.JSON)))
}

func (h *head) tokens() int {
	description := cmp.Or(h.description, h.title.Raw, `""`)
	schema := cmp.Or(h.schema.Raw, `{"properties":{},"type":"object"}`)
	return tokensOf(len(`{"name":,"description":,"inputSchema":}`) + len(h.name.Raw) + len(description) + len(schema))
}

func tokensOf(bytes int) int { return (max(bytes, 0) + bytesPerToken - 1) / bytesPerToken }

func unsentBytes(document gjson.Result) (size int) {
	for key, value := range members(document) {
		if isUnsent(key.Str, value) {
			size += len(key.Raw) + len(value.Raw) + len(":,")
		}
	}
	return size
}

// isUnsent looks at the value too, since a table may have an ordinary column with one of these names.
func isUnsent(key string, value gjson.Result) bool {
	switch key {
	case "vector", "embedding":
		return isVector(value)
	case "icons":
		return value.Get("0.src").Exists()
	}
	return key == "_meta" && value.IsObject()
}

func isVector(value gjson.Result) bool { return value.IsArray() && value.Get("0").Type == gjson.Number }
