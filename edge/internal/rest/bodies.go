package rest

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/problem"
)

// limitedBody reads a request's body up to a limit, and reports any failure as the client's error.
type limitedBody struct {
	io.Reader
	tooLarge error
}

func (e *exchange) bodyWithin(limit int64, advice string) (io.Reader, error) {
	tooLarge := problem.TooLarge.Errorf("the body is over the limit of %d bytes%s", limit, advice)
	if encoding := e.request.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return nil, core.ErrInvalid.Errorf("the body must not be compressed")
	} else if e.request.ContentLength > limit {
		return nil, tooLarge
	}
	return limitedBody{http.MaxBytesReader(e.ResponseWriter, e.request.Body, limit), tooLarge}, nil
}

func (b limitedBody) Read(into []byte) (int, error) {
	n, err := b.Reader.Read(into)
	_, over := errors.AsType[*http.MaxBytesError](err)
	switch {
	case err == nil || errors.Is(err, io.EOF):
		return n, err
	case over:
		return n, b.tooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return n, problem.SlowClient.Errorf("the body didn't arrive in time")
	}
	return n, core.ErrInvalid.Errorf("the body broke off")
}

// uploadBody gives up on a client that sends nothing for a while, well before the whole upload's time is over.
type uploadBody struct {
	io.Reader
	exchange *exchange
	maxPause time.Duration
}

func (h *Handler) uploadBody(e *exchange, advice string) (io.Reader, error) {
	body, err := e.bodyWithin(h.Limits.UploadBytes, advice)
	return uploadBody{body, e, h.Limits.Time.Duration()}, err
}

func (b uploadBody) Read(into []byte) (int, error) {
	control, deadline := http.NewResponseController(b.exchange), b.exchange.readDeadline
	_ = control.SetReadDeadline(time.Now().Add(min(b.maxPause, time.Until(deadline))))
	n, err := b.Reader.Read(into)
	// Left in place, the short deadline would cancel the work that follows. After a failure it stays, so
	// that the server doesn't wait for the rest of the body before it answers.
	if err == nil || errors.Is(err, io.EOF) {
		_ = control.SetReadDeadline(deadline)
	}
	return n, err
}

func (h *Handler) readBody(e *exchange) ([]byte, error) {
	reader, err := e.bodyWithin(h.Limits.BodyBytes, "")
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(reader)
	return bytes.TrimPrefix(data, []byte("\ufeff")), err
}
