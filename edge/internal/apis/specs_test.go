package apis_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/apis"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/internal/load"
	"github.com/toolsift/toolsift/internal/testkit"
)

const secret = "someone:a-secret"

func documentOf(path string) *openapi3.T {
	data := testkit.Must(load.AsJSON(path, testkit.Must(load.File(path))))
	if !gjson.GetBytes(data, "swagger").Exists() {
		return testkit.Must(openapi3.NewLoader().LoadFromData(data))
	}
	// Slack's responses have schemas that aren't valid Swagger, and no request refers to them.
	var tree map[string]any
	testkit.Must(0, json.Unmarshal(data, &tree))
	if !strings.Contains(gjson.GetBytes(data, "paths.@values.#.@values.#.parameters").Raw, "#/definitions") {
		delete(tree, "definitions")
	}
	for _, item := range tree["paths"].(map[string]any) {
		for _, operation := range item.(map[string]any) {
			delete(operation.(map[string]any), "responses")
		}
	}
	var old openapi2.T
	testkit.Must(0, json.Unmarshal(testkit.Must(json.Marshal(tree)), &old))
	return testkit.Must(openapi2conv.ToV3(&old))
}

func authenticate(_ context.Context, in *openapi3filter.AuthenticationInput) error {
	request, scheme := in.RequestValidationInput.Request, in.SecurityScheme
	got := strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ")
	switch user, password, _ := request.BasicAuth(); {
	case scheme.In == "query":
		got = request.URL.Query().Get(scheme.Name)
	case scheme.In == "header":
		got = request.Header.Get(scheme.Name)
	case strings.EqualFold(scheme.Scheme, "basic"):
		got = user + ":" + password
	}
	if got != secret {
		return errors.New("the credential is missing")
	}
	return nil
}

// validator answers 400 to a request that isn't valid for the operation that is being called.
func validator(document *openapi3.T, calling *core.Record) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		method, path, _ := strings.Cut(calling.ID, " ")
		item := document.Paths.Value(path)
		in := &openapi3filter.RequestValidationInput{
			Request: r, PathParams: map[string]string{}, Options: &openapi3filter.Options{AuthenticationFunc: authenticate, SkipSettingDefaults: true},
			Route: &routers.Route{Spec: document, Path: path, PathItem: item, Method: method, Operation: item.GetOperation(method)},
		}
		want, got := strings.Split("/base"+path, "/"), strings.Split(r.URL.EscapedPath(), "/")
		isRouted := r.Method == method && len(got) == len(want)
		for i := 0; isRouted && i < len(want); i++ {
			name, isParameter := strings.CutPrefix(want[i], "{")
			in.PathParams[strings.TrimSuffix(name, "}")] = got[i]
			isRouted = isParameter || got[i] == want[i]
		}
		if !isRouted {
			http.NotFound(w, r)
		} else if err := openapi3filter.ValidateRequest(r.Context(), in); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	}
}

// sample makes a value for a schema, with all of its properties or only the required ones.
func sample(schema gjson.Result, all bool) any {
	kind := schema.Get("type").String()
	for _, path := range []string{"enum.0", "example", "examples.0"} {
		if given := schema.Get(path); given.Exists() && given.Type != gjson.JSON && (given.Type == gjson.String) == (kind == "string") {
			return given.Value()
		}
	}
	switch {
	case kind == "array":
		return []any{sample(schema.Get("items"), all), sample(schema.Get("items"), all)}
	case kind == "integer", kind == "number":
		return max(1, schema.Get("minimum").Int())
	case kind == "boolean":
		return true
	case schema.Get("format").Str == "date":
		return "2024-05-31"
	case kind == "string":
		return "a &=+%/?#"
	}
	object := map[string]any{}
	for name, property := range schema.Get("properties").Map() {
		// TMDB has a string whose only allowed values are numbers, which nothing can satisfy.
		if property.Get("type").Str == "string" && property.Get("enum.0").Type == gjson.Number {
			continue
		}
		if all || strings.Contains(schema.Get("required").Raw, `"`+name+`"`) {
			object[name] = sample(property, all)
		}
	}
	return object
}

func TestEveryOperationOfRealSpecsPassesAValidator(t *testing.T) {
	for _, file := range []string{
		"slack.swagger2.json", "tmdb.openapi30.json", "museum.openapi31.yaml", "oai/v2.0/json/uber.json", "oai/v2.0/yaml/petstore-expanded.yaml",
		"oai/v3.0/petstore-expanded.yaml", "oai/v3.0/uspto.yaml", "oai/v3.0/link-example.yaml", "oai/v3.1/tictactoe.yaml",
	} {
		t.Run(file, func(t *testing.T) {
			var calling core.Record
			path := testkit.Data(t, "formats", file)
			document := documentOf(path)
			mock := httptest.NewServer(validator(document, &calling))
			defer mock.Close()
			api := config.API{Spec: path, ResponseBytes: 400, API: core.API{URL: mock.URL + "/base", Credentials: map[string]string{}}}
			catalog, err := apis.ReadCatalog(t.Context(), "api", api, config.ToolSettings{}, nil)
			ix := testkit.Must(core.Build(t.Context(), core.BuildOptions{Sources: []core.Source{{Label: "api", Data: testkit.Must(catalog, err).Tools}}}))
			if document.Components != nil {
				for scheme := range document.Components.SecuritySchemes {
					api.Credentials[scheme] = secret
				}
			}
			client := apis.Client{APIs: map[string]config.API{"api": api}, Transport: mock.Client().Transport, Logger: slog.Default()}
			for _, calling = range testkit.Must(ix.List(0, 0)) {
				schema := gjson.Get(string(calling.JSON), "inputSchema")
				if schema.Get("properties.token").Exists() {
					t.Errorf("%s takes a token as an argument", calling.ID)
				}
				for _, all := range []bool{false, true} {
					result, err := client.Call(t.Context(), calling, testkit.Must(json.Marshal(sample(schema, all))))
					if err != nil {
						t.Errorf("%s: %v", calling.ID, err)
					} else if result.IsError {
						t.Errorf("%s: %q", calling.ID, result.Content[0].(*mcp.TextContent).Text)
					}
				}
			}
			t.Logf("%d operations", ix.Info().Tools)
			if gjson.Get(string(calling.JSON), "security").Exists() {
				clear(api.Credentials)
				result := testkit.Must(client.Call(t.Context(), calling, testkit.Must(json.Marshal(sample(gjson.Get(string(calling.JSON), "inputSchema"), true)))))
				if !result.IsError {
					t.Errorf("the validator passed %s with no credential", calling.ID)
				}
			}
		})
	}
}
