package catalog

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/internal/testkit"
)

func read(text string) *Catalog { return testkit.Must(Read([]byte(text), Auto, nil)) }

func TestEveryDialectGivesTheSameView(t *testing.T) {
	const schema = `{"properties":{"city":{"description":"Where","enum":["Oslo"]}},"required":["city"]}`
	mcp := `{"name":"a","description":"b","inputSchema":` + schema + `}`
	function := `"name":"a","description":"b","parameters":` + schema
	want := View{Description: "b", Params: []Param{{"city", "Where Oslo", true}}}
	for _, text := range []string{
		`{"id":"r","text":{"format":{}},"tools":[` + mcp + `]}`, `[{"jsonrpc":"2.0","id":1,"result":{"tools":[` + mcp + `]}}]`,
		mcp[:len(mcp)-1] + `,"results":[{"name":"b"}]}`,
		mcp, "[" + mcp + "]", `{"tools":[` + mcp + `]}`, `{"jsonrpc":"2.0","id":1,"result":{"tools":[` + mcp + `]}}`,
		`[{"type":"function","function":{` + function + `}}]`, `[{"type":"function",` + function + `}]`, `[{` + function + `}]`,
		`{"model":"m","functions":[{` + function + `}]}`, `{"tools":[{"type":"web_search"},{` + function + `}]}`,
		`[{"functionDeclarations":[{` + function + `}]}]`, `[{"googleSearch":{}},{"function_declarations":[{` + function + `}]}]`,
		`{"contents":[{"parts":[]}],"tools":[{"functionDeclarations":[{"name":"a","description":"b","parametersJsonSchema":` + schema + `}]},{"codeExecution":{}}]}`,
		`[{"name":"a","description":"b","input_schema":` + schema + `}]`, fmt.Sprintf(`{"name":"a","description":"b","inputSchema":%q}`, schema),
	} {
		c := read(text)
		if r := c.Records[0]; len(c.Records) != 1 || r.ID != "a" || r.Kind != Tool || !reflect.DeepEqual(r.View(), want) {
			t.Errorf("%s gave %+v, %+v", text, c.Records, r.View())
		}
	}
}

func TestYAMLIsRecognised(t *testing.T) {
	for text, isYAML := range map[string]bool{
		"openapi: 3.1.0\npaths: {}": true, "# tools\n---\na: b": true, "- name: a\n- name: b": true, "tools:\r\n  - name: a": true,
		"{openapi: 3.0.3}": true, "[\n {name: a, title: b},\n {name: c, title: d}]": true, "a: [1, 2]\nb: [3, 4]": true, `"/a, b": 1`: true,
		"https://example.com": false, "{}\na: b": false, `[{"name":"a",}]`: false, "Report: March\nid,total\n1,2": false, "# a: b\nid,total\n1,2": false,
	} {
		if _, err := Read([]byte(text), Auto, nil); errors.Is(err, fault.YAML) != isYAML {
			t.Errorf("%q gave %v", text, err)
		}
	}
	if !IsYAML("a.yml", `{"a": b}`) || IsYAML("a.yml", `{"a": 1}`) || IsYAML("a.csv", "Note: a\nb") {
		t.Error("the name didn't settle what the content leaves open")
	}
}

func TestPagesAndNamespaces(t *testing.T) {
	first := `{"tools":[{"name":"a"}],"nextCursor":"2"}`
	if c := read(first + "\n" + `{"tools":[{"type":"namespace","name":"crm","tools":[{"name":"a"}]}]}`); c.Warnings != nil || c.Records[1].ID != "crm.a" || c.Records[1].Group != "crm" {
		t.Errorf("got %+v", c)
	}
	if c := read(first); len(c.Warnings) != 1 || !strings.Contains(c.Warnings[0], "nextCursor") {
		t.Errorf("got %q", c.Warnings)
	}
}

func TestDocuments(t *testing.T) {
	c := read(`{"id":7,"title":"T","text":"body","tags":["x"],"url":"https://example.com/a","year":1999}` + "\n" + `{"name":"N","content":"more"}`)
	first, second := c.Records[0], c.Records[1]
	if first.Kind != Document || first.ID != "7" || first.Name != "T" || second.ID != "2" || second.Name != "N" {
		t.Errorf("got %+v", c.Records)
	}
	if view := first.View(); !reflect.DeepEqual(view, View{Description: "body", Params: []Param{{About: "x"}}}) {
		t.Errorf("got %+v", view)
	}
	if forced := testkit.Must(Read([]byte(`[{"name":"a","description":"b"}]`), Document, nil)); forced.Records[0].Kind != Document {
		t.Error("the given kind was ignored")
	}
}

func TestARecordIsNotTakenForAWrapper(t *testing.T) {
	order := `{"title":"Order","items":[{"sku":"a"},{"sku":"b"}],"tools":[{"name":"saw"}]}`
	for _, text := range []string{order + order, `{"data":[` + order + "," + order + `]}`} {
		if c := read(text); len(c.Records) != 2 || c.Records[1].JSON != order {
			t.Errorf("%s gave %+v", text, c.Records)
		}
	}
}

func TestBadInputNamesThePlaceAndTheCause(t *testing.T) {
	for text, phrase := range map[string]string{
		"\r\n":                                              "empty",
		"<html>":                                            `line 1, column 1: expected a JSON object or array, found "<html>"`,
		"[\n{\"name\":\"a\",}]":                             "line 2, column 13: malformed JSON",
		"{\"tools\":[\n{\"name\":\"a":                       "line 2, column 11: the file ends inside",
		"{\"name\":\"a\"\n{\"name\":\"b\"}":                 "line 2, column 1: malformed JSON",
		"[{\"name\":\"a\"},\n{\"name\":\"a\"}]":             `line 2: the id "a" occurs twice, first on line 1`,
		"{\"tools\":[\n{\"title\":\"a\"}]}":                 `line 2: a tool needs a "name"`,
		`[{"name":"a","inputSchema":3}]`:                    "must be an object",
		`[{"name":"a","id":[]}]`:                            "an id must be",
		strings.Repeat(`{"openapi":"3.0.0","paths":{}}`, 2): "alone in its file",
		"[1]": "not a catalog",
		`{"name":"pkg","description":"d","version":"1"}`:                               "not a catalog",
		`{"jsonrpc":"2.0","error":{"message":"no"}}`:                                   `is an error, not a list of tools: "no"`,
		"\xef\xbb\xbf[{\"name\":\"caf\xe9\"}]":                                         "marked as UTF-8",
		"\xff\xfe[\x00]":                                                               "malformed JSON",
		"// saved today\n{\"a\":1,\n\"b\":2,\n\"c\":3}":                                `found "// saved today"`,
		`{"openapi":"4.0.0"}`:                                                          `version "4.0.0" is not supported`,
		"{\"openapi\":\"3.0.0\",\"paths\":{\"/a\":{\n\"get\":{\"parameters\":[{}]}}}}": "line 2: GET /a: a parameter has no name",
	} {
		_, err := Read([]byte(text), Auto, nil)
		testkit.WantError(t, err, fault.Invalid, phrase)
	}
	for text, phrase := range map[string]string{
		strings.Repeat("{}\n", MaxRecords+1):                                         "line 4000001, column 1: there are more records",
		`{"tools":[` + strings.Repeat("{},", MaxRecords) + "{}]}":                    "more records",
		strings.Repeat(strings.Repeat("a,", maxTableWidth)+"a\n", 2):                 "line 1: the row has more cells",
		strings.Repeat("[", 1e6):                                                     "128 levels",
		`[{"name":"` + strings.Repeat("a", 2000) + `"}]`:                             "1024 bytes",
		`[{"name":"a","description":"` + strings.Repeat("a", MaxRecordBytes) + `"}]`: "4 MiB",
	} {
		_, err := Read([]byte(text), Auto, nil)
		testkit.WantError(t, err, fault.Limit, phrase)
	}
}

func wantJSON(t *testing.T, record Record, want map[string]string) {
	t.Helper()
	for path, value := range want {
		if got := gjson.Get(record.JSON, path).Raw; got != value {
			t.Errorf("%s is %s, want %s, in %s", path, got, value, record.JSON)
		}
	}
}

func TestOpenAPIMergesParametersAndBody(t *testing.T) {
	c := read(`{"openapi":"3.2.0","paths":{"x-note":1,"/pets/{id}":{
		"parameters":[{"name":"id","in":"path","description":"old"},{"name":"Accept","in":"header"}],
		"put":{"summary":"Save","description":"All of it","tags":["pets"],
			"parameters":[{"$ref":"#/components/parameters/a~1b%20c"},{"name":"id","in":"query"},{"$ref":"other.json#/p"}],
			"requestBody":{"required":true,"content":{"text/xml":{},"application/json":{"schema":{"allOf":[{"$ref":"#/components/schemas/Pet"}]}}}},
			"responses":{"200":{"content":{"application/json":{"schema":{"items":{"$ref":"#/components/schemas/Pet"}}}}}}},
		"additionalOperations":{"COPY":{"operationId":"clone","requestBody":{"required":true,"content":{"application/json":{"schema":{"type":"array"}}}}}}}},
		"components":{"parameters":{"a/b c":{"name":"id","in":"path","description":"new","schema":{"type":"integer"}}},
		"schemas":{"Pet":{"required":["name"],"properties":{"name":{"example":{"$ref":"kept"}},"born":{"readOnly":true},
			"mother":{"$ref":"#/components/schemas/Pet","description":"Her"}}}}}}`)
	wantJSON(t, c.Records[0], map[string]string{
		"id": `"PUT /pets/{id}"`, "name": `"put_pets_id"`, "description": `"Save. All of it"`, "returns": `["name","born","mother"]`,
		"in": `{"id":"path","query_id":"query","name":"body","mother":"body"}`, "inputSchema.required": `["id","name"]`,
		"inputSchema.properties.id": `{"type":"integer","description":"new"}`, "inputSchema.properties.mother": `{"description":"Her"}`,
		"inputSchema.properties.name": `{"example":{"$ref":"kept"}}`,
	})
	wantJSON(t, c.Records[1], map[string]string{"id": `"COPY /pets/{id}"`, "name": `"clone"`, "in.body": `"wholeBody"`, "inputSchema.required": `["id","body"]`})
	if len(c.Warnings) != 1 || !strings.Contains(c.Warnings[0], `external $ref "other.json#/p"`) {
		t.Errorf("got the warnings %q", c.Warnings)
	}
}

func TestSwaggerParameters(t *testing.T) {
	c := read(`{"swagger":"2.0","paths":{"/a":{"post":{"parameters":[{"name":"f","in":"formData","type":"file"},
		{"name":"n","in":"query","type":"integer","maximum":3,"required":true},{"name":"b","in":"body","schema":{"allOf":[{"properties":{"z":{"type":"string"}}}],"properties":{"z":{"maxLength":3}}}}]}}}}`)
	wantJSON(t, c.Records[0], map[string]string{
		"inputSchema": `{"type":"object","properties":{"f":{"type":"string","format":"binary"},"n":{"type":"integer","maximum":3},"z":{"type":"string","maxLength":3}},"required":["n"]}`,
	})
}

func TestContentTypes(t *testing.T) {
	const form, body = `"parameters":[{"name":"a","in":"formData"}]`, `"parameters":[{"name":"a","in":"body"}]`
	for operation, want := range map[string]string{
		body: "application/json", `"consumes":["text/csv"],` + body: "text/csv", `"consumes":[],` + body: "", `"summary":"No body"`: "",
		form: "application/x-www-form-urlencoded", `"consumes":["multipart/form-data"],` + form: "multipart/form-data",
		`"parameters":[{"name":"a","in":"formData","type":"file"}]`:                          "multipart/form-data",
		`"requestBody":{"content":{"application/json-patch+json":{},"application/json":{}}}`: "application/json",
	} {
		c := read(`{"swagger":"2.0","consumes":["text/xml","application/json"],"paths":{"/a":{"post":{` + operation + `}}}}`)
		if got := gjson.Get(c.Records[0].JSON, "contentType").Str; got != want {
			t.Errorf("%s gave %q", operation, got)
		}
	}
}

func TestWhatStandsBesideAReferenceIsKept(t *testing.T) {
	c := read(`{"openapi":"3.1.0","paths":{"/a":{"$ref":"#/item","parameters":[{"$ref":"#/p","description":"new"}],
		"put":{"requestBody":{"required":true,"content":{"application/json":{"schema":{"$ref":"#/s","properties":{"b":{}},"required":["b"]}}}}}}},
		"item":{"get":{},"put":{}},"p":{"name":"q","in":"query","description":"old","content":{"text/plain":{}}},
		"s":{"properties":{"a":{}},"required":["a"]}}`)
	if len(c.Records) != 2 {
		t.Fatalf("got %+v", c.Records)
	}
	wantJSON(t, c.Records[0], map[string]string{"in": `{"q":"query","a":"body","b":"body"}`, "inputSchema.required": `["a","b"]`})
	wantJSON(t, c.Records[1], map[string]string{"id": `"GET /a"`, "inputSchema.properties.q": `{"description":"new"}`})
}

func TestOlderKeywordsBecomeJSONSchema(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type":"string","nullable":true}`:                                          `{"type":["string","null"]}`,
		`{"type":"string","nullable":false,"required":true,"examples":{}}`:           `{"type":"string"}`,
		`{"minimum":0,"exclusiveMinimum":true,"maximum":9,"exclusiveMaximum":false}`: `{"exclusiveMinimum":0,"maximum":9}`,
		`{"exclusiveMaximum":9,"properties":{"nullable":{}}}`:                        `{"exclusiveMaximum":9,"properties":{"nullable":{}}}`,
	} {
		c := read(`{"openapi":"3.0.3","paths":{"/a":{"get":{"parameters":[{"name":"q","in":"query","schema":` + schema + `}]}}}}`)
		wantJSON(t, c.Records[0], map[string]string{"inputSchema.properties.q": want})
	}
}

func TestBuiltInToolsAreLeftOut(t *testing.T) {
	c := read(`[{"type":"tool_search","execution":"client","parameters":{}},{"type":"web_search_20250305","name":"web_search","max_uses":3},
		{"type":"apply_patch"},{"type":"namespace","name":"crm","tools":[{"type":"custom","name":"a"}]}]`)
	if len(c.Records) != 1 || c.Records[0].ID != "crm.a" || len(c.Warnings) != 3 {
		t.Errorf("got %+v", c)
	}
}

func TestReferenceBlowUpIsBounded(t *testing.T) {
	spec := func(operations int) []byte {
		var schemas, paths []string
		for level := range 30 {
			refs := slices.Repeat([]string{fmt.Sprintf(`{"$ref":"#/d/s%d"}`, level+1)}, 12)
			schemas = append(schemas, fmt.Sprintf(`"s%d":{"anyOf":[%s]}`, level, strings.Join(refs, ",")))
		}
		for i := range operations {
			paths = append(paths, fmt.Sprintf(`"/%d":{"$ref":"#/item"}`, i))
		}
		return fmt.Appendf(nil, `{"swagger":"2.0","item":{"post":{"parameters":[{"$ref":"#/loop"},{"in":"body","schema":{"$ref":"#/d/s0"}}]}},
			"loop":{"$ref":"#/loop"},"d":{%s},"paths":{%s}}`, strings.Join(schemas, ","), strings.Join(paths, ","))
	}
	c := testkit.Must(Read(spec(1), Auto, nil))
	if len(c.Records[0].JSON) > 2*maxInlinedBytes || len(c.Warnings) != 2 {
		t.Errorf("got %d bytes and %q", len(c.Records[0].JSON), c.Warnings)
	}
	_, err := Read(spec(5000), Auto, nil)
	testkit.WantError(t, err, fault.Limit, "$refs expand")
}
