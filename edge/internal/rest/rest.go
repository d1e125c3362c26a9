// Package rest is the service's http.Handler, natively and on Workers. routes.go lists every route, and
// openapi.json documents them. Messages to /mcp are passed on to package mcpserver.
package rest

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/toolsift/toolsift/edge/internal/mcpserver"
	"github.com/toolsift/toolsift/edge/internal/service"
)

// Handler is safe for concurrent use.
type Handler struct {
	*service.Service
	mcp    *mcpserver.Server
	routes *http.ServeMux
}

// New returns the Handler of a service.
func New(s *service.Service) *Handler {
	h := &Handler{Service: s, mcp: mcpserver.New(s)}
	h.routes = h.newRoutes()
	return h
}

// ServeHTTP implements http.Handler.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e := &exchange{RequestState: service.RequestState{Started: time.Now()}, ResponseWriter: w}
	e.request = r.WithContext(context.WithValue(r.Context(), exchangeKey{}, e))
	defer func() {
		if cause := recover(); cause != nil {
			e.fail(service.PanicError(cause))
		}
		h.Log(&e.RequestState, slog.String("method", r.Method), slog.String("route", e.request.Pattern), slog.Int("status", e.status))
	}()
	w.Header().Set("X-Content-Type-Options", "nosniff")
	switch err := h.Guard.CheckBrowser(w, r); {
	case err != nil:
		e.fail(err)
	case r.Method == http.MethodOptions:
		e.WriteHeader(http.StatusNoContent)
	default:
		h.routes.ServeHTTP(e, e.request)
	}
}

func (h *Handler) postMCP(ctx context.Context, e *exchange) error {
	message, err := h.readBody(e)
	if err != nil {
		return err
	}
	control := http.NewResponseController(e)
	if h.mcp.Lasts(&e.RequestState, message) {
		_ = control.SetReadDeadline(time.Time{})
		_ = control.SetWriteDeadline(time.Time{})
	}
	if h.mcp.Streams(&e.RequestState, message) {
		return h.mcp.StreamHTTP(ctx, &e.RequestState, e.request, message, e)
	}
	status, body, err := h.mcp.AnswerHTTP(ctx, &e.RequestState, e.request, message, e.Header())
	_ = control.SetWriteDeadline(time.Now().Add(h.Limits.Time.Duration()))
	if err != nil {
		return err
	}
	e.Version = "" // an MCP response has no ETag
	e.WriteHeader(status)
	_, _ = e.Write(body)
	return nil
}
