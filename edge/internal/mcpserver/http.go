package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/service"
)

// httpCall carries an HTTP request's state through the SDK to a tool's handler.
type httpCall struct {
	server *mcp.Server
	state  *service.RequestState
	client context.Context // ends when the client leaves or cancels
}

type httpCallKey struct{}

// httpCallOf returns nil over stdio.
func httpCallOf(ctx context.Context) *httpCall {
	call, _ := ctx.Value(httpCallKey{}).(*httpCall)
	return call
}

func newHTTPHandler(streams bool) http.Handler {
	server := func(r *http.Request) *mcp.Server { return httpCallOf(r.Context()).server }
	return mcp.NewStreamableHTTPHandler(server, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: !streams, PropagateRequestCancellation: true,
		DisableLocalhostProtection: true, MaxRequestBodyBytes: -1, // package rest has checked both already
	})
}

// AnswerHTTP answers the message that was the body of r. It sets the response's header, and returns its status and body.
func (s *Server) AnswerHTTP(ctx context.Context, state *service.RequestState, r *http.Request, message []byte, header http.Header) (int, []byte, error) {
	if bytes.HasPrefix(bytes.TrimSpace(message), []byte("[")) {
		return 0, nil, core.ErrInvalid.Errorf("send one message at a time; MCP has no batches")
	}
	server, err := s.serverFor(ctx, state)
	if err != nil {
		return 0, nil, err
	}
	request, done := s.requestFor(server, state, r, message, header)
	defer done()
	// The SDK answers from other goroutines, so it writes to a buffer and not to the real response.
	recorded := &recorder{header: header, status: http.StatusOK}
	s.handler.ServeHTTP(recorded, request)
	status, body := recorded.status, recorded.body.Bytes()
	if len(body) == 0 && status == http.StatusOK {
		return 0, nil, errors.Join(request.Context().Err(), errors.New("the MCP server gave no answer"))
	}
	if status >= http.StatusBadRequest && !json.Valid(body) {
		return 0, nil, problem.Kind{Status: status, Code: string(core.ErrInvalid)}.Errorf("%s", bytes.TrimSpace(body))
	}
	return status, body, nil
}

// requestFor returns the request that the SDK is given.
func (s *Server) requestFor(server *mcp.Server, state *service.RequestState, r *http.Request, message []byte, header http.Header) (_ *http.Request, done func()) {
	client, cancel := context.WithCancel(r.Context())
	untrack := s.trackCancellation(state, r, message, header, cancel)
	ctx, stop := r.Context(), func() {}
	if !s.Lasts(state, message) {
		// This deadline is a little later than a tool's own, so that a tool can report that it ran out of time.
		ctx, stop = context.WithTimeout(ctx, s.Limits.Time.Duration()*17/16)
	}
	request := r.Clone(context.WithValue(ctx, httpCallKey{}, &httpCall{server, state, client}))
	request.Header.Del(sessionHeader)
	request.Body = io.NopCloser(bytes.NewReader(message))
	return request, func() { untrack(); stop(); cancel() }
}

type recorder struct {
	header http.Header
	status int
	body   bytes.Buffer
}

func (r *recorder) Header() http.Header { return r.header }

func (r *recorder) WriteHeader(status int) { r.status = status }

func (r *recorder) Write(data []byte) (int, error) { return r.body.Write(data) }
