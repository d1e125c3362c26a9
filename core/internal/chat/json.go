package chat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/internal/jsonio"
)

// RawJSON is the text of a JSON value. It is encoded as that value, not as a string.
type RawJSON string

// MarshalJSON returns the text, or null if there is none.
func (r RawJSON) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(r, "null")), nil }

// MarshalJSON writes the fields of Extra beside the others.
func (m Message) MarshalJSON() ([]byte, error) {
	type standard Message
	return withFields(jsonio.String(standard(m)), m.Extra), nil
}

// MarshalJSON writes the fields of Extra beside the others.
func (c ToolCall) MarshalJSON() ([]byte, error) {
	type standard ToolCall
	return withFields(jsonio.String(standard(c)), c.Extra), nil
}

// OtherFields returns an object without the named fields, or "" if it has no others.
func OtherFields(object []byte, names ...string) string {
	var fields []string
	for name, value := range gjson.ParseBytes(object).ForEach {
		if name.Type == gjson.String && !slices.Contains(names, name.Str) {
			fields = append(fields, name.Raw+":"+value.Raw)
		}
	}
	if fields == nil {
		return ""
	}
	return "{" + strings.Join(fields, ",") + "}"
}

// withFields adds to an object those of the extra fields that it lacks.
func withFields(object string, extra RawJSON) []byte {
	var names []string
	for name := range gjson.Parse(object).ForEach {
		names = append(names, name.Str)
	}
	if added := OtherFields([]byte(extra), names...); added != "" {
		object = object[:len(object)-1] + "," + added[1:]
	}
	return []byte(object)
}
