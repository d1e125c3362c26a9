package request

import (
	"strings"

	"github.com/tidwall/gjson"
)

const (
	printable = " !\"#$%&'()*+,/:;<=>?@[\\]^`{|}"
	// allowReserved leaves these as they are. The other reserved characters would end the value.
	harmlessReserved = ":/?@!$'()*,"
)

// escape percent-encodes all but the unreserved characters and those to keep.
func escape(s, keep string) string {
	const hex = "0123456789ABCDEF"
	var out []byte
	for i := range len(s) {
		c := s[i]
		isAlphanumeric := 'a' <= c|' ' && c|' ' <= 'z' || '0' <= c && c <= '9'
		if isAlphanumeric || strings.IndexByte("-._~", c) >= 0 || strings.IndexByte(keep, c) >= 0 {
			out = append(out, c)
		} else {
			out = append(out, '%', hex[c>>4], hex[c&15])
		}
	}
	return string(out)
}

// escapeLonePercents escapes each % that starts no escape. It would make a URL invalid, or an escape of the argument after it.
func escapeLonePercents(path string) string {
	parts := strings.Split(path, "%")
	for i, part := range parts[1:] {
		if digits := len(part) - len(strings.TrimLeft(part, "0123456789abcdefABCDEF")); digits < 2 {
			parts[i+1] = "25" + part
		}
	}
	return strings.Join(parts, "%")
}

func stringOf(s string) gjson.Result {
	return gjson.Result{Type: gjson.String, Str: s, Raw: string(gjson.AppendJSONString(nil, s))}
}

// textOf returns a string's text, and the JSON of anything else, so that a number keeps all its digits.
func textOf(value gjson.Result) string {
	if value.Type == gjson.String || value.Type == gjson.Null {
		return value.Str
	}
	return value.Raw
}

func isJSON(contentType string) bool { return strings.Contains(contentType, "json") }

// delimiter returns what stands between the items of a list that isn't exploded.
func delimiter(style gjson.Result, otherwise string) string {
	switch style.Get("style").Str + style.Get("collectionFormat").Str {
	case "spaceDelimited", "ssv":
		return " "
	case "pipeDelimited", "pipes":
		return "|"
	case "tsv":
		return "\t"
	}
	return otherwise
}

// joined writes a value as one text. It escapes the items, but for the characters to keep. Those of a header aren't escaped.
func joined(value, style gjson.Result, separator, keep string) string {
	escaped := func(s string) string {
		if keep == printable {
			return s
		}
		return escape(s, keep)
	}
	if isJSON(style.Get("contentType").Str) {
		return escaped(value.Raw)
	}
	if value.Type != gjson.JSON {
		return escaped(textOf(value))
	}
	if own := delimiter(style, ""); own != "" {
		separator = escaped(own)
	}
	between := separator
	if style.Get("explode").Bool() {
		between = "="
	}
	var items []string
	value.ForEach(func(key, item gjson.Result) bool {
		prefix := ""
		if value.IsObject() {
			prefix = escaped(key.Str) + between
		}
		items = append(items, prefix+escaped(textOf(item)))
		return true
	})
	return strings.Join(items, separator)
}

// isExploded reports whether each item of a list or an object is a pair of its own.
func isExploded(style gjson.Result) bool {
	if isJSON(style.Get("contentType").Str) {
		return false
	}
	if explode := style.Get("explode"); explode.Exists() {
		return explode.Bool()
	}
	kind := style.Get("style").Str + style.Get("collectionFormat").Str
	return kind == "" || kind == "form" || kind == "cookie" || kind == "multi"
}

func (b *builder) isTaken(place, name string) bool {
	return b.taken[place+":"+name] || place == "formData" && b.taken["body:"+name]
}

// pairs writes a value as name=value, once or for each of its items.
func (b *builder) pairs(place, name string, value, style gjson.Result) (pairs []string) {
	b.refuseOverride(name)
	keep := ""
	if place == "query" && style.Get("allowReserved").Bool() {
		keep = harmlessReserved
	}
	isDeep := style.Get("style").Str == "deepObject"
	if value.Type != gjson.JSON || !isDeep && !isExploded(style) {
		if place == "querystring" {
			return []string{joined(value, style, ",", "")}
		}
		return []string{escape(name, "") + "=" + joined(value, style, ",", keep)}
	}
	place = strings.TrimSuffix(place, "string") // the members of a whole query string are parameters
	value.ForEach(func(key, item gjson.Result) bool {
		switch {
		case item.Type == gjson.Null:
		case isDeep && (value.IsObject() || item.Type == gjson.JSON):
			pairs = append(pairs, b.pairs(place, name+"["+key.String()+"]", item, style)...)
		case value.IsArray():
			pairs = append(pairs, escape(name, "")+"="+escape(textOf(item), keep))
		case key.Str != name && b.isTaken(place, key.Str):
			b.fail("the key %q is the name of another parameter, or of a credential", key.Str)
		default:
			pairs = append(pairs, b.pairs(place, key.Str, item, style)...)
		}
		return true
	})
	return pairs
}
