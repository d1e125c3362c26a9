package edge_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/edge"
	"github.com/toolsift/toolsift/internal/testkit"
)

func Example() {
	ctx, catalog := context.Background(), `[{"name":"send_email","description":"Send an email"},{"name":"book_flight","description":"Book a plane ticket"}]`
	index, err := core.Build(ctx, core.BuildOptions{Sources: []core.Source{{Label: "tools", Data: []byte(catalog)}}, Model: fastmodel.Model()})
	if err != nil {
		log.Fatal(err)
	}
	handler, err := edge.New(ctx, edge.Options{Index: index.Bytes(), Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		log.Fatal(err)
	}
	defer handler.Close()

	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, httptest.NewRequest("POST", "/v1/indexes/default/search", strings.NewReader(`{"query":"fly to Lisbon"}`)))
	fmt.Println(gjson.Get(reply.Body.String(), "hits.0.id"))
	// Output: book_flight
}

// edge/test has the suite that runs on both hosts. This one is for the race detector, with too little
// memory for every index at once.
func TestEverythingAtOnce(t *testing.T) {
	const all, some = "a-token-for-everything", "a-token-for-two-groups"
	upstream := mcp.NewServer(&mcp.Implementation{Name: "upstream"}, nil)
	addTool := func(name string) {
		mcp.AddTool(upstream, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "ran " + name}}}, nil, nil
		})
	}
	addTool("ping")
	remote := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return upstream }, nil))
	defer remote.Close()
	settings := fmt.Sprintf(`{"limits":{"memoryBytes":1500000},"mcpServers":{"remote":{"url":%q}},
		"tokens":[{"token":%q,"can":["write"]},{"token":%q,"can":["call"],"groups":["even","remote"]}]}`, remote.URL, all, some)
	handler := testkit.Must(edge.New(t.Context(), edge.Options{Config: []byte(settings), DataDir: t.TempDir(), Logger: slog.New(slog.NewJSONHandler(io.Discard, nil))}))
	defer handler.Close()

	var expect func(token, method, path, body, field, want string)
	expect = func(token, method, path, body, field, want string) {
		request, reply := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
		request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"*/*"}}
		handler.ServeHTTP(reply, request)
		if method == "PUT" && reply.Header().Get("Retry-After") != "" {
			time.Sleep(10 * time.Millisecond)
			expect(token, method, path, body, field, want)
		} else if gjson.Get(reply.Body.String(), field).String() != want {
			t.Errorf("%s %s: %s isn't %s in %.300s", method, path, field, want, reply.Body)
		}
	}
	var documents strings.Builder
	for i := range 100 {
		fmt.Fprintf(&documents, `{"id":"d%d","group":%q,"size":%d,"text":%q}`+"\n", i, []string{"even", "odd"}[i%2], i, strings.Repeat("word ", 100))
	}
	var clients sync.WaitGroup
	for client := range 16 {
		clients.Go(func() {
			index := fmt.Sprint("/v1/indexes/i", client)
			expect(all, "PUT", index, documents.String(), "info.documents", "100")
			for round := range 3 {
				addTool(fmt.Sprint("tool", client, round))
				expect(all, "PUT", fmt.Sprint(index, "/sources/s", round), fmt.Sprintf(`{"id":"new%d","text":"new"}`, round), "info.documents", fmt.Sprint(101+round))
				expect(some, "POST", index+"/tools/filter", `{"where":{"field":"size","op":"lt","value":10}}`, "count", "5")
				expect(all, "POST", index+"/search", `{"query":"d7"}`, "hits.0.id", "d7")
				expect(some, "POST", "/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"call_tool","arguments":{"id":"ping"}}}`, "result.content.0.text", "ran ping")
			}
		})
	}
	clients.Wait()
	expect(all, "GET", "/v1/indexes", "", "indexes.#", "17")
}
