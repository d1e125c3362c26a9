package protocol

import (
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
