package core_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/core"
)

// FuzzRequests holds Record.Request to its promise, whatever the document and the arguments are. It sends nothing.
func FuzzRequests(f *testing.F) {
	f.Add("/x/{p}", `"parameters":[{"name":"p","in":"path","style":"matrix","explode":true},{"name":"q","in":"query","style":"deepObject"}]`, `{"p":["a",".."],"q":{"a":{"b":1}}}`)
	f.Add("/{a}{b}", `"parameters":[{"name":"a","in":"path"},{"name":"b","in":"path","style":"label"}],"security":[{"q":[]}]`, `{"a":".","b":"%2e"}`)
	f.Add("/x", `"parameters":[{"name":"X-A","in":"header"},{"name":"c","in":"cookie"}],"security":[{"basic":[],"q":[]}]`, `{"X-A":"a\r\nb: c","c":"d; e=f"}`)
	for _, media := range []string{"application/json", "multipart/form-data", "application/x-www-form-urlencoded", "text/plain"} {
		f.Add("/x", `"requestBody":{"content":{"`+media+`":{"schema":{"properties":{"a":{},"f":{"format":"binary"}}}}}}`, `{"a":[1,{"b":null}],"f":"\"\r\n"}`)
	}
	api := core.API{URL: apiURL, Credentials: map[string]string{"q": "a key", "basic": "me:secret"}}
	f.Fuzz(func(t *testing.T, path, operation, arguments string) {
		document := `{"openapi":"3.2.0","paths":{"` + path + `":{"post":{` + operation + `}}},
			"components":{"securitySchemes":{"q":{"type":"apiKey","in":"query","name":"key"},"basic":{"type":"http","scheme":"basic"}}}}`
		ix, err := core.Build(t.Context(), core.BuildOptions{Sources: []core.Source{source("api", document)}})
		if !accepted(t, err) {
			return
		}
		records, _ := ix.List(0, 5)
		for _, record := range records {
			if request, err := record.Request(core.RawJSON(arguments), api); accepted(t, err) {
				wantWithinAPI(t, request)
			}
		}
	})
}

func wantWithinAPI(t *testing.T, request *core.Request) {
	t.Helper()
	target, err := url.Parse(request.URL)
	if err != nil || target.Host != "api.example" || !strings.HasPrefix(target.Path+"/", "/v1/") {
		t.Fatalf("the URL is %q: %v", request.URL, err)
	}
	if slices.Contains(strings.Split(target.EscapedPath(), "/"), "..") {
		t.Fatalf("%q climbs out of its path", request.URL)
	}
	for name, value := range request.Headers {
		if strings.ContainsAny(name+value, "\r\n\x00") {
			t.Fatalf("it has the header %q: %q", name, value)
		}
	}
}

// FuzzLLMReplies has an LLM make a call, and then give a final answer.
func FuzzLLMReplies(f *testing.F) {
	f.Add(`filter {"where":{"field":"material","value":"Stone"}}`, "```json\n"+`{"answer":"s1","citations":["a","s1"]}`+"\n```")
	f.Add(`<tool_call>{"name":"aggregate","arguments":{"op":"count"}}</tool_call>`, `<think>{</think>{"answer":[1,"a"],"citations":"b"}`)
	f.Add(`filter {"condition":"was damaged"}`, "[1, 2] It is Elm Bridge [a].")
	ix := build(nil, source("b.csv", bridges))
	f.Fuzz(func(t *testing.T, first, last string) {
		llm, requests := scripted(first, last)
		if answer, err := ix.Ask(t.Context(), "which are of stone?", core.AskOptions{LLM: llm, MaxSteps: 3}); accepted(t, err) {
			wantJSON(t, []any{answer, requests})
		}
	})
}
