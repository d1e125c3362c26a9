//go:build !js

// Package edge serves named indexes over REST and MCP, with the playground, as one http.Handler.
// It is what `toolsift serve` runs; edge/worker runs the same service on Cloudflare Workers.
package edge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"runtime"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/core/precisemodel"
	"github.com/toolsift/toolsift/edge/internal/access"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/listcache"
	"github.com/toolsift/toolsift/edge/internal/mcpserver"
	"github.com/toolsift/toolsift/edge/internal/rest"
	"github.com/toolsift/toolsift/edge/internal/service"
	"github.com/toolsift/toolsift/edge/internal/store"
	"github.com/toolsift/toolsift/internal/engine/hosted"
	"github.com/toolsift/toolsift/wasm"
)

const defaultMemory = 2 << 30

var builtIn = map[string]func() *core.Model{"fast": fastmodel.Model, "precise": precisemodel.Model}

// Options configures a Handler. With the zero value it has no index and takes no writes.
type Options struct {
	// Config is the JSON or YAML that docs/service.md describes: tokens, origins, limits and MCP servers.
	// The variables that it names, and TOOLSIFT_TOKEN, come from the environment.
	Config []byte
	// Address, if set, is where the Handler will listen. New then fails if the config allows no reads there.
	Address net.Addr
	// ConfigPath is the file that Config came from, if any. It decides ${workspaceFolder}, which is otherwise the working folder.
	ConfigPath string
	// Stdio says that the Handler is for ServeStdio. It then connects to the MCP servers once its client has spoken,
	// so that it can tell if that client is a gateway with the same config.
	Stdio bool
	// DataDir is the folder that keeps the indexes that are uploaded. Several processes can share one.
	DataDir string
	// UserDir is the folder that keeps the user's sign-ins and learned examples. With none, neither is used.
	UserDir string
	// CacheDir is a folder for the MCP servers' last lists of tools, from which a restart answers searches at once.
	// It is closed to other users. With none, nothing is kept.
	CacheDir string
	// Index is a .sift file to serve, read-only, as the index named default. The Handler keeps it.
	Index []byte
	// Model embeds uploads and upstream tools; package fastmodel has the default. With nil they have keywords only.
	// A model that the config names takes its place.
	Model *core.Model
	// Reader, if set, reads answers out of prose, for each question that doesn't turn it off.
	Reader *core.Model
	// Runtime, if set, runs the engine in its pool and not natively. Close it after the Handler.
	Runtime *wasm.Runtime
	// LLM, if set, is used in place of the config's.
	LLM core.LLM
	// Logger gets a record for each request. With nil it is slog's default.
	Logger *slog.Logger
}

// ConfigModel returns the name of the model that Config chooses, or "". It is for a program that builds Index with that model.
func (o Options) ConfigModel() (string, error) {
	settings, err := config.Read(o.Config, config.Variables(o.ConfigPath))
	if err != nil {
		return "", err
	}
	return settings.Model, nil
}

// Handler is the service. It is safe for concurrent use.
type Handler struct{ rest *rest.Handler }

// New returns a Handler, which connects to the config's MCP servers in the background.
func New(ctx context.Context, options Options) (*Handler, error) {
	settings, err := config.Read(options.Config, config.Variables(options.ConfigPath))
	if err != nil {
		return nil, err
	}
	if settings.Reads == config.LocalReads && isOnNetwork(options.Address) {
		return nil, fmt.Errorf("other machines can reach %s, and no token is set; %s", options.Address, access.OpeningAdvice)
	}
	settings.Limits.MemoryBytes = cmp.Or(settings.Limits.MemoryBytes, defaultMemory)
	options.useTokens(settings.Servers)
	host := service.Options{
		Config: settings, Index: options.Index, Model: options.Model, Runtime: hosted.In(options.Runtime), LLM: options.LLM,
		Transport: http.DefaultTransport, Logger: cmp.Or(options.Logger, slog.Default()), Site: http.HandlerFunc(servePlayground), MemoryBytes: memoryBytes,
		IsLocal: isLocal, BuiltIn: builtIn, ModelAdvice: "start it with that model as --model",
		Reader: options.Reader, ReaderAdvice: "start it with --reader",
	}
	digest := sha256.Sum256(options.Config)
	host.ConfigID, host.Stdio = hex.EncodeToString(digest[:8]), options.Stdio
	if options.DataDir != "" {
		host.Store = store.Folder(options.DataDir)
	}
	if options.CacheDir != "" && len(settings.Servers) > 0 {
		cache, err := listcache.Open(options.CacheDir)
		if err == nil {
			host.Cache = cache
		} else {
			host.Logger.Warn("the MCP servers' tools can't be kept for the next start", "error", err.Error())
		}
	}
	s, err := service.New(ctx, host)
	if err != nil {
		return nil, err
	}
	if err := options.startLearning(ctx, s); err != nil {
		s.Close()
		return nil, err
	}
	return &Handler{rest.New(s)}, nil
}

// isOnNetwork is false for loopback, a Unix socket and no address at all.
func isOnNetwork(address net.Addr) bool {
	switch address := address.(type) {
	case *net.TCPAddr:
		return !address.IP.IsLoopback()
	case *net.UDPAddr:
		return !address.IP.IsLoopback()
	}
	return false
}

func isLocal(r *http.Request) bool {
	address, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	return !isOnNetwork(address)
}

func memoryBytes() int64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.Sys - stats.HeapReleased)
}

// ServeHTTP serves /v1 and /mcp, and the playground at every other path.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.rest.ServeHTTP(w, r) }

// ServeStdio serves the default index over MCP's stdio transport, until in or ctx ends. The peer needs no token.
func (h *Handler) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	return mcpserver.New(h.rest.Service).ServeStdio(ctx, in, out)
}

// Close ends the connections to MCP servers, and the commands that it started. Call it after the last request.
func (h *Handler) Close() { h.rest.Close() }
