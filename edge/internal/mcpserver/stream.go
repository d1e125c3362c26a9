package mcpserver

import (
	"context"
	"crypto/rand"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/edge/internal/service"
)

const sessionHeader = "Mcp-Session-Id"

// Lasts reports whether a message may outlast the time limit, since a server's progress extends it. A Worker's can't.
func (s *Server) Lasts(state *service.RequestState, message []byte) bool {
	switch gjson.GetBytes(message, "method").Str {
	case "tools/call", "prompts/get", "resources/read", "subscriptions/listen":
		return s.IsGateway(state) && s.Detach == nil
	}
	return false
}

// Streams reports whether a message asks for notifications before its answer, and can have them.
func (s *Server) Streams(state *service.RequestState, message []byte) bool {
	params := gjson.GetBytes(message, "params")
	wanted := params.Get("_meta.progressToken").Exists() || params.Get("_meta."+gjson.Escape(mcp.MetaKeyLogLevel)).Exists() //nolint:staticcheck // servers still log
	return s.Lasts(state, message) && (wanted || params.Get("notifications").Exists())
}

// StreamHTTP answers the message that was the body of r with server-sent events.
func (s *Server) StreamHTTP(ctx context.Context, state *service.RequestState, r *http.Request, message []byte, w http.ResponseWriter) error {
	server, err := s.serverFor(ctx, state)
	if err != nil {
		return err
	}
	if gjson.GetBytes(message, "method").Str == "subscriptions/listen" {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(s.shutdownOf(r), cancel)()
		r = r.WithContext(ctx)
	}
	request, done := s.requestFor(server, state, r, message, w.Header())
	defer done()
	s.streamer.ServeHTTP(impatient{w, s.Limits.Time.Duration()}, request)
	return nil
}

// shutdownOf returns a context that ends when the HTTP server starts to shut down, which would otherwise wait for listeners.
func (s *Server) shutdownOf(r *http.Request) context.Context {
	server, _ := r.Context().Value(http.ServerContextKey).(*http.Server)
	if server == nil {
		return context.Background()
	}
	ctx, cancel := context.WithCancel(context.Background())
	known, isKnown := s.shutdowns.LoadOrStore(server, ctx)
	if isKnown {
		cancel()
	} else {
		server.RegisterOnShutdown(cancel)
	}
	return known.(context.Context)
}

// impatient gives each write a deadline, so that a client that stops reading can't hold up a server's messages.
type impatient struct {
	http.ResponseWriter
	limit time.Duration
}

func (w impatient) Write(data []byte) (int, error) {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(w.limit))
	return w.ResponseWriter.Write(data)
}

func (w impatient) Unwrap() http.ResponseWriter { return w.ResponseWriter }

type cancelKey struct {
	identity           any
	session, requestID string
}

// trackCancellation serves older clients, which cancel a request with another. Each client numbers its requests from
// the same start, so it is given a session id that tells it apart. Nothing is stored for the id itself.
func (s *Server) trackCancellation(state *service.RequestState, r *http.Request, message []byte, header http.Header, cancel context.CancelFunc) (done func()) {
	key := cancelKey{state.Caller.Identity(), r.Header.Get(sessionHeader), gjson.GetBytes(message, "id").Raw}
	switch method := gjson.GetBytes(message, "method").Str; {
	case method == "initialize" && s.IsGateway(state) && s.Detach == nil:
		header.Set(sessionHeader, rand.Text())
		header.Add("Access-Control-Expose-Headers", sessionHeader)
	case key.session == "":
	case method == "notifications/cancelled":
		key.requestID = gjson.GetBytes(message, "params.requestId").Raw
		if running, isRunning := s.cancels.Load(key); isRunning {
			running.(context.CancelFunc)()
		}
	default:
		s.cancels.Store(key, cancel)
		return func() { s.cancels.Delete(key) }
	}
	return func() {}
}
