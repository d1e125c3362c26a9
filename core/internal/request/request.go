// Package request turns an OpenAPI operation's record and its arguments into an HTTP request.
// It works on strings alone, since net/url and mime/multipart would grow the module.
package request

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/text"
)

// API is what the operator says of an API.
type API struct {
	URL         string            `json:"url"`
	Headers     map[string]string `json:"headers"`
	Credentials map[string]string `json:"credentials"`
}

// Request is what a host sends.
type Request struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body"`
	Secrets []string          `json:"secrets,omitempty"`
}

type builder struct {
	Request
	operation gjson.Result
	path      string
	query     []string
	cookies   []string
	fields    []gjson.Result // of the body: names and values in turn
	whole     gjson.Result   // the body, if it is one argument
	taken     text.Set       // the places, such as query:limit, that an object's keys may not take
	err       error          // the first failure
}

// Build returns the request for an operation's record, with arguments that are a JSON object or empty.
func Build(record, arguments string, api API) (*Request, error) {
	b := &builder{operation: gjson.Parse(record), taken: text.Set{}}
	b.Method, b.Headers = b.operation.Get("method").Str, map[string]string{}
	// A fragment only tells apart the operations of one path.
	b.path, _, _ = strings.Cut(b.operation.Get("path").Str, "#")
	b.path = escapeLonePercents(b.path)
	arguments = strings.TrimSpace(arguments)
	if arguments == "" || arguments == "null" {
		arguments = "{}"
	}
	switch {
	case b.Method == "" || !b.operation.Get("in").IsObject():
		return nil, fault.Invalid.Errorf("the record is no OpenAPI operation")
	case !isBaseURL(api.URL):
		return nil, fault.Invalid.Errorf("the API's url must be one such as https://example.com/v1, with no user, query or fragment")
	case !catalog.IsRecordJSON(arguments):
		return nil, fault.Invalid.Errorf("the arguments must be a JSON object")
	}
	b.addSettings(api)
	b.addArguments(gjson.Parse(arguments))
	b.addBody()
	if b.cookies != nil {
		b.Headers["cookie"] = strings.TrimPrefix(b.Headers["cookie"]+"; "+strings.Join(b.cookies, "; "), "; ")
	}
	b.setURL(api.URL)
	if b.err != nil {
		return nil, b.err
	}
	return &b.Request, nil
}

func (b *builder) fail(format, name string) {
	if b.err == nil {
		b.err = fault.Invalid.Errorf(format, name)
	}
}

func isBaseURL(url string) bool {
	scheme, rest, _ := strings.Cut(url, "://")
	host, _, _ := strings.Cut(rest, "/")
	isHTTP := scheme == "http" || scheme == "https"
	return isHTTP && host != "" && !strings.Contains(host, "@") && !strings.ContainsAny(rest, "?#\\{ \t\r\n")
}

// member is Get for a name that may hold the characters of a gjson path.
func member(object gjson.Result, name string) (found gjson.Result) {
	object.ForEach(func(key, value gjson.Result) bool {
		if key.Str == name {
			found = value
		}
		return key.Str != name
	})
	return found
}

func (b *builder) addArguments(arguments gjson.Result) {
	places, styles := b.operation.Get("in"), b.operation.Get("serialization")
	var names []string
	places.ForEach(func(key, place gjson.Result) bool {
		names = append(names, key.Str)
		b.taken[place.Str+":"+key.Str] = true
		return true
	})
	arguments.ForEach(func(key, _ gjson.Result) bool {
		if !member(places, key.Str).Exists() {
			b.err = fault.Invalid.Errorf("there is no argument %.100q; the operation takes %s", key.Str, cmp.Or(strings.Join(names, ", "), "none"))
		}
		return b.err == nil
	})
	required := text.Set{}
	for _, name := range b.operation.Get("inputSchema.required").Array() {
		required[name.Str] = true
	}
	places.ForEach(func(key, place gjson.Result) bool {
		value, style := member(arguments, key.Str), member(styles, key.Str)
		name := cmp.Or(style.Get("name").Str, key.Str)
		inBody := place.Str == "body" || place.Str == "wholeBody"
		switch {
		case place.Str == "header" && b.Headers[strings.ToLower(name)] != "": // the operator's header stays
		case value.IsObject() && !b.takesObject(key.Str): // its keys would become parameters
			b.fail("the argument %q can't be an object", key.Str)
		case value.Type != gjson.Null || inBody && value.Exists():
			b.add(place.Str, name, value, style)
		case required[key.Str]:
			b.fail("the argument %q is required", key.Str)
		}
		return true
	})
}

func (b *builder) takesObject(name string) bool {
	kind := member(b.operation.Get("inputSchema.properties"), name).Get("type").Raw
	return kind == "" || strings.Contains(kind, "object")
}

func (b *builder) add(place, name string, value, style gjson.Result) {
	if place != "path" {
		b.refuseOverride(name)
	}
	switch place {
	case "path":
		b.fillPath(name, value, style)
	case "query", "querystring":
		b.query = append(b.query, b.pairs(place, name, value, style)...)
	case "cookie":
		b.cookies = append(b.cookies, b.pairs(place, name, value, style)...)
	case "header":
		if catalog.ReservedHeaders[strings.ToLower(name)] {
			b.fail("an argument can't set the header %q", name)
		}
		b.setHeader(name, joined(value, style, ",", printable))
	case "body", "formData":
		b.fields = append(b.fields, stringOf(name), value)
	case "wholeBody":
		b.whole = value
	default:
		b.fail("an argument can't be sent in %q", place)
	}
}

func (b *builder) setHeader(name, value string) {
	if name == "" || escape(name, "!#$%&'*+^`|") != name || escape(value, printable) != value {
		b.fail("the header %.100q can hold only printable ASCII, on one line", name)
	}
	b.Headers[strings.ToLower(name)] = value
}

func (b *builder) fillPath(name string, value, style gjson.Result) {
	var filled string
	switch explode := style.Get("explode").Bool(); style.Get("style").Str {
	case "label":
		separator := ","
		if explode {
			separator = "."
		}
		filled = "." + joined(value, style, separator, "")
	case "matrix":
		filled = ";" + strings.Join(b.pairs("path", name, value, style), ";")
	default:
		filled = joined(value, style, ",", "")
	}
	// Some servers decode a slash before they resolve dots.
	if filled == "" || hasDotSegment(strings.ReplaceAll(strings.ReplaceAll(filled, "%2F", "/"), "%5C", "/")) {
		b.fail(`the argument %q is part of the path, so it can't be empty, or have "." or ".." as a segment`, name)
	}
	b.path = strings.ReplaceAll(b.path, "{"+escapeLonePercents(name)+"}", filled)
}

func hasDotSegment(path string) bool {
	path = "/" + path + "/"
	return strings.Contains(path, "/./") || strings.Contains(path, "/../")
}

func (b *builder) setURL(base string) {
	if strings.Contains(b.path, "{") || hasDotSegment(b.path) {
		b.fail("the path %.200q has a dot segment, or a part that no parameter fills", b.path)
	}
	b.URL = strings.TrimSuffix(base, "/") + "/" + escape(strings.TrimPrefix(b.path, "/"), "%/?:@!$&'()*+,;=")
	separator := "?"
	if strings.Contains(b.path, "?") {
		separator = "&"
	}
	if b.query != nil {
		b.URL += separator + strings.Join(b.query, "&")
	}
}
