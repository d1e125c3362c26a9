package edge_test

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge"
	"github.com/toolsift/toolsift/internal/testkit"
)

func TestTheConfigsFieldsReachTheLLM(t *testing.T) {
	llm := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := gjson.ParseBytes(testkit.Must(io.ReadAll(r.Body)))
		said := fmt.Sprint(request.Get("reasoning_effort"), " ", request.Get("temperature").Exists())
		fmt.Fprintf(w, `{"choices":[{"message":{"content":%q}}]}`, said)
	}))
	defer llm.Close()
	const token = "a-token-for-the-llm"
	settings := fmt.Sprintf(`{"tokens":[{"token":%q,"can":["llm"]}],"llm":{"url":%q,"fields":{"reasoning_effort":"low","temperature":null}}}`, token, llm.URL)
	index := testkit.Must(core.Build(t.Context(), core.BuildOptions{Sources: []core.Source{{Label: "tools", Data: []byte(`[{"name":"a","description":"b"}]`)}}}))
	handler := testkit.Must(edge.New(t.Context(), edge.Options{Config: []byte(settings), Index: index.Bytes(), Logger: slog.New(slog.DiscardHandler)}))
	defer handler.Close()

	request := httptest.NewRequest("POST", "/v1/indexes/default/search", strings.NewReader(`{"query":"b","llm":true}`))
	request.Header.Set("Authorization", "Bearer "+token)
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, request)
	if gjson.Get(reply.Body.String(), "rewrite.text").Str != "low false" {
		t.Errorf("got %s", reply.Body)
	}
}
