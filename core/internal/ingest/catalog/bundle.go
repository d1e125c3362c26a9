package catalog

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/order"
)

// bundle is an OpenAPI document and its parts as one text, so that a value's offset tells which file
// and which $id it lies in.
type bundle struct {
	text      string
	self      string
	files     []scope                 // in order; the root is the first, and its URI is empty
	ids       []scope                 // the schemas that have an $id, in order
	resources map[string]gjson.Result // by URI, with the fragment for an $anchor
	failures  map[string]error        // the errors of parts that don't parse, which are reported only if the part is used
}

// scope is a stretch of the text with a base URI of its own.
type scope struct {
	uri        string
	start, end int
	parent     int // for an $id, the position in ids of the enclosing $id, or -1
}

func newBundle(rootText string, root gjson.Result, file File) *bundle {
	b := &bundle{
		self: root.Get("$self").Str, files: []scope{{end: len(rootText)}},
		resources: map[string]gjson.Result{}, failures: map[string]error{},
	}
	texts := []string{rootText}
	for _, name := range order.Keys(file.Parts) {
		if file.Parts[name] == nil {
			continue
		}
		json, err := jsonIn(name, file.Parts[name])
		if err != nil {
			b.failures[name] = fault.In(name, err)
			continue
		}
		start := b.files[len(b.files)-1].end
		b.files, texts = append(b.files, scope{uri: name, start: start, end: start + len(json)}), append(texts, json)
	}
	b.text = strings.Join(texts, "")
	for _, part := range b.files {
		b.register(part)
	}
	// A part refers back to the root by the root's name.
	if _, known := b.resources[path.Base(file.name())]; !known {
		b.resources[path.Base(file.name())] = root
	}
	return b
}

// register notes a file, and the schemas in it that have an $id or an $anchor.
func (b *bundle) register(file scope) {
	json := b.text[file.start:file.end]
	document := b.valueAt(file.start + strings.IndexAny(json, "{["))
	b.resources[file.uri] = document
	if self := document.Get("$self").Str; self != "" {
		b.resources[resolveURI(file.uri, self)] = document
	}
	type mark struct {
		keyword, value string
		at             int
	}
	var marks []mark
	scanKeywords(json, func(keyword, value string, object int) {
		if keyword != "$ref" {
			marks = append(marks, mark{keyword, value, file.start + object})
		}
	})
	// In the text, an $id can come after the nested schemas and the $anchor that it applies to.
	sort.SliceStable(marks, func(i, j int) bool {
		return cmp.Or(marks[i].at-marks[j].at, strings.Compare(marks[j].keyword, marks[i].keyword)) < 0
	})
	for _, m := range marks {
		schema, base, parent := b.valueAt(m.at), file.uri, b.idAround(m.at)
		if parent >= 0 {
			base = b.ids[parent].uri
		}
		uri := base + "#" + strings.TrimPrefix(m.value, "#")
		if m.keyword == "$id" && !strings.HasPrefix(m.value, "#") {
			uri = resolveURI(base, m.value)
			b.ids = append(b.ids, scope{uri, m.at, m.at + len(schema.Raw), parent})
		}
		if _, known := b.resources[uri]; !known {
			b.resources[uri] = schema
		}
	}
}

func (b *bundle) valueAt(start int) gjson.Result {
	end, _ := valueEnd(b.text, start, MaxDepth)
	return gjson.Result{Type: gjson.JSON, Raw: b.text[start:end], Index: start}
}

// scanKeywords reports the keywords that name or refer to a schema, with the offset of their object.
func scanKeywords(json string, found func(keyword, value string, object int)) {
	var open []int
	for i := 0; i < len(json); i++ {
		switch json[i] {
		case '{':
			open = append(open, i)
		case '}':
			open = open[:len(open)-1]
		case '"':
			end := stringEnd(json, i)
			keyword := json[i+1 : end]
			i = end
			if keyword != "$ref" && keyword != "$id" && keyword != "$anchor" && keyword != "$dynamicAnchor" {
				continue
			}
			rest, isKey := strings.CutPrefix(strings.TrimLeft(json[end+1:], jsonSpace), ":")
			rest = strings.TrimLeft(rest, jsonSpace)
			if isKey && rest[0] == '"' {
				found(keyword, gjson.Parse(rest).Str, open[len(open)-1])
			}
		}
	}
}

// lastFrom returns the place of the last scope that starts at or before an offset, or -1.
func lastFrom(scopes []scope, offset int) int {
	after, _ := slices.BinarySearchFunc(scopes, offset+1, func(s scope, at int) int { return s.start - at })
	return after - 1
}

func (b *bundle) idAround(offset int) int {
	at := lastFrom(b.ids, offset)
	for at >= 0 && b.ids[at].end <= offset {
		at = b.ids[at].parent
	}
	return at
}

// candidates lists the URIs that a reference at an offset may mean, the standard one first. Many
// documents ignore the $id around a reference, or point from a part into the root with "#/components".
func (b *bundle) candidates(ref string, offset int) (uris []string) {
	file := b.files[lastFrom(b.files, offset)].uri
	if id := b.idAround(offset); id >= 0 {
		uris = append(uris, resolveURI(b.ids[id].uri, ref))
	}
	uris = append(uris, resolveURI(file, ref))
	if b.self != "" {
		uris = append(uris, resolveURI(resolveURI(b.self, file), ref))
	}
	if local := localPath(b.self, file, ref); local != "" {
		uris = append(uris, local)
	}
	if strings.HasPrefix(ref, "#") {
		uris = append(uris, "")
	}
	return uris
}

// at adds to err the line of a value, and its file if that is a part.
func (b *bundle) at(value gjson.Result, err error) error {
	file := b.files[lastFrom(b.files, value.Index)]
	if failure, ok := errors.AsType[*fault.Error](err); ok && failure.Source == "" && failure.Line == 0 {
		failure.Source, failure.Line = file.uri, lineOf(b.text[file.start:file.end], value.Index-file.start)
	}
	return err
}
