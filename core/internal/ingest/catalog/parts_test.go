package catalog

import (
	"slices"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/internal/testkit"
)

func readSplit(root string, files map[string]string) (*Catalog, error) {
	parts := FindParts([]byte(root), func(path string) []byte {
		if text, found := files[path]; found {
			return []byte(text)
		}
		return nil
	})
	return File{Label: "api.json", Data: []byte(root), Parts: parts}.Read(Auto, nil)
}

func TestReferencesAreRelativeToTheirFile(t *testing.T) {
	c := testkit.Must(readSplit(`{"openapi":"3.2.0","$self":"https://example.com/v1/api","paths":{"$ref":"paths/all.json"},
		"components":{"schemas":{"$ref":"./my%20types.json"},"parameters":{"Q":{"name":"q","in":"query"}}}}`, map[string]string{
		"paths/all.json": `{"/hives":{"$ref":"hives.json"}}`,
		"paths/hives.json": `{"parameters":[{"$ref":"#/x-n","description":"How many"},{"$ref":"../api.json#/components/parameters/Q"}],
			"x-n":{"name":"n","in":"query","type":"array","items":{"$ref":"https://example.com/v1/count.json"}},
			"post":{"requestBody":{"content":{"application/json":{"schema":{"$ref":"#/components/schemas/Hive"}}}}}}`,
		"my types.json": `{"Hive":{"properties":{"queen":{"$ref":"#/Bee"},"next":{"$ref":"my types.json#/Hive"}}},"Bee":{"type":"string"}}`,
		"count.json":    `{"type":"integer"}`,
	}))
	wantJSON(t, c.Records[0], map[string]string{
		"inputSchema.properties": `{"n":{"type":"array","items":{"type":"integer"},"description":"How many"},"q":{},"queen":{"type":"string"},"next":{}}`,
	})
	if c.Warnings != nil {
		t.Errorf("got the warnings %q", c.Warnings)
	}
}

func TestAFaultInAPartNamesThatFile(t *testing.T) {
	for part, phrase := range map[string]string{
		"{\n\"get\":}":                      "a.json: line 2, column 7: malformed JSON",
		"{\n\"get\":{\"parameters\":[{}]}}": "a.json: line 2: GET /a: a parameter has no name",
	} {
		_, err := readSplit("{\"openapi\":\"3.0.0\",\n\n\"paths\":{\"/a\":{\"$ref\":\"a.json\"}}}", map[string]string{"a.json": part})
		testkit.WantError(t, err, fault.Invalid, phrase)
	}
}

func TestOperationsThatCannotBeReadAreAnError(t *testing.T) {
	for paths, phrase := range map[string]string{
		`{"$ref":"gone.json"}`:                            "its file is missing",
		`{"/a":{"get":{}},"/b":{"$ref":"gone.json"}}`:     `"gone.json" can't be read: its file is missing`,
		`{"/a":{"get":{"$ref":"https://example.com/a"}}}`: "nothing is fetched",
		`{"/a":{"$ref":"#/nowhere"}}`:                     "points to nothing",
		`{"/a":{"$ref":"#/paths/~1a"}}`:                   "never ends",
	} {
		_, err := readSplit(`{"openapi":"3.0.0","paths":`+paths+`}`, nil)
		testkit.WantError(t, err, fault.Invalid, phrase)
	}
}

func TestABaseNameStandsForOnePartOnly(t *testing.T) {
	for refs, want := range map[string]bool{
		`"/a":{"$ref":"x/a.json"}`: true, `"/a":{"$ref":"../a.json"}`: false, `"/a":{"$ref":"x/a.json"},"/b":{"$ref":"y/a.json"}`: false,
	} {
		files := []File{{Label: "api", Data: []byte(`{"openapi":"3.0.0","paths":{` + refs + `}}`)}, {Label: "a.json", Data: []byte(`{"get":{}}`)}}
		if got := Assemble(files); !slices.Equal(got, []bool{false, want}) {
			t.Errorf("%s gave %v", refs, got)
		}
	}
}

func TestRequestSchemas(t *testing.T) {
	const pair = `"content":{"application/json":{"schema":{"required":["a"],"properties":{"a":{},"b":{}}}}}`
	required := func(schema string) string {
		return `"required":true,"content":{"application/json":{"schema":` + schema + `}}`
	}
	for body, want := range map[string]string{
		`"required":true,` + pair:  `{"a":{},"b":{}},"required":["a"]`,
		`"required":false,` + pair: `{"a":{},"b":{}},"dependentRequired":{"b":["a"]}`,
		pair:                       `{"a":{},"b":{}},"dependentRequired":{"b":["a"]}`,
		`"content":{"application/jsonl":{"itemSchema":{"$ref":"#/d/Row"}}}`:                      `{"body":{"type":"array","items":{"required":["n"],"properties":{"n":{}}}}}`,
		required(`{"properties":{"a":{"allOf":[{"$ref":"#/d/Row"},{"required":["id"]}]}}}`):      `{"a":{"allOf":[{"required":["n"],"properties":{"n":{}}},{}]}}`,
		required(`{"properties":{"readOnly":{},"a":{"allOf":[{"readOnly":true}]}}}`):             `{"readOnly":{}}`,
		required(`{"oneOf":[{"$ref":"#/d/Row"}]}`):                                               `{"body":{"oneOf":[{"required":["n"],"properties":{"n":{}}}]}},"required":["body"]`,
		required(`{"properties":{"a":{"$ref":"#word"},"b":{"$ref":"https://example.com/s/n"}}}`): `{"a":{"type":"string"},"b":{"type":"number"}}`,
		required(`{"$ref":"https://example.com/s/box"}`):                                         `{"a":{"type":"number"},"b":{"type":"boolean"},"c":{"type":"boolean"}}`,
	} {
		c := read(`{"openapi":"3.2.0","paths":{"/a":{"post":{"requestBody":{` + body + `}}}},"d":{
			"Row":{"required":["id","n"],"properties":{"id":{"$ref":"#/d/ID"},"n":{}}},"ID":{"readOnly":true},
			"Word":{"$anchor":"word","type":"string"},"N":{"$id":"https://example.com/s/n","type":"number"},
			"Box":{"properties":{"a":{"$ref":"n"},"b":{"$ref":"#word"},"c":{"$ref":"#/$defs/w"}},
				"$defs":{"w":{"type":"boolean","$anchor":"word"}},"$id":"https://example.com/s/box"}}}`)
		wantJSON(t, c.Records[0], map[string]string{"inputSchema": `{"type":"object","properties":` + want + "}"})
		if c.Warnings != nil {
			t.Errorf("%s gave the warnings %q", body, c.Warnings)
		}
	}
}

func TestEveryProvidersBuiltInToolsAreLeftOut(t *testing.T) {
	for _, builtIn := range []string{
		`{"googleMaps":{"enableWidget":true}}`, `{"file_search":{"top_k":3},"google_search":null}`, `{"mcpServers":[{"name":"m"}]}`, `{"newKind": {}}`,
		`{"retrieval":{"vertexAiSearch":{}},"urlContext":{}}`, `{"type":"mcp","server_label":"m"}`, `{"type":"mcp_toolset","mcp_server_name":"m"}`,
		`{"type":"tool_search_tool_bm25","name":"tool_search_tool_bm25"}`, `{"type":"bash_20250124","name":"bash"}`,
	} {
		list := "[" + strings.Repeat(builtIn+",", 3) + `{"type":"function","name":"a"}]`
		for _, text := range []string{list, `{"tools":` + list + "}"} {
			if c := read(text); len(c.Records) != 1 || c.Records[0].Kind != Tool || len(c.Warnings) != 1 {
				t.Errorf("%s gave %+v", text, c)
			}
		}
	}
}

func TestParametersKeepHowTheyAreWritten(t *testing.T) {
	c := read(`{"openapi":"3.1.0","paths":{"/{a}":{"get":{"parameters":[{"name":"a","in":"path"},
		{"name":"a","in":"query","style":"form","explode":false},{"name":"b","in":"query","collectionFormat":"pipes"}]}}}}`)
	wantJSON(t, c.Records[0], map[string]string{"serialization": `{"query_a":{"style":"form","explode":false,"name":"a"},"b":{"collectionFormat":"pipes"}}`})
}
