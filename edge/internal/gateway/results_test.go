package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/stdio"
	"github.com/toolsift/toolsift/internal/testkit"
)

// relayed returns the JSON of a call's result, or its error.
func (r *rig) relayed(t *testing.T, arguments map[string]string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	result, err := r.Call(ctx, "s", "first", testkit.Must(json.Marshal(arguments)))
	if err != nil {
		return err.Error()
	}
	return string(testkit.Must(json.Marshal(result)))
}

func onEachTransport(t *testing.T, test func(*testing.T, *rig)) {
	t.Helper()
	for _, path := range []string{"stdio", "/events", "/sse"} {
		t.Run(path, func(t *testing.T) {
			server := untidy("none").command()
			if path != "stdio" {
				server = config.Server{URL: untidy("none").serveHTTP(t) + path}
			}
			test(t, newRig(t, server, Options{}))
		})
	}
}

func TestAnAnswerAfterDebugTextIsRead(t *testing.T) {
	const result = `{"content":[{"type":"text","text":"} \" { \\"}]}`
	r := newRig(t, untidy("none").command(), Options{})
	for _, debug := range []string{"working...", `{"level":"debug"}`, `{'a': "`, "50%\r"} {
		if got := r.relayed(t, map[string]string{"debug": debug, "result": result}); got != result {
			t.Errorf("after %q: %s", debug, got)
		}
	}
	if !strings.Contains(r.log(), `"working..."`) {
		t.Error(r.log())
	}
}

func TestProgressComesBeforeTheResult(t *testing.T) {
	onEachTransport(t, func(t *testing.T, r *rig) {
		var got []float64
		client := &Client{Hold: func() func() { return func() {} }, Notify: func(params mcp.Params) {
			time.Sleep(time.Millisecond)
			got = append(got, params.(*mcp.ProgressNotificationParams).Progress)
		}}
		testkit.Must(r.Call(WithClient(t.Context(), client), "s", "first", json.RawMessage(`{"notices":50}`)))
		if len(got) != 50 || !slices.IsSorted(got) {
			t.Errorf("got %v", got)
		}
	})
}

func TestLooseBase64IsPassedOn(t *testing.T) {
	const format = `{"content":[{"type":"image","mimeType":"image/png","data":%[1]q},` +
		`{"type":"resource","resource":{"uri":"a:b","blob":%[1]q}}],"structuredContent":{"blob":"YQ"}}`
	onEachTransport(t, func(t *testing.T, r *rig) {
		for sent, want := range map[string]string{"YQ": "YQ==", "YWI": "YWI=", "YWJj\nYQ": "YWJjYQ==", "YW Jj YQ\t==": "YWJjYQ==", "YWJj": "YWJj"} {
			if got := r.relayed(t, map[string]string{"result": fmt.Sprintf(format, sent)}); got != fmt.Sprintf(format, want) {
				t.Errorf("%q gave %s", sent, got)
			}
		}
		read := func(blob string) (*mcp.ReadResourceResult, error) {
			return send(t.Context(), r.upstreams["s"], func(session *mcp.ClientSession) (*mcp.ReadResourceResult, error) {
				return session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: blob})
			})
		}
		if result, err := read("YQ"); err != nil || string(result.Contents[0].Blob) != "a" {
			t.Error(result, err)
		}
		if _, err := read("!"); !strings.Contains(fmt.Sprint(err), "can't be decoded") {
			t.Error(err)
		}
	})
}

func TestAnUndecodableResultIsCalledThat(t *testing.T) {
	onEachTransport(t, func(t *testing.T, r *rig) {
		for _, result := range []string{
			`{"content":[{"type":"image","data":"!!"}]}`, `{"content":[{"type":"video"}]}`, `{"content":[null]}`, `{"content":"text"}`,
			`{"content":[{"type":"text","text":7}]}`, `{"isError":"no"}`, `7`, `{"inputRequests":{"a":{"method":"b"}}}`,
			`{"structuredContent":{"a":NaN}}`, `{"structuredContent":` + strings.Repeat("[", 2000) + strings.Repeat("]", 2000) + `}`,
		} {
			if got := r.relayed(t, map[string]string{"result": result}); !strings.Contains(got, "can't be decoded") {
				t.Errorf("%.50s gave %.200s", result, got)
			}
		}
		r.process(t, "")
		if t.Failed() {
			t.Log(r.log())
		}
	})
}

func TestAnEchoOfTheGatewaysMessageIsSkipped(t *testing.T) {
	p := &process{
		Writer: stdio.NewWriter(io.Discard),
		server: &upstream{Gateway: &Gateway{Options: Options{Logger: slog.New(slog.DiscardHandler)}}},
		nextLine: lineReader(strings.NewReader(`got {"jsonrpc":"2.0","id":1,"method":"tools/list"}
got {"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}
got {"result": {"roots": []}, "id": 1, "jsonrpc": "2.0"}
working{"jsonrpc":"2.0","id":2,"method":"roots/list"}`), 1000),
	}
	if err := p.Write(t.Context(), &jsonrpc.Response{ID: testkit.Must(jsonrpc.MakeID(1.0)), Result: json.RawMessage(`{"roots":[]}`)}); err != nil {
		t.Fatal(err)
	}
	message := testkit.Must(p.Read(t.Context()))
	if request, isRequest := message.(*jsonrpc.Request); !isRequest || request.Method != "roots/list" {
		t.Errorf("read %+v", message)
	}
}
