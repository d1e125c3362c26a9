package rest

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"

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

func (h *Handler) readBody(e *exchange) ([]byte, error) {
	reader, err := e.bodyWithin(h.Limits.BodyBytes, "")
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(reader)
	return bytes.TrimPrefix(data, []byte("\ufeff")), err
}
