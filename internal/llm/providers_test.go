package llm

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

type turn struct {
	Rules []struct {
		Needs   map[string]any
		Refusal string
	}
	Reply json.RawMessage
}

func hasValues(data []byte, values map[string]any) bool {
	for path, value := range values {
		if !reflect.DeepEqual(gjson.GetBytes(data, path).Value(), value) {
			return false
		}
	}
	return true
}

// provider gives each turn's reply to the first request that meets its rules, and counts those given.
func provider(turns []turn, given *atomic.Int32) http.HandlerFunc {
	refuse := func(why string) http.HandlerFunc {
		return answer(http.StatusBadRequest, "", fmt.Sprintf(`{"error":{"message":%q}}`, why))
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if int(given.Load()) == len(turns) {
			refuse("There are no more turns.")(w, r)
			return
		}
		request, next := testkit.Must(io.ReadAll(r.Body)), turns[given.Load()]
		for _, rule := range next.Rules {
			if !hasValues(request, rule.Needs) {
				refuse(rule.Refusal)(w, r)
				return
			}
		}
		given.Add(1)
		_, _ = w.Write(next.Reply)
	}
}

func TestProviders(t *testing.T) {
	var table struct {
		Corpus string
		Cases  []struct {
			Name, Ask, Search string
			Fields            map[string]json.RawMessage
			Turns             []turn
			UnusedTurns       int
			Want              map[string]any
		}
	}
	if err := json.Unmarshal(testkit.Must(os.ReadFile("testdata/providers.json")), &table); err != nil {
		t.Fatal(err)
	}
	index := testkit.Must(core.Build(t.Context(), core.BuildOptions{Sources: []core.Source{{Label: "bridges.csv", Data: []byte(table.Corpus)}}}))
	for _, c := range table.Cases {
		t.Run(c.Name, func(t *testing.T) {
			var given atomic.Int32
			server := httptest.NewServer(provider(c.Turns, &given))
			defer server.Close()
			llm := testkit.Must(New(server.URL, c.Fields)).Chat
			var result any
			if c.Ask != "" {
				result = testkit.Must(index.Ask(t.Context(), c.Ask, core.AskOptions{LLM: llm}))
			} else {
				result = testkit.Must(index.SearchWithLLM(t.Context(), llm, c.Search, core.SearchOptions{}))
			}
			got := testkit.Must(json.Marshal(result))
			if !hasValues(got, c.Want) || len(c.Turns)-int(given.Load()) != c.UnusedTurns {
				t.Errorf("after %d turns, want %v in %s", given.Load(), c.Want, got)
			}
		})
	}
}

func TestTheChatsOwnFieldsCantBeSet(t *testing.T) {
	_, err := New("http://localhost", map[string]json.RawMessage{"stream": json.RawMessage("true")})
	testkit.WantError(t, err, nil, `"stream"`)
}
