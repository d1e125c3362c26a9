// Package gateway keeps the tools of upstream MCP servers indexed, and forwards calls to them.
package gateway

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/edge/internal/config"
)

const (
	// After the start, a search waits this long for slow servers, if another has answered.
	grace        = 4 * time.Second
	startTimeout = 2 * time.Minute // for a command, which may first install itself
)

// listTimeout is under the 30 seconds that a Worker may go on for after its response. Tests shorten it.
var listTimeout = 25 * time.Second

// Options configures a Gateway.
type Options struct {
	Servers map[string]config.Server
	// LeftOut names the servers that the config keeps off, so that search results can report them.
	LeftOut []string
	// ConfigID is the same for gateways that were started with the same config.
	ConfigID string
	// Stdio makes the Gateway wait for Start, which is given its client's first message.
	Stdio     bool
	Self      *mcp.Implementation
	Transport http.RoundTripper
	Logger    *slog.Logger
	// Refresh is how often a server's tools are listed again, besides when it reports a change.
	Refresh time.Duration
	// Install indexes a server's tools/list result.
	Install func(ctx context.Context, server string, catalog []byte) error
	// Cache, if set, has the last known results, which InstallAll indexes at the start.
	Cache      Cache
	InstallAll func(ctx context.Context, catalogs map[string][]byte) error
	// Detach is set on a Worker, where nothing outlives a request. It returns a context for work that continues after
	// the response, until done is called. Connections then last for one call, and requests start the listing.
	Detach func(context.Context) (_ context.Context, done func())
}

// Gateway is safe for concurrent use.
type Gateway struct {
	Options
	ownership
	upstreams map[string]*upstream
	lifetime  context.Context
	end       context.CancelFunc
	working   sync.WaitGroup
	started   func() time.Time

	purposes sync.Map // by server

	instanceID string
	startOnce  sync.Once
	chain      []string // set by Start

	mutex        sync.Mutex
	listingEnded chan struct{} // closed whenever a listing ends
}

// New returns a Gateway, which starts to connect at once if it can.
func New(options Options) *Gateway {
	g := &Gateway{Options: options, upstreams: map[string]*upstream{}, started: sync.OnceValue(time.Now), listingEnded: make(chan struct{})}
	g.lifetime, g.end = context.WithCancel(context.Background())
	g.instanceID = rand.Text()
	for _, name := range options.LeftOut {
		g.upstreams[name] = &upstream{Gateway: g, name: name, state: off}
	}
	for name, server := range options.Servers {
		if server.Command != "" && !g.resident() {
			g.Logger.Warn("an MCP server is left out, since a Worker can't run a command", "server", name)
			continue
		}
		g.upstreams[name] = &upstream{Gateway: g, name: name, server: server, secrets: secretsOf(server), dialling: make(chan struct{}, 1)}
	}
	if !g.Stdio {
		g.Start(nil)
	}
	return g
}

// Start connects to the servers, unless this gateway is part of a loop. Only its first call counts.
func (g *Gateway) Start(handshake []byte) {
	if !g.resident() || !g.Any() {
		return
	}
	g.startOnce.Do(func() {
		if !g.joinChain(handshake) {
			g.working.Go(g.watch)
			return
		}
		g.Logger.Warn("no MCP server is started, since a gateway with the same config started this one, or too many are nested")
		g.mutex.Lock()
		defer g.mutex.Unlock()
		for _, u := range g.upstreams {
			u.state = off
		}
	})
}

func (g *Gateway) resident() bool { return g.Detach == nil }

func (g *Gateway) watch() {
	g.restore()
	for {
		g.listDue(g.lifetime)
		select {
		case <-time.After(200 * time.Millisecond):
		case <-g.lifetime.Done():
			return
		}
	}
}

// listDue starts a goroutine for each server whose tools are due to be listed.
func (g *Gateway) listDue(ctx context.Context) {
	g.started()
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for _, u := range g.upstreams {
		if u.listing || u.state == off || u.state == itself || time.Now().Before(u.due) {
			continue
		}
		u.listing, u.due = true, time.Now().Add(g.Refresh)
		ctx, done := ctx, func() {}
		if !g.resident() {
			ctx, done = g.Detach(ctx)
		}
		g.working.Go(func() {
			defer done()
			began := time.Now()
			u.finishListing(began, u.list(ctx))
		})
	}
}

// Ready waits a while for the servers whose tools aren't known yet.
func (g *Gateway) Ready(ctx context.Context) {
	if !g.resident() {
		g.listDue(ctx)
	}
	for {
		g.mutex.Lock()
		waiting, wait, listingEnded := false, listTimeout, g.listingEnded
		for _, u := range g.upstreams {
			waiting = waiting || u.state == starting && !u.restored
			if u.state == up || u.restored {
				wait = grace
			}
		}
		g.mutex.Unlock()
		if !waiting {
			return
		}
		select {
		case <-listingEnded:
		case <-time.After(time.Until(g.started().Add(wait))):
			return
		case <-ctx.Done():
			return
		}
	}
}

// announce wakes those who wait for a listing. The caller holds the mutex.
func (g *Gateway) announce() {
	close(g.listingEnded)
	g.listingEnded = make(chan struct{})
}

// Has reports whether a source is an upstream server.
func (g *Gateway) Has(source string) bool {
	_, isConfigured := g.Servers[source]
	return isConfigured && g.upstreams[source] != nil
}

// Any reports whether there are upstream servers.
func (g *Gateway) Any() bool { return len(g.upstreams) > 0 }

// States says of each server whether it is starting, up, down or off.
func (g *Gateway) States() map[string]string {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	states := map[string]string{}
	for name, u := range g.upstreams {
		if u.state != itself {
			states[name] = [...]string{starting: "starting", up: "up", down: "down", off: "off"}[u.state]
		}
	}
	return states
}

// Unavailable names the servers that aren't up, in order.
func (g *Gateway) Unavailable() []string {
	states := g.States()
	maps.DeleteFunc(states, func(_, state string) bool { return state == "up" })
	return slices.Sorted(maps.Keys(states))
}

// Call forwards a call to a server that the Gateway has.
func (g *Gateway) Call(ctx context.Context, server, tool string, arguments json.RawMessage) (*mcp.CallToolResult, error) {
	return g.upstreamFor(ctx, server).call(ctx, tool, arguments)
}

// Close ends the connections, and the commands that it started.
func (g *Gateway) Close() {
	g.end()
	g.working.Wait()
}
