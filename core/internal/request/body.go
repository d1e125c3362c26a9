package request

import (
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"
)

func (b *builder) addBody() {
	if b.fields == nil && !b.whole.Exists() && !b.operation.Get("bodyRequired").Bool() {
		return
	}
	contentType := b.operation.Get("contentType").Str
	if contentType == "" || strings.Contains(contentType, "*") {
		contentType = "application/json"
	}
	isObject, isForm := !b.whole.Exists() || b.whole.IsObject(), strings.Contains(contentType, "x-www-form-urlencoded")
	b.whole.ForEach(func(name, _ gjson.Result) bool {
		b.refuseOverride(name.Str)
		return true
	})
	switch {
	case isObject && isForm:
		b.Body = b.form()
	case isObject && strings.HasPrefix(contentType, "multipart/"):
		contentType, _, _ = strings.Cut(contentType, ";")
		contentType += "; boundary=" + b.multipart()
	case isJSON(contentType):
		b.Body = b.json(contentType)
	// A form that is given as text could have any field, such as _method.
	case b.whole.Type == gjson.String && !isForm && !strings.HasPrefix(contentType, "multipart/"):
		b.Body = b.whole.Str
	default:
		b.fail("these arguments can't be written as %.100s", contentType)
	}
	b.setHeader("content-type", contentType)
}

func (b *builder) json(contentType string) string {
	var parts []string
	isLines := strings.HasSuffix(contentType, "jsonl") || strings.HasSuffix(contentType, "ndjson")
	if isLines && b.whole.IsArray() {
		for _, item := range b.whole.Array() {
			// A line break in JSON is never within a string.
			parts = append(parts, strings.ReplaceAll(item.Raw, "\n", "")+"\n")
		}
		return strings.Join(parts, "")
	}
	if b.whole.Exists() {
		return b.whole.Raw
	}
	for i := 0; i < len(b.fields); i += 2 {
		parts = append(parts, b.fields[i].Raw+":"+b.fields[i+1].Raw)
	}
	return "{" + strings.Join(parts, ",") + "}"
}

// eachField visits the fields of a form that aren't null, with how each is written.
func (b *builder) eachField(visit func(name string, value, style gjson.Result)) {
	b.whole.ForEach(func(name, value gjson.Result) bool {
		b.fields = append(b.fields, name, value)
		return true
	})
	for i := 0; i < len(b.fields); i += 2 {
		name, value := b.fields[i].Str, b.fields[i+1]
		style := member(b.operation.Get("encoding"), name)
		b.operation.Get("serialization").ForEach(func(key, own gjson.Result) bool {
			if member(b.operation.Get("in"), key.Str).Str != "formData" {
				return true
			}
			if renamed := own.Get("name").Str; renamed == name || renamed == "" && key.Str == name {
				style = own
			}
			return true
		})
		if value.Type != gjson.Null {
			visit(name, value, style)
		}
	}
}

func (b *builder) form() string {
	var pairs []string
	b.eachField(func(name string, value, style gjson.Result) {
		pairs = append(pairs, b.pairs("formData", name, value, style)...)
	})
	return strings.Join(pairs, "&")
}

// multipart sets the body, and returns a boundary that is in none of its parts.
func (b *builder) multipart() (boundary string) {
	var parts []string
	b.eachField(func(name string, value, style gjson.Result) {
		quoted := `"` + escape(name, " []") + `"`
		head, contentType := "Content-Disposition: form-data; name="+quoted, style.Get("contentType").Str
		if b.isFile(name) {
			head += "; filename=" + quoted
			if contentType == "" || strings.ContainsAny(contentType, "*,") {
				contentType = "application/octet-stream"
			}
		}
		items := []gjson.Result{value}
		if value.IsArray() && isExploded(style) {
			items = value.Array()
		} else if value.IsArray() && contentType == "" {
			items[0] = stringOf(joined(value, style, ",", printable))
		}
		for _, item := range items {
			part := head
			if contentType != "" {
				part += "\r\nContent-Type: " + escape(contentType, printable)
			} else if item.Type == gjson.JSON {
				part += "\r\nContent-Type: application/json"
			}
			parts = append(parts, "\r\n"+part+"\r\n\r\n"+textOf(item)+"\r\n")
		}
	})
	all := strings.Join(parts, "")
	for seed := xxhash.Sum64String(all); boundary == "" || strings.Contains(all, boundary); seed++ {
		boundary = "toolsift-" + strconv.FormatUint(seed, 36)
	}
	b.Body = "--" + boundary + strings.Join(append(parts, "--\r\n"), "--"+boundary)
	return boundary
}

func (b *builder) isFile(name string) bool {
	properties := b.operation.Get("inputSchema.properties")
	if b.whole.Exists() {
		properties = properties.Get("body.properties")
	}
	schema := member(properties, name)
	if items := schema.Get("items"); items.Exists() {
		schema = items
	}
	return schema.Get("format").Str == "binary" || schema.Get("contentMediaType").Exists()
}
