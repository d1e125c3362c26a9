package core_test

import (
	"cmp"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/jsonio"
	"github.com/toolsift/toolsift/internal/testkit"
)

const apiURL = "https://api.example/v1"

// operationOf reads a document of one POST, which has these security schemes to choose from.
func operationOf(t *testing.T, path, operation string) core.Record {
	document := `{"openapi":"3.2.0","paths":{"` + path + `":{"post":{` + operation + `}}},"components":{"securitySchemes":{
		"q":{"type":"apiKey","in":"query","name":"key"},"h":{"type":"apiKey","in":"header","name":"X-Key"},"c":{"type":"apiKey","in":"cookie","name":"sid"},
		"basic":{"type":"http","scheme":"Basic"},"oauth":{"type":"oauth2"}}}}`
	ix := testkit.Must(core.Build(t.Context(), core.BuildOptions{Sources: []core.Source{{Label: "api", Data: []byte(document)}}}))
	return testkit.Must(ix.List(0, 0))[0]
}

// brief writes a request on one line, or its error.
func brief(request *core.Request, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var headers []string
	for name, value := range request.Headers {
		headers = append(headers, name+": "+value)
	}
	slices.Sort(headers)
	return strings.TrimSpace(strings.Join(slices.Concat([]string{strings.TrimPrefix(request.URL, apiURL)}, headers, []string{request.Body}), " "))
}

func TestALonePercentSignInAPathIsEscaped(t *testing.T) {
	operation := operationOf(t, "/a%20b/50%/%{p}", `"parameters":[{"name":"p","in":"path"}]`)
	if got := brief(operation.Request(`{"p":"2F"}`, core.API{URL: apiURL})); got != "/a%20b/50%25/%252F" {
		t.Errorf("got %s", got)
	}
}

func TestParameterStyles(t *testing.T) {
	const list, object = `["a","b c"]`, `{"R":1,"G":2}`
	for _, c := range [][4]string{
		{"path", ``, list, "/x/a,b%20c"},
		{"path", ``, object, "/x/R,1,G,2"},
		{"path", ``, `12345678901234567890`, "/x/12345678901234567890"},
		{"path", `,"explode":true`, object, "/x/R=1,G=2"},
		{"path", `,"style":"label"`, list, "/x/.a,b%20c"},
		{"path", `,"style":"label","explode":true`, object, "/x/.R=1.G=2"},
		{"path", `,"style":"matrix"`, list, "/x/;p=a,b%20c"},
		{"path", `,"style":"matrix","explode":true`, list, "/x/;p=a;p=b%20c"},
		{"path", `,"allowReserved":true`, `"a/b?c#d"`, "/x/a%2Fb%3Fc%23d"},
		{"query", ``, list, "/x?p=a&p=b%20c"},
		{"query", ``, object, "/x?R=1&G=2"},
		{"query", ``, `false`, "/x?p=false"},
		{"query", ``, `null`, "/x"},
		{"query", `,"explode":false`, object, "/x?p=R,1,G,2"},
		{"query", `,"style":"spaceDelimited"`, `["a","b"]`, "/x?p=a%20b"},
		{"query", `,"style":"pipeDelimited"`, `["a","b"]`, "/x?p=a%7Cb"},
		{"query", `,"style":"deepObject"`, `{"a":{"b":1}}`, "/x?p%5Ba%5D%5Bb%5D=1"},
		{"query", `,"allowReserved":true`, `"a/b&c=d#"`, "/x?p=a/b%26c%3Dd%23"},
		{"query", `,"content":{"application/json":{}}`, `{"a":1}`, "/x?p=%7B%22a%22%3A1%7D"},
		{"query", `,"type":"array"`, list, "/x?p=a,b%20c"},
		{"query", `,"type":"array","collectionFormat":"multi"`, list, "/x?p=a&p=b%20c"},
		{"querystring", `,"content":{"application/x-www-form-urlencoded":{}}`, object, "/x?R=1&G=2"},
		{"header", ``, list, "/x p: a,b c"},
		{"cookie", ``, `"a; sid=b"`, "/x cookie: p=a%3B%20sid%3Db"},
	} {
		path := cmp.Or(map[string]string{"path": "/x/{p}"}[c[0]], "/x")
		record := operationOf(t, path, `"parameters":[{"name":"p","in":"`+c[0]+`"`+c[1]+`}]`)
		if got := brief(record.Request(core.RawJSON(`{"p":`+c[2]+`}`), core.API{URL: apiURL})); got != c[3] {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestBodiesCredentialsAndRefusals(t *testing.T) {
	const (
		id     = `"parameters":[{"name":"id","in":"path"},{"name":"id","in":"query"},{"name":"X-A","in":"header"},{"name":"Host","in":"header"}]`
		fields = `{"schema":{"properties":{"a":{},"b":{}}},"encoding":{"b":{"style":"deepObject"}}}`
		filter = `"security":[{"q":[]}],"parameters":[{"name":"f","in":"query"},{"name":"key","in":"query"}]`
	)
	api := core.API{URL: apiURL + "/", Credentials: map[string]string{"q": "k&1", "c": "s=", "basic": "u:p", "oauth": "t"}}
	for _, c := range [][4]string{
		{"/{id}", id, `{"id":1,"query_id":2}`, "/1?id=2"},
		{"/{id}", id, `{}`, `error: the argument "id" is required`},
		{"/{id}", id, `[]`, "error: the arguments must be a JSON object"},
		{"/{id}", id, `{"id":""}`, `error: the argument "id" is part of the path`},
		{"/{id}", id, `{"id":".."}`, `error: the argument "id" is part of the path`},
		{"/{id}", id, `{"id":"a\\..\\b"}`, `error: the argument "id" is part of the path`},
		{"/{id}", id, `{"id":1,"X-A":"a\r\nX-B: b"}`, `error: the header "X-A" can hold only`},
		{"/{id}", id, `{"id":1,"Host":"b"}`, `error: there is no argument "Host"; the operation takes id, query_id, X-A`},
		{"/x", `"parameters":[{"name":"n","in":"query","type":"integer"}]`, `{"n":{"_method":"DELETE"}}`, `error: the argument "n" can't be an object`},
		{"/{other}", ``, ``, `error: the path "/{other}"`},
		{"@other.example/a?b=1#c", filter, `{"f":1}`, "/@other.example/a?b=1&key=k%261&f=1"},
		{"/x", filter, `{"key":"mine"}`, `error: there is no argument "key"`},
		{"/x", filter, `{"f":{"key":"mine"}}`, `error: the key "key" is the name`},
		{"/x", `"security":[{},{"h":[],"q":[]},{"c":[],"basic":[]},{"oauth":[]}]`, ``, "/x authorization: Basic dTpw cookie: sid=s="},
		{"/x", `"security":[{"oauth":[]}],"parameters":[{"name":"token","in":"query","description":"The next page"}]`, `{"token":"2"}`, "/x?token=2 authorization: Bearer t"},
		{"/x", `"security":[{"oauth":[]}],"parameters":[{"name":"access_token","in":"query","required":true}]`, ``, "/x?access_token=t authorization: Bearer t"},
		{"/x", `"requestBody":{"content":{"application/json":` + fields + `}}`, `{"b":null,"a":1.50}`, `/x content-type: application/json {"a":1.50,"b":null}`},
		{"/x", `"requestBody":{"content":{"application/json":` + fields + `}}`, ``, `/x`},
		{"/x", `"requestBody":{"required":true,"content":{"application/json":` + fields + `}}`, ``, `/x content-type: application/json {}`},
		{"/x", `"requestBody":{"content":{"application/x-www-form-urlencoded":` + fields + `}}`, `{"a":"&","b":{"c":1}}`, `/x content-type: application/x-www-form-urlencoded a=%26&b%5Bc%5D=1`},
		{"/x", `"requestBody":{"content":{"application/jsonl":{"itemSchema":{}}}}`, `{"body":[1,2]}`, "/x content-type: application/jsonl 1\n2"},
		{"/x", `"requestBody":{"content":{"text/csv":{}}}`, `{"body":"a,b"}`, "/x content-type: text/csv a,b"},
		{"/x", `"requestBody":{"content":{"application/xml":` + fields + `}}`, `{"a":1}`, "error: these arguments can't be written as application/xml"},
	} {
		got := brief(operationOf(t, c[0], c[1]).Request(core.RawJSON(c[2]), api))
		if got != c[3] && (!strings.HasPrefix(c[3], "error") || !strings.HasPrefix(got, c[3])) {
			t.Errorf("%v: got %s", c, got)
		}
	}
	api.Headers = map[string]string{"x-a": "the operator's"}
	if got := brief(operationOf(t, "/{id}", id).Request(`{"id":1,"X-A":"a model's"}`, api)); got != "/1 x-a: the operator's" {
		t.Error(got)
	}
}

// The standard library's parsers must read back just what was given, whatever it is.
func TestAnArgumentStaysInItsPlace(t *testing.T) {
	record := operationOf(t, "/a/{p}/z", `"parameters":[{"name":"p","in":"path"},{"name":"q","in":"query"}],
		"requestBody":{"content":{"multipart/form-data":{"schema":{"properties":{"file":{"format":"binary"}}}}}}`)
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("./\\%2eEf?#&=@:;{}p-\r\n\"")))).Draw(t, "value")
		request, err := record.Request(core.RawJSON(jsonio.String(map[string]string{"p": value, "q": value, "file": value})), core.API{URL: apiURL})
		pieces := strings.Split(strings.ReplaceAll(value, `\`, "/"), "/")
		if isUnsafe := value == "" || slices.Contains(pieces, ".") || slices.Contains(pieces, ".."); isUnsafe != (err != nil) {
			t.Fatalf("got the error %v", err)
		} else if isUnsafe {
			return
		}
		address := testkit.Must(url.Parse(request.URL))
		if address.Host != "api.example" || strings.Count(address.EscapedPath(), "/") != 4 || address.Path != "/v1/a/"+value+"/z" {
			t.Fatal(request.URL)
		}
		if query := address.Query(); len(query) != 1 || query.Get("q") != value {
			t.Fatal(request.URL)
		}
		_, settings, _ := mime.ParseMediaType(request.Headers["content-type"])
		part := testkit.Must(multipart.NewReader(strings.NewReader(request.Body), settings["boundary"]).NextPart())
		if part.FileName() != "file" || string(testkit.Must(io.ReadAll(part))) != value {
			t.Fatal(request.Body)
		}
	})
}

func TestAnArgumentCannotChangeTheMethod(t *testing.T) {
	parameter := func(name, place string) string { return `"parameters":[{"name":"` + name + `","in":"` + place + `"}]` }
	body := func(kind, schema string) string {
		return `"requestBody":{"content":{"` + kind + `":{"schema":` + schema + `}}}`
	}
	const form = "application/x-www-form-urlencoded"
	for _, c := range [][2]string{
		{parameter("X-HTTP-Method-Override", "header"), `{"X-HTTP-Method-Override":"DELETE"}`},
		{parameter("x-http-method", "header"), `{"x-http-method":"DELETE"}`},
		{parameter("X_Method_Override", "header"), `{"X_Method_Override":"DELETE"}`},
		{parameter("_method", "query"), `{"_method":"DELETE"}`},
		{parameter("filter", "query"), `{"filter":{"_method":"DELETE"}}`},
		{parameter("filter", "query"), `{"filter":{"a":{".method":"DELETE"}}}`},
		{parameter("all", "querystring"), `{"all":{"$httpMethod":"DELETE"}}`},
		{body("application/json", `{"properties":{"_method":{}}}`), `{"_method":"DELETE"}`},
		{body("multipart/form-data", `{"type":"object"}`), `{"body":{"_method":"DELETE"}}`},
		{body(form, `{"type":"object"}`), `{"body":{"_method":"DELETE"}}`},
	} {
		document := `{"openapi":"3.2.0","paths":{"/x":{"get":{` + c[0] + `}}}}`
		ix := testkit.Must(core.Build(t.Context(), core.BuildOptions{Sources: []core.Source{{Label: "api", Data: []byte(document)}}}))
		for _, operation := range []core.Record{testkit.Must(ix.List(0, 0))[0], operationOf(t, "/x", c[0])} {
			if got := brief(operation.Request(core.RawJSON(c[1]), core.API{URL: apiURL})); !strings.Contains(got, "change the method") {
				t.Errorf("%s gave %s", c[1], got)
			}
		}
	}
	if _, err := operationOf(t, "/x", body(form, `{}`)).Request(`{"body":"%5Fmethod=DELETE"}`, core.API{URL: apiURL}); err == nil {
		t.Error("a form was sent as the text that was given")
	}
	if got := brief(operationOf(t, "/x", parameter("method", "query")).Request(`{"method":"card"}`, core.API{URL: apiURL})); got != "/x?method=card" {
		t.Error(got)
	}
}
