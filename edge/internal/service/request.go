package service

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/toolsift/toolsift/edge/internal/access"
	"github.com/toolsift/toolsift/edge/internal/etag"
	"github.com/toolsift/toolsift/edge/internal/indexcache"
	"github.com/toolsift/toolsift/edge/internal/problem"
)

// RequestState is what is known of one request, over HTTP or stdio.
type RequestState struct {
	Caller  access.Caller
	Index   string
	Match   etag.Match
	Started time.Time

	// These are filled in as the request runs, for the log and the response's headers.
	Version     string
	Loading     time.Duration
	Tool, Query string
	Failure     error
}

// TimeOpen calls open, and records how long it took and which version it gave.
func (state *RequestState) TimeOpen(open func() (*indexcache.Lease, error)) (*indexcache.Lease, error) {
	start := time.Now()
	ix, err := open()
	state.Loading += time.Since(start)
	if err == nil {
		state.Version = ix.Version()
	}
	return ix, err
}

// PanicError turns a recovered panic into an error with a stack trace.
func PanicError(cause any) error { return fmt.Errorf("panic: %v\n%s", cause, debug.Stack()) }

// Log writes one record for a request. It logs only the code of a client's error, since the message can quote the client's text.
func (s *Service) Log(state *RequestState, attributes ...slog.Attr) {
	level := slog.LevelInfo
	add := func(key, value string) {
		if value != "" {
			attributes = append(attributes, slog.String(key, value))
		}
	}
	add("index", state.Index)
	add("tool", state.Tool)
	add("token", state.Caller.Name())
	if s.Config.LogQueries {
		add("query", state.Query)
	}
	if state.Failure != nil {
		reported := problem.Of(state.Failure)
		add("code", reported.Code)
		isExpected := reported.Kind == problem.Upstream || reported.Kind == problem.Busy
		if reported.Status >= http.StatusInternalServerError && !isExpected {
			level = slog.LevelError
			add("error", state.Failure.Error())
		}
	}
	s.Logger.LogAttrs(context.Background(), level, "request", append(attributes, slog.Float64("ms", Milliseconds(time.Since(state.Started))))...)
}

// Milliseconds gives a duration as the log and the Server-Timing header show it.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
