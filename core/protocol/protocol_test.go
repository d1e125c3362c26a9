package protocol

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/internal/conformance"
)

func TestConformance(t *testing.T) { conformance.Run(t, new(Server).Call) }

func TestMalformedRequestsAreErrors(t *testing.T) {
	for _, request := range []string{
		"", "null", "[]", `{"op":1}`, `{"op":"search"}`, `{"op":"hello"} x`, `{"op":"search","params":{"index":"1"}}`,
		`{"op":"search","params":{"index":1},"x":{}}`, `{"op":"step","params":{"job":3}}`, strings.Repeat("[", 100_000),
	} {
		if response, _ := new(Server).Call([]byte(request)); gjson.GetBytes(response, "error.message").Str == "" {
			t.Errorf("%.50s gave %s", request, response)
		}
	}
}

func TestClosingAJobEndsItsWork(t *testing.T) {
	var s Server
	before := runtime.NumGoroutine()
	for range 50 {
		response, _ := s.Call([]byte(`{"op":"build","params":{"sources":[{"label":"a"}]}}`), []byte(`[{"name":"a"}]`))
		response, _ = s.Call(fmt.Appendf(nil, `{"op":"close","params":{"handle":%d}}`, gjson.GetBytes(response, "job").Int()))
		if string(response) != `{"result":{}}` {
			t.Fatalf("got %s", response)
		}
	}
	if len(s.handles) > 0 || runtime.NumGoroutine() > before {
		t.Fatalf("%d handles and %d goroutines are left", len(s.handles), runtime.NumGoroutine()-before)
	}
}

func FuzzProtocol(f *testing.F) {
	for _, seed := range []string{
		`"search","params":{"index":1,"query":"a red bolt","k":2,"explain":true,"filter":{"groups":["a"]}}`,
		`"search","params":{"index":1,"query":"a","llm":true}`,
		`"build","params":{"sources":[{"label":"b","kind":"document","fields":{"n":"number:comma"},"vectors":{"1":[1],"2":[2]}}]}`,
		`"update","params":{"index":1,"upsert":[{"label":"a"}],"remove":[{"id":"1"}]}`,
		`"ask","params":{"index":1,"question":"how many are red?","maxSteps":3,"llm":true}`,
		`"align","params":{"index":1,"examples":[{"query":"x","gold":["1"]}]}`,
		`"pairs","params":{"index":1,"examples":[{"query":"x","gold":["1"]}],"llm":true,"tries":2}`,
		`"trajectories","params":{"index":1,"examples":[{"query":"how many","gold":["1"],"answer":2}]}`,
		`"evaluate","params":{"index":1,"k":[1],"examples":[{"query":"x","gold":["1"],"answer":["1"]}]}`,
		`"callTool","params":{"toolbox":2,"name":"filter","arguments":{"condition":"red"}}`,
		`"reward","params":{"toolbox":2,"example":{"query":"x","answer":1},"reply":"<answer>1</answer>"}`,
		`"list","params":{"index":1,"offset":1,"limit":5}`,
	} {
		f.Add(`{"op":`+seed+`}`, `{"content":"[1]","toolCalls":[{"function":{"name":"aggregate","arguments":"{\"op\":\"count\"}"}}]}`)
	}
	corpus := []byte("id,text,colour,n\n1,a bolt,red,2\n2,a nut,blue,3\n")
	var builder Server
	finish := func(t *testing.T, s *Server, request, reply string, blobs ...[]byte) []byte {
		for range 40 {
			response, blob := s.Call([]byte(request), blobs...)
			if !json.Valid(response) {
				t.Fatalf("%s gave %s", request, response)
			}
			job := gjson.GetBytes(response, "job")
			if !job.Exists() {
				return blob
			}
			if request, blobs = `{"op":"step","params":{"job":`+job.Raw+`}}`, nil; gjson.GetBytes(response, "llm").Exists() {
				request = `{"op":"step","params":{"job":` + job.Raw + `,"reply":` + reply + `}}`
			}
		}
		return nil
	}
	var file []byte
	f.Fuzz(func(t *testing.T, request, reply string) {
		if file == nil {
			finish(t, &builder, `{"op":"build","params":{"sources":[{"label":"a"}]}}`, "", corpus)
			file = finish(t, &builder, fmt.Sprintf(`{"op":"save","params":{"index":%d}}`, builder.last), "")
		}
		var s Server
		finish(t, &s, `{"op":"open"}`, "", file)
		finish(t, &s, `{"op":"toolbox","params":{"index":1,"llm":true}}`, "")
		if len(s.handles) != 2 {
			t.Fatal("the index or its toolbox didn't open")
		}
		finish(t, &s, request, reply, corpus)
		for handle := range s.handles {
			finish(t, &s, fmt.Sprintf(`{"op":"close","params":{"handle":%d}}`, handle), "")
		}
	})
}
