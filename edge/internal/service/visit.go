package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/access"
	"github.com/toolsift/toolsift/edge/internal/library"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/internal/jsonio"
)

// visit is one request, over HTTP or stdio.
type visit struct {
	caller  access.Caller
	index   string
	match   library.Match
	started time.Time

	// For the log and the headers.
	version     string
	loading     time.Duration
	tool, query string
	failure     error
}

// exchange is a visit over HTTP.
type exchange struct {
	visit
	http.ResponseWriter
	request *http.Request
	status  int
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange {
	e, _ := ctx.Value(exchangeKey{}).(*exchange)
	return e
}

// ServeHTTP implements http.Handler.
func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e := &exchange{visit: visit{started: time.Now()}, ResponseWriter: w}
	e.request = r.WithContext(context.WithValue(r.Context(), exchangeKey{}, e))
	defer func() {
		if cause := recover(); cause != nil {
			e.fail(crashed(cause))
		}
		s.log(&e.visit, slog.String("method", r.Method), slog.String("route", e.request.Pattern), slog.Int("status", e.status))
	}()
	w.Header().Set("X-Content-Type-Options", "nosniff")
	switch err := s.guard.CheckBrowser(w, r); {
	case err != nil:
		e.fail(err)
	case r.Method == http.MethodOptions:
		e.WriteHeader(http.StatusNoContent)
	default:
		s.routes.ServeHTTP(e, e.request)
	}
}

func crashed(cause any) error { return fmt.Errorf("panic: %v\n%s", cause, debug.Stack()) }

// log leaves out a client's own errors but for their code, since they can quote its text.
func (s *Service) log(v *visit, attributes ...slog.Attr) {
	level := slog.LevelInfo
	add := func(key, value string) {
		if value != "" {
			attributes = append(attributes, slog.String(key, value))
		}
	}
	add("index", v.index)
	add("tool", v.tool)
	add("token", v.caller.Name())
	if s.Config.LogQueries {
		add("query", v.query)
	}
	if v.failure != nil {
		told := problem.Of(v.failure)
		if add("code", told.Code); told.Status >= http.StatusInternalServerError && told.Kind != problem.Upstream {
			level = slog.LevelError
			add("error", v.failure.Error())
		}
	}
	s.Logger.LogAttrs(context.Background(), level, "request", append(attributes, slog.Float64("ms", milliseconds(time.Since(v.started))))...)
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func (e *exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }

func (e *exchange) WriteHeader(status int) {
	if e.status != 0 {
		return
	}
	e.status = status
	e.Header().Set("Server-Timing", fmt.Sprintf("load;dur=%g, total;dur=%g", milliseconds(e.loading), milliseconds(time.Since(e.started))))
	if e.version != "" && status < http.StatusBadRequest {
		e.Header().Set("ETag", `"`+e.version+`"`)
	}
	e.ResponseWriter.WriteHeader(status)
}

func (e *exchange) Write(data []byte) (int, error) {
	e.WriteHeader(http.StatusOK)
	return e.ResponseWriter.Write(data)
}

func (e *exchange) reply(status int, value any) error {
	body, err := encode(value)
	if err != nil {
		return err
	}
	e.Header().Set("Content-Type", "application/json")
	e.Header().Set("Content-Length", strconv.Itoa(len(body)))
	e.WriteHeader(status)
	_, _ = e.Write(body) // a client that has left needs no answer
	return nil
}

func (e *exchange) fail(err error) {
	if errors.Is(e.request.Context().Err(), context.Canceled) && problem.Of(err).Status >= http.StatusInternalServerError {
		err = context.Canceled
	}
	if e.failure = err; e.status != 0 {
		return
	}
	told := problem.Of(err)
	if told.Kind == problem.Unauthorized {
		e.Header().Set("WWW-Authenticate", `Bearer realm="toolsift"`)
	}
	_ = e.reply(told.Status, map[string]any{"error": told})
}

// encode leaves <, > and & as they are, so that a tool comes back as it went in.
func encode(value any) ([]byte, error) {
	if result, isResult := value.(core.Result); isResult {
		return append(result.AppendJSON(make([]byte, 0, 4*result.Tokens+256*len(result.Hits))), '\n'), nil
	}
	return jsonio.Line(value)
}
