package service

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/library"
	"github.com/toolsift/toolsift/edge/internal/problem"
)

// offer says which tools an index gets, so that a model reads none that can't work.
type offer struct{ tools, documents, calls, llm bool }

type serverKey struct{}

func (s *Service) newMCPHandler() http.Handler {
	server := func(r *http.Request) *mcp.Server { return r.Context().Value(serverKey{}).(*mcp.Server) }
	return mcp.NewStreamableHTTPHandler(server, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, PropagateRequestCancellation: true,
		DisableLocalhostProtection: true, MaxRequestBodyBytes: -1, // the service has seen to both
	})
}

func (s *Service) postMCP(ctx context.Context, e *exchange) error {
	message, err := s.readBody(e)
	if err != nil {
		return err
	} else if bytes.HasPrefix(bytes.TrimSpace(message), []byte("[")) {
		return core.ErrInvalid.Errorf("send one message at a time; MCP has no batches")
	}
	server, err := s.serverFor(ctx, &e.visit)
	if err != nil {
		return err
	}
	// A tool that runs out of time must still get to say so.
	ctx, cancel := context.WithTimeout(e.request.Context(), s.limits.Time.Duration()*17/16)
	defer cancel()
	request := e.request.WithContext(context.WithValue(ctx, serverKey{}, server))
	request.Body = io.NopCloser(bytes.NewReader(message))
	// The SDK answers from other goroutines, so it gets a writer that shares nothing with the visit.
	recorded := &recorder{header: e.Header(), status: http.StatusOK}
	s.mcp.ServeHTTP(recorded, request)
	if recorded.body.Len() == 0 && recorded.status == http.StatusOK {
		return errors.Join(ctx.Err(), errors.New("the MCP server gave no answer"))
	}
	if recorded.status >= http.StatusBadRequest && !json.Valid(recorded.body.Bytes()) {
		return problem.Kind{Status: recorded.status, Code: string(core.ErrInvalid)}.Errorf("%s", bytes.TrimSpace(recorded.body.Bytes()))
	}
	e.version = ""
	e.WriteHeader(recorded.status)
	_, _ = e.Write(recorded.body.Bytes())
	return nil
}

type recorder struct {
	header http.Header
	status int
	body   bytes.Buffer
}

func (r *recorder) Header() http.Header            { return r.header }
func (r *recorder) WriteHeader(status int)         { r.status = status }
func (r *recorder) Write(data []byte) (int, error) { return r.body.Write(data) }

// ServeStream serves the default index to the operator, over MCP's stdio transport, until the input ends.
func (s *Service) ServeStream(ctx context.Context, in io.Reader, out io.Writer) error {
	server, err := s.serverFor(ctx, s.operatorsVisit())
	if err != nil {
		return err
	}
	lines := &lines{in: bufio.NewReader(in), out: out, limit: int(s.limits.BodyBytes), onMessage: s.gateway.Start}
	return server.Run(ctx, &patient{Transport: &mcp.IOTransport{Reader: lines, Writer: lines}})
}

func (s *Service) operatorsVisit() *visit {
	return &visit{caller: s.guard.Operator(), index: library.Default, started: time.Now()}
}

func (s *Service) serverFor(ctx context.Context, v *visit) (*mcp.Server, error) {
	o := offer{tools: true, calls: s.isGateway(v), llm: s.LLM != nil && v.caller.Need(config.MaySpend, v.index) == nil}
	ix, err := v.timed(func() (*library.Lease, error) { return s.library.Open(ctx, v.index, nil) })
	if err == nil {
		o.documents = ix.Info().Documents > 0
		o.tools = o.calls || !o.documents || ix.Info().Tools > 0
		ix.Release()
	} else if v.index != library.Default || !errors.Is(err, core.ErrNotFound) { // a client may connect before the first upload
		return nil, err
	}
	server, made := s.servers.Load(o)
	if !made {
		server, _ = s.servers.LoadOrStore(o, s.newServer(o))
	}
	return server.(*mcp.Server), nil
}

func (s *Service) newServer(o offer) *mcp.Server {
	server := mcp.NewServer(self, &mcp.ServerOptions{
		Instructions: o.instructions(),
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Experimental: s.gateway.Capabilities()},
		// The list depends on the token, and changes with the index.
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope, c.TTLMs = "private", 60_000 },
	})
	for _, t := range s.toolsOf(o) {
		server.AddTool(t.definition(), s.handlerOf(t))
	}
	return server
}

// handlerOf puts a failure in the result, where the model can read it and mend its call.
func (s *Service) handlerOf(t tool) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (result *mcp.CallToolResult, _ error) {
		v := s.operatorsVisit()
		ctx, cancel := context.WithTimeout(ctx, s.limits.Time.Duration())
		defer cancel()
		if e := exchangeOf(ctx); e != nil {
			v = &e.visit
			defer context.AfterFunc(e.request.Context(), cancel)()
		} else {
			defer s.log(v, slog.String("route", "stdio"))
		}
		defer func() {
			if cause := recover(); cause != nil {
				v.failure = crashed(cause)
			}
			if v.failure != nil {
				result = &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: problem.Of(v.failure).Error()}}}
			}
		}()
		var value any
		v.tool = t.name
		if value, v.failure = t.run(ctx, v, request.Params.Arguments); v.failure == nil {
			result, v.failure = resultOf(value, request.ProtocolVersion())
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
	text, err := encode(value)
	text = bytes.TrimSpace(text)
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}, StructuredContent: json.RawMessage(text)}, err
}

// asObject fits structured content to an older client, which refuses the whole result if it is no object.
func asObject(content any) any {
	switch content.(type) {
	case map[string]any:
		return content
	case nil, json.RawMessage: // the SDK keeps a null as raw JSON
		return nil
	}
	return map[string]any{"result": content}
}
