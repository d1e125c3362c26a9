package gateway

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// contentKeys lead from a message to its blocks of content, in at most maxContentDepth steps. Structured content and
// _meta are the server's own data, so they stay as they are.
var contentKeys = []string{"result", "params", "messages", "content", "contents", "resource"}

const maxContentDepth = 8

// tidyBase64 pads the images, audio and blobs of a message, and takes out their spaces. The TypeScript client accepts
// those forms, and the SDK doesn't.
func tidyBase64(message []byte) []byte {
	isLoose := hasLooseString(message, `"data"`) || hasLooseString(message, `"blob"`)
	if !isLoose || !gjson.ValidBytes(message) {
		return message
	}
	return []byte(withStrictBase64(gjson.ParseBytes(message), maxContentDepth))
}

// hasLooseString reports whether a string after a key may need mending. It spares most messages from being parsed.
func hasLooseString(message []byte, key string) bool {
	for {
		_, after, found := bytes.Cut(message, []byte(key))
		if !found {
			return false
		}
		message = bytes.TrimLeft(after, ": \t\r\n")
		if rest, isString := bytes.CutPrefix(message, []byte(`"`)); isString {
			value, _, _ := bytes.Cut(rest, []byte(`"`))
			if len(value)%4 != 0 || bytes.IndexByte(value, ' ') >= 0 || bytes.IndexByte(value, '\\') >= 0 {
				return true
			}
		}
	}
}

func withStrictBase64(value gjson.Result, depth int) string {
	if value.Type != gjson.JSON || depth == 0 {
		return value.Raw
	}
	var parts []string
	if value.IsArray() {
		for _, item := range value.Array() {
			parts = append(parts, withStrictBase64(item, depth-1))
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	kind := value.Get("type").Str
	for key, member := range value.ForEach {
		raw := member.Raw
		isBinary := key.Str == "blob" || key.Str == "data" && (kind == "image" || kind == "audio")
		if isBinary && member.Type == gjson.String {
			digits := strings.Join(strings.Fields(member.Str), "")
			raw = string(gjson.AppendJSONString(nil, digits+strings.Repeat("=", -len(digits)&3)))
		} else if slices.Contains(contentKeys, key.Str) {
			raw = withStrictBase64(member, depth-1)
		}
		parts = append(parts, key.Raw+":"+raw)
	}
	return "{" + strings.Join(parts, ",") + "}"
}
