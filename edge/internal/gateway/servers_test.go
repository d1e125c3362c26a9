package gateway

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

const faultVariable = "UNTIDY_SERVER"

// init makes the test binary a server with a fault, when a gateway under test starts it.
func init() {
	if fault := os.Getenv(faultVariable); fault != "" {
		untidy(fault).serveStdio()
		os.Exit(0)
	}
}

// untidy is a server of the 2025 protocol that does one thing at a time, and has the fault that it names.
type untidy string

func toolJSON(name, more string) string {
	return fmt.Sprintf(`{"name":%q,"inputSchema":{"type":"object"}%s}`, name, more)
}

func (fault untidy) page(cursor gjson.Result) (result string) {
	tools, next := []string{toolJSON("first", "")}, ""
	switch fault {
	case "bad tools":
		tools = append(tools, "null", "7", `{"name":7}`, `{"name":"no_schema","inputSchema":"none"}`,
			toolJSON("mended", `,"description":"Kept","title":7,"annotations":{"readOnlyHint":"yes"}`),
			toolJSON("deep", `,"outputSchema":`+strings.Repeat("[", 2000)+strings.Repeat("]", 2000)),
			toolJSON("nearly_deep", `,"outputSchema":`+strings.Repeat("[", 128)+strings.Repeat("]", 128)))
	case "reuses a task's id":
		tools = []string{toolJSON("first", `,"execution":{"taskSupport":"optional"}`)}
	case "huge tool":
		tools = append(tools, toolJSON("huge", `,"description":"`+strings.Repeat("x", maxMessageBytes)+`"`))
	case "empty cursor":
		next = `,"nextCursor":""`
		if cursor.Raw == `""` {
			tools, next = []string{toolJSON("second", "")}, ""
		}
	case "empty cursor repeats", "empty cursor is refused":
		next = `,"nextCursor":""`
		if cursor.Exists() && fault == "empty cursor is refused" {
			return ""
		}
	}
	return `{"tools":[` + strings.Join(tools, ",") + `]` + next + `}`
}

// answer returns "" where there is none.
func (fault untidy) answer(message []byte) string {
	request, result := gjson.ParseBytes(message), ""
	switch method := request.Get("method").Str; {
	case !request.Get("id").Exists(), method == "server/discover" && fault == "ignores discover":
		return ""
	case method == "server/discover" && fault == "exits on discover":
		os.Exit(1)
	case method == "server/discover" && fault == "slow and modern":
		result = `{"supportedVersions":["2026-07-28"],"instructions":"Does things.\nSlowly.","capabilities":{"tools":{}}}`
	case method == "initialize" && fault != "slow and modern":
		result = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"untidy","version":"1"}}`
	case method == "tools/list":
		result = fault.page(request.Get("params.cursor"))
	case request.Get("params.task").Exists():
		result = `{"task":{"taskId":"1","status":"working"}}`
	case method == "tasks/get":
		result = `{"taskId":"1","status":"working"}`
	case request.Get("params.arguments.result").Exists():
		result = request.Get("params.arguments.result").Str
	case method == "resources/read":
		result = fmt.Sprintf(`{"contents":[{"uri":"a:b","blob":%q}]}`, request.Get("params.uri").Str)
	case method == "tools/call":
		time.Sleep(time.Duration(request.Get("params.arguments.ms").Int()) * time.Millisecond)
		padding := strings.Repeat(" ", int(request.Get("params.arguments.bytes").Int()))
		result = fmt.Sprintf(`{"content":[{"type":"text","text":"%d%s"}]}`, os.Getpid(), padding)
	}
	if result == "" {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no"}}`, request.Get("id").Raw)
	}
	return fmt.Sprintf(`{"result":%s,"jsonrpc":"2.0","id":%s}`, result, request.Get("id").Raw)
}

// progress returns the notices that a call asks to have before its answer.
func progress(message []byte) (notices []string) {
	params := gjson.GetBytes(message, "params")
	for i := range params.Get("arguments.notices").Int() {
		const format = `{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":%s,"progress":%d}}`
		notices = append(notices, fmt.Sprintf(format, params.Get("_meta.progressToken").Raw, i))
	}
	return notices
}

func (fault untidy) serveStdio() {
	switch fault {
	case "tells secrets":
		fmt.Fprintln(os.Stdout, "started with", os.Args[1:])
		fmt.Fprintln(os.Stderr, "the key", os.Getenv("KEY"), "was refused")
	case "slow and modern":
		time.Sleep(500 * time.Millisecond)
	case "floods":
		for range 20_000 {
			fmt.Fprintln(os.Stderr, strings.Repeat("error ", 100))
			fmt.Fprintln(os.Stdout, "debug")
		}
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if fault == "chatters" {
			fmt.Fprintf(os.Stdout, "Server v1 is ready\n\n42\n{\"level\":\"debug\"}\n{broken\ngot %s\r\n\ufeff", lines.Bytes())
		}
		for _, notice := range progress(lines.Bytes()) {
			fmt.Fprintln(os.Stdout, notice)
		}
		fmt.Fprint(os.Stdout, gjson.GetBytes(lines.Bytes(), "params.arguments.debug").Str)
		fmt.Fprintln(os.Stdout, fault.answer(lines.Bytes()))
	}
}

// serveHTTP answers POSTs to /json and /events in those forms, and has the older transport at /sse.
func (fault untidy) serveHTTP(t *testing.T) string {
	t.Helper()
	answerTo := func(r *http.Request, separator string) string {
		message, _ := io.ReadAll(r.Body)
		if !json.Valid(message) {
			t.Errorf("the gateway sent %q", message)
		}
		return strings.Join(append(progress(message), fault.answer(message)), separator)
	}
	post := func(kind, format string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", kind)
			if answer := answerTo(r, "\n\ndata: "); answer != "" {
				fmt.Fprintf(w, format, answer)
			} else {
				w.WriteHeader(http.StatusAccepted)
			}
		}
	}
	mux, streams := http.NewServeMux(), new(sync.Map)
	mux.Handle("POST /json", post("application/json", "%s"))
	mux.Handle("POST /events", post("text/event-stream", "event: message\r\ndata: %s\r\n\r\n"))
	mux.HandleFunc("POST /messages/{stream}", func(_ http.ResponseWriter, r *http.Request) {
		events, _ := streams.Load(r.PathValue("stream"))
		events.(chan string) <- "data: " + answerTo(r, "\n\ndata: ")
	})
	mux.HandleFunc("GET /sse", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		stream, events := rand.Text(), make(chan string, 10)
		streams.Store(stream, events)
		for event := "event: endpoint\ndata: /messages/" + stream; ; {
			fmt.Fprint(w, event, "\n\n")
			_ = http.NewResponseController(w).Flush()
			select {
			case event = <-events:
			case <-r.Context().Done():
				return
			}
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}
