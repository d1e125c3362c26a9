package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/internal/testkit"
)

// rig is a Gateway with one server, named "s".
type rig struct {
	*Gateway
	logPath   string
	installed sync.Map
}

func newRig(t *testing.T, server config.Server, options Options) *rig {
	t.Helper()
	r := &rig{logPath: filepath.Join(t.TempDir(), "log")}
	log := testkit.Must(os.Create(r.logPath))
	options.Servers, options.Self = map[string]config.Server{"s": server}, &mcp.Implementation{Name: "test"}
	options.Transport, options.Logger, options.Refresh = http.DefaultTransport, slog.New(slog.NewJSONHandler(log, nil)), time.Hour
	options.Install = func(ctx context.Context, server string, catalog []byte) error {
		_, err := core.Build(ctx, core.BuildOptions{Sources: []core.Source{{Label: server, Data: catalog, Kind: core.KindTool}}})
		if err == nil {
			r.installed.Store(server, string(catalog))
		}
		return err
	}
	options.InstallAll = func(ctx context.Context, catalogs map[string][]byte) error {
		return options.Install(ctx, "s", catalogs["s"])
	}
	r.Gateway = New(options)
	t.Cleanup(func() { r.Close(); _ = log.Close() })
	r.Ready(t.Context())
	return r
}

func (fault untidy) command() config.Server {
	return config.Server{Command: testkit.Must(os.Executable()), Env: map[string]string{faultVariable: string(fault)}}
}

func (r *rig) log() string { return string(testkit.Must(os.ReadFile(r.logPath))) }

func (r *rig) indexed(path string) string {
	catalog, _ := r.installed.Load("s")
	return gjson.Get(fmt.Sprint(catalog), path).Raw
}

func (r *rig) expect(t *testing.T, state, names string) {
	t.Helper()
	if got := r.indexed("tools.#.name"); got != names || r.States()["s"] != state {
		t.Fatalf("the server is %s with %s, not %s with %s\n%.2000s", r.States()["s"], got, state, names, r.log())
	}
}

// process calls a tool, which answers with the id of the server's process.
func (r *rig) process(t *testing.T, arguments string) string {
	t.Helper()
	result, err := r.Call(t.Context(), "s", "first", json.RawMessage(arguments))
	if err != nil {
		t.Fatal(err, r.log())
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func shorten(t *testing.T, timeout *time.Duration, to time.Duration) {
	t.Helper()
	old := *timeout
	*timeout = to
	t.Cleanup(func() { *timeout = old })
}

func TestCommandsWithFaultsAreServed(t *testing.T) {
	shorten(t, &discoverTimeout, 200*time.Millisecond)
	for _, fault := range []untidy{"chatters", "exits on discover", "ignores discover", "slow and modern", "huge tool"} {
		t.Run(string(fault), func(t *testing.T) {
			t.Parallel()
			r := newRig(t, fault.command(), Options{})
			r.expect(t, "up", `["first"]`)
			r.process(t, "")
		})
	}
}

func TestListsAreReadWholeOnEachTransport(t *testing.T) {
	for fault, names := range map[untidy]string{
		"bad tools":               `["first","mended"]`,
		"empty cursor":            `["first","second"]`,
		"empty cursor repeats":    `["first"]`,
		"empty cursor is refused": `["first"]`,
	} {
		for _, path := range []string{"stdio", "/json", "/events", "/sse"} {
			t.Run(string(fault)+" "+path, func(t *testing.T) {
				server := fault.command()
				if path != "stdio" {
					server = config.Server{URL: fault.serveHTTP(t) + path} // with no type
				}
				r := newRig(t, server, Options{})
				r.expect(t, "up", names)
				r.process(t, "")
				mended := r.indexed(`tools.#(name=="mended")`)
				if fault == "bad tools" && (!strings.Contains(mended, "Kept") || strings.Contains(mended, `"readOnlyHint":true`)) {
					t.Errorf("the mended tool is %s", mended)
				}
			})
		}
	}
}

func TestAGivenTypeIsKept(t *testing.T) {
	r := newRig(t, config.Server{Type: "http", URL: untidy("none").serveHTTP(t) + "/sse"}, Options{})
	r.expect(t, "down", "")
}

func TestAHugeAnswerFailsOnlyItsCall(t *testing.T) {
	r := newRig(t, untidy("none").command(), Options{})
	before := r.process(t, "")
	_, err := r.Call(t.Context(), "s", "first", fmt.Appendf(nil, `{"bytes":%d}`, maxMessageBytes))
	if !strings.Contains(fmt.Sprint(err), "over the limit") || r.process(t, "") != before {
		t.Error(err, r.log())
	}
}

func TestALongLineKeepsItsEnds(t *testing.T) {
	line := `{"result":"` + strings.Repeat("x", 100_000) + `","id":7}`
	next := lineReader(strings.NewReader(line+"\n"+line), 1000)
	for range 2 {
		kept, _ := next()
		if answer := tooLong(kept); len(kept) > 20_000 || gjson.GetBytes(answer, "id").Raw != "7" {
			t.Errorf("%d bytes were kept, and became %s", len(kept), answer)
		}
	}
}

func TestABusyServerIsKeptAndAHungOneRestarted(t *testing.T) {
	r := newRig(t, untidy("none").command(), Options{})
	shorten(t, &listTimeout, 200*time.Millisecond)
	t.Cleanup(r.Close)
	before := r.process(t, "")
	time.AfterFunc(100*time.Millisecond, func() { r.upstreams["s"].listSoon(0) })
	r.process(t, `{"ms":1000}`)
	r.expect(t, "up", `["first"]`)
	if r.process(t, "") != before {
		t.Fatal("the busy server was restarted")
	}

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, _ = r.Call(ctx, "s", "first", json.RawMessage(`{"ms":60000}`))
	for end := time.Now().Add(10 * time.Second); r.States()["s"] == "up" && time.Now().Before(end); {
		time.Sleep(10 * time.Millisecond)
	}
	if r.process(t, "") == before {
		t.Error("the hung server wasn't restarted")
	}
}

func TestAFloodIsLoggedInPart(t *testing.T) {
	r := newRig(t, untidy("floods").command(), Options{})
	r.expect(t, "up", `["first"]`)
	log := r.log()
	if records := strings.Count(log, "\n"); records > outputBurst+5 || strings.Count(log, "writes too much") != 1 {
		t.Errorf("the log has %d records, and ends with %s", records, log[len(log)-300:])
	}
}

func TestACallEndsThoughItsServerIsNotReading(t *testing.T) {
	r := newRig(t, untidy("none").command(), Options{})
	// The first call keeps the server busy, and the others fill its pipe.
	for _, padding := range []int{0, 60_000, 60_000} {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		_, err := r.Call(ctx, "s", "first", fmt.Appendf(nil, `{"ms":3600000,"text":%q}`, strings.Repeat("x", padding)))
		cancel()
		if !strings.Contains(fmt.Sprint(err), "in time") {
			t.Fatal(err)
		}
	}
}

func TestAnOldTaskIDDoesNotNameANewTask(t *testing.T) {
	r := newRig(t, untidy("reuses a task's id").command(), Options{})
	start := func() string {
		request := &TaskRequest{Options: json.RawMessage("{}")}
		testkit.Must(r.Call(WithTaskRequest(t.Context(), request), "s", "first", nil))
		return request.Created.Task.ID
	}
	old, latest := start(), start()
	if _, err := r.TaskState(t.Context(), "tasks/get", old); !strings.Contains(fmt.Sprint(err), "unknown") {
		t.Errorf("the old id %s gave %v", old, err)
	}
	if task, err := r.TaskState(t.Context(), "tasks/get", latest); err != nil || task.ID != latest {
		t.Errorf("the new id %s gave %v, %v", latest, task, err)
	}
}
