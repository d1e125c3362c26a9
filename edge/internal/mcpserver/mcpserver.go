// Package mcpserver offers the service's operations as MCP tools, over HTTP and stdio. tools.go defines the tools.
package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/gateway"
	"github.com/toolsift/toolsift/edge/internal/indexcache"
	"github.com/toolsift/toolsift/edge/internal/indexes"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/service"
	"github.com/toolsift/toolsift/edge/internal/stdio"
)

// toolSet says which tools to list for an index and a caller, so that a model sees none that can't work.
type toolSet struct{ tools, documents, calls, llm bool }

// Server answers MCP clients. It is safe for concurrent use.
type Server struct {
	*service.Service
	handler, streamer http.Handler
	owner             *owner // nil over HTTP
	subscriptions     subscriptions
	cancels           sync.Map // of the HTTP requests in progress, by cancelKey
	shutdowns         sync.Map // a context for each http.Server
	servers           sync.Map // one of the SDK's servers for each toolSet

	lastDirectory atomic.Pointer[directory]
}

// New returns a Server over a service's indexes.
func New(s *service.Service) *Server {
	return &Server{Service: s, handler: newHTTPHandler(false), streamer: newHTTPHandler(true)}
}

// ServeStdio serves the default index to the operator, over MCP's stdio transport, until the input ends.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	server, err := s.serverFor(ctx, s.operatorRequest())
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var first sync.Once
	onMessage := func(message []byte) {
		first.Do(func() { s.Gateway.SetOwner(s.owner, message) })
		s.Gateway.Start(message)
	}
	transport := stdio.NewTransport(in, out, int(s.Limits.BodyBytes), onMessage)
	if s.Gateway.Any() {
		s.owner = newOwner(ctx, s.Gateway, server, transport)
		transport = s.owner.transport
	}
	return server.Run(ctx, transport)
}

func (s *Server) operatorRequest() *service.RequestState {
	return &service.RequestState{Caller: s.Guard.Operator(), Index: indexes.Default, Started: time.Now()}
}

func (s *Server) serverFor(ctx context.Context, state *service.RequestState) (*mcp.Server, error) {
	set := toolSet{tools: true, calls: s.IsGateway(state), llm: s.LLM != nil && state.Caller.Need(config.MaySpend, state.Index) == nil}
	ix, err := state.TimeOpen(func() (*indexcache.Lease, error) { return s.Indexes.Open(ctx, state.Index, nil) })
	if err == nil {
		set.documents = ix.Info().Documents > 0
		set.tools = set.calls || !set.documents || ix.Info().Tools > 0
		ix.Release()
	} else if state.Index != indexes.Default || !errors.Is(err, core.ErrNotFound) { // a client may connect before the first upload
		return nil, err
	}
	server, made := s.servers.Load(set)
	if !made {
		server, _ = s.servers.LoadOrStore(set, s.newServer(set))
	}
	return server.(*mcp.Server), nil
}

func (s *Server) newServer(set toolSet) *mcp.Server {
	options := &mcp.ServerOptions{
		Instructions: set.instructions(),
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: set.calls && s.Stdio}, Experimental: s.Gateway.Capabilities()},
		// The list depends on the token, and changes with the index.
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope, c.TTLMs = "private", 60_000 },
	}
	if set.calls {
		s.offerForwarding(options)
	}
	server := mcp.NewServer(service.Implementation, options)
	if set.calls {
		server.AddReceivingMiddleware(s.forward)
		s.addListing(server)
	}
	s.addTaskMethods(server)
	for _, t := range s.toolsOf(set) {
		server.AddTool(t.definition(), s.handlerOf(t))
	}
	return server
}

// handlerOf puts a failure in the result, where the model can read it and correct its call.
func (s *Server) handlerOf(t tool) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (result *mcp.CallToolResult, err error) {
		growStack()
		ctx, state, end := s.begin(ctx, request)
		defer end()
		defer func() {
			if cause := recover(); cause != nil {
				state.Failure = service.PanicError(cause)
			}
			if errors.Is(state.Failure, context.Canceled) && ctx.Err() != nil {
				state.Failure = context.Cause(ctx) // which may be the time limit
			}
			if gateway.IsForClient(state.Failure) {
				result, err = nil, state.Failure
			} else if state.Failure != nil {
				result = &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: problem.Of(state.Failure).Error()}}}
			}
		}()
		var value any
		state.Tool = t.name
		value, state.Failure = t.run(ctx, state, request.Params.Arguments)
		if state.Failure == nil {
			result, state.Failure = resultOf(value, request.ProtocolVersion())
		}
		return result, nil
	}
}

func resultOf(value any, version string) (*mcp.CallToolResult, error) {
	if forwarded, isResult := value.(*mcp.CallToolResult); isResult {
		if version < "2026-07-28" {
			forwarded.StructuredContent = asObject(forwarded.StructuredContent)
		}
		return forwarded, nil
	}
	text, err := service.Encode(value)
	text = bytes.TrimSpace(text)
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}, StructuredContent: json.RawMessage(text)}, err
}

// asObject wraps structured content for an older client, which refuses the whole result unless that is an object.
func asObject(content any) any {
	switch content.(type) {
	case map[string]any:
		return content
	case nil, json.RawMessage: // the SDK keeps a null as raw JSON
		return nil
	}
	return map[string]any{"result": content}
}
