package protocol

import (
	"encoding/json"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/conformance"
	"github.com/toolsift/toolsift/internal/testkit"
)

func TestConformance(t *testing.T) { conformance.Run(t, new(Server).Call) }

func TestResultIsWrittenAsEncodingJSONWould(t *testing.T) {
	hit := core.Hit{
		Record: core.Record{Key: core.Key{ID: "a\"\n", Source: "é"}, Name: "<n>", Group: "g", Kind: core.KindTool, JSON: `{"a":[1]}`},
		Score:  1e-9, Tokens: 3, Explanation: &core.Explanation{Words: []string{"w"}},
	}
	result := core.Result{Hits: []core.Hit{hit, hit}, NoMatch: true, Mode: core.ModeHybrid, Tokens: 6, Rewrite: &core.Rewrite{Text: "t"}, OverBudget: []core.Key{{ID: "b"}}}
	for field, value := range reflect.ValueOf(result).Fields() {
		if value.IsZero() {
			t.Fatalf("set %s, so that this test covers it", field.Name)
		}
	}
	got, want := gjson.ParseBytes(appendResult(nil, result)), gjson.ParseBytes(testkit.Must(json.Marshal(result)))
	if !reflect.DeepEqual(got.Value(), want.Value()) {
		t.Fatalf("got %s\nwant %s", got, want)
	}
}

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
