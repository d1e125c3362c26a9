//go:build js

// Command worker is the service on Cloudflare Workers. entry.ts starts it once, and keeps it running.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall/js"
	"time"

	"github.com/syumai/workers"
	"github.com/syumai/workers/cloudflare"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/edge/internal/access"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/rest"
	"github.com/toolsift/toolsift/edge/internal/service"
	"github.com/toolsift/toolsift/internal/engine"
)

const (
	// With the program's own data, this stays under the cap that the Makefile puts on linear memory.
	defaultMemory = 68 << 20
	// Linear memory never shrinks, so garbage is collected early.
	gcPercent = 15
	// Go first collects at 4 MB for each 100 of this.
	firstGCPercent = 400
	recheck        = time.Second
)

// host is what entry.ts offers for the life of this instance.
var host = js.Global().Get("context").Get("host")

func main() {
	deferFirstCollection()
	fastmodel.Model()
	awaitIsolate()
	logger := slog.New(slog.NewJSONHandler(console{}, nil))
	handler, err := start(logger)
	if err != nil {
		logger.Error("the service can't start", "error", err.Error())
		handler = http.HandlerFunc(refuse)
	}
	workers.ServeNonBlock(resident{handler})
	workers.Ready()
	select {}
}

// awaitIsolate is where `make worker` takes its snapshot, from which each isolate goes on. What comes before it
// runs only once, on the machine that builds, and so must read no setting and make no secret.
func awaitIsolate() {
	started := make(chan struct{})
	host.Set("start", js.FuncOf(func(js.Value, []js.Value) any {
		close(started)
		return nil
	}))
	<-started
}

// deferFirstCollection spares a cold start the collector, whose code would have to be compiled too.
func deferFirstCollection() {
	debug.SetGCPercent(firstGCPercent)
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, gcPercent)
}

func refuse(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(problem.Internal.Status)
	_ = json.NewEncoder(w).Encode(map[string]any{"error": problem.Internal.Errorf("the service's config or bundled files are wrong; its log says how")})
}

func start(logger *slog.Logger) (http.Handler, error) {
	settings, err := config.Read([]byte(variable("TOOLSIFT_CONFIG")), variable)
	if err != nil {
		return nil, err
	}
	options := service.Options{
		Config: settings, Index: bytesOf(host.Get("index")), Model: fastmodel.Model(), Runtime: yielding{engine.Native}, Transport: fetcher{}, Logger: logger,
		MemoryBytes: func() int64 { return int64(host.Call("memoryBytes").Int()) }, Recheck: recheck, Detach: detach,
		IsLocal: access.NamesLoopback, BuiltIn: map[string]func() *core.Model{"fast": fastmodel.Model},
		ModelAdvice:  "deploy with that model's name or file as WORKER_MODEL",
		ReaderAdvice: "deploy with one of up to 24 MB as WORKER_READER; a larger one doesn't fit a Worker's memory, and needs `toolsift serve --reader`",
	}
	// JavaScript keeps its own copy of each bundled file.
	bundled := int64(len(options.Index))
	for name, model := range map[string]**core.Model{"model": &options.Model, "reader": &options.Reader} {
		file := host.Get(name)
		if file.Length() == 0 {
			continue
		}
		before := liveBytes()
		*model, err = core.OpenModel(bytesOf(file))
		if err != nil {
			return nil, err
		}
		bundled += int64(file.Length()) + liveBytes() - before // Go holds more than the file, if its weights were packed
	}
	settings.Limits.MemoryBytes = cmp.Or(settings.Limits.MemoryBytes, defaultMemory-bundled)
	if cloudflare.GetBinding("INDEXES").Truthy() {
		options.Store = bucket{}
	}
	if llm := settings.LLM; llm != nil && llm.URL == "" {
		llm.URL = workersAI
		if llm.Model == "" || !cloudflare.GetBinding("AI").Truthy() {
			return nil, errors.New(`the config's "llm" needs a "url", or else a "model" of Workers AI and a binding named AI`)
		}
	}
	s, err := service.New(context.Background(), options)
	if err != nil {
		return nil, err
	}
	return rest.New(s), nil
}

func liveBytes() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// variable reads a Worker variable, which the wrangler config may give as a string or as JSON.
func variable(name string) string {
	if value := cloudflare.GetBinding(name); value.Type() == js.TypeObject || value.Type() == js.TypeNumber {
		return js.Global().Get("JSON").Call("stringify", value).String()
	}
	return cloudflare.Getenv(name)
}

func bytesOf(array js.Value) []byte {
	if array.Length() == 0 {
		return nil
	}
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data
}

type console struct{}

func (console) Write(line []byte) (int, error) {
	js.Global().Get("console").Call("log", strings.TrimSpace(string(line)))
	return len(line), nil
}
