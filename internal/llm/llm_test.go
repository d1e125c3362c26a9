package llm

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

// standIn answers each request with the next handler, and then with the last again.
func standIn(t *testing.T, handlers ...http.HandlerFunc) (*Client, *atomic.Int32) {
	calls := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(calls.Add(1)), len(handlers))-1](w, r)
	}))
	t.Cleanup(server.Close)
	client := testkit.Must(New(server.URL, nil))
	client.Retry.FirstWait, client.Key = time.Millisecond, "sk-secret"
	return client, calls
}

func answer(status int, retryAfter, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	answer(200, "", `{"choices":[{"message":{"content":`+string(gjson.AppendJSONString(nil, r.URL.Path+string(body)))+`}}]}`)(w, r)
}

func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.ReadAll(r.Body)
	<-r.Context().Done()
}

var chat = core.LLMRequest{Messages: []core.Message{{Role: "user", Content: "hi"}}, MaxTokens: 9}

func TestRetriesWaitForRetryAfter(t *testing.T) {
	client, calls := standIn(t, answer(503, "", ""), answer(429, "0.2", ""), echo)
	start := time.Now()
	reply := testkit.Must(client.Chat(t.Context(), chat))
	want := `/v1/chat/completions{"max_tokens":9,"messages":[{"role":"user","content":"hi"}],"temperature":0}`
	if reply.Content != want || calls.Load() != 3 || time.Since(start) < 200*time.Millisecond {
		t.Errorf("got %s after %d calls and %v", reply.Content, calls.Load(), time.Since(start))
	}
}

func TestFailuresAreBoundedAndNamed(t *testing.T) {
	tomorrow := time.Now().Add(24 * time.Hour).UTC().Format(http.TimeFormat)
	for phrase, c := range map[string]struct {
		handler http.HandlerFunc
		calls   int32
	}{
		"tried 3 times": {answer(500, "", "oops"), 3},
		"asks to wait":  {answer(429, tomorrow, ""), 1},
		"bad (the key)": {answer(401, "", `{"error":{"message":"bad sk-secret"}}`), 1},
		"4 MiB":         {answer(200, "", strings.Repeat(" ", 5<<20)), 1},
	} {
		client, calls := standIn(t, c.handler)
		_, err := client.Chat(t.Context(), chat)
		if testkit.WantError(t, err, nil, phrase); calls.Load() != c.calls {
			t.Errorf("%s: %d calls", phrase, calls.Load())
		}
	}
}

func TestTimeOutAndCancelling(t *testing.T) {
	client, calls := standIn(t, hang)
	client.Timeout = 20 * time.Millisecond
	_, err := client.Chat(t.Context(), chat)
	testkit.WantError(t, err, nil, "didn't answer within 20ms; check that the server isn't stuck")
	if calls.Load() > 1 {
		t.Errorf("%d calls", calls.Load())
	}
	ctx, cancel := context.WithCancel(t.Context())
	client, _ = standIn(t, func(w http.ResponseWriter, r *http.Request) {
		cancel()
		answer(429, "20", "")(w, r)
	})
	_, err = client.Chat(ctx, chat)
	testkit.WantError(t, err, context.Canceled)
}

func TestReasoningModelsGetNoCapOnTokens(t *testing.T) {
	for _, first := range []http.HandlerFunc{
		answer(400, "", `{"error":{"message":"Unsupported parameter: max_tokens"}}`),
		answer(200, "", `{"choices":[{"message":{"content":null},"finish_reason":"length"}]}`),
		answer(200, "", `{"choices":[{"message":{"role":"assistant"},"finish_reason":"length"}]}`),
	} {
		client, _ := standIn(t, first, echo)
		if reply := testkit.Must(client.Chat(t.Context(), chat)); !strings.Contains(reply.Content, "messages") || strings.Contains(reply.Content, "max_tokens") {
			t.Errorf("got %s", reply.Content)
		}
	}
}

func TestContentInPartsIsJoined(t *testing.T) {
	client, _ := standIn(t, answer(200, "", `{"choices":[{"message":{"tool_calls":null,
		"content":[{"type":"text","text":"a"},{"type":"thinking","thinking":[{"type":"text","text":"hm"}]},{"type":"text","text":"b"}]}}]}`))
	if reply := testkit.Must(client.Chat(t.Context(), chat)); reply.Content != "ab" || reply.ToolCalls != nil {
		t.Errorf("got %+v", reply)
	}
}
