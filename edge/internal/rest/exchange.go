package rest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/service"
)

// exchange is one HTTP request and its response.
type exchange struct {
	service.RequestState
	http.ResponseWriter
	request *http.Request
	status  int
	// readDeadline is when the whole body must have arrived.
	readDeadline time.Time
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange {
	e, _ := ctx.Value(exchangeKey{}).(*exchange)
	return e
}

func (e *exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }

func (e *exchange) WriteHeader(status int) {
	if e.status != 0 {
		return
	}
	e.status = status
	e.Header().Set("Server-Timing", fmt.Sprintf("load;dur=%g, total;dur=%g", service.Milliseconds(e.Loading), service.Milliseconds(time.Since(e.Started))))
	if e.Version != "" && status < http.StatusBadRequest {
		e.Header().Set("ETag", `"`+e.Version+`"`)
	}
	e.ResponseWriter.WriteHeader(status)
}

func (e *exchange) Write(data []byte) (int, error) {
	e.WriteHeader(http.StatusOK)
	return e.ResponseWriter.Write(data)
}

func (e *exchange) reply(status int, value any) error {
	body, err := service.Encode(value)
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
	e.Failure = err
	if e.status != 0 {
		return
	}
	reported := problem.Of(err)
	switch reported.Kind {
	case problem.Unauthorized:
		e.Header().Set("WWW-Authenticate", `Bearer realm="toolsift"`)
	case problem.Busy:
		e.Header().Set("Retry-After", "1")
	}
	_ = e.reply(reported.Status, map[string]any{"error": reported})
}

func (e *exchange) answer(result any, err error) error {
	if err != nil {
		return err
	}
	return e.reply(http.StatusOK, result)
}
