package service

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/internal/jsonio"
)

// body is a request's body within a limit. What goes wrong in reading it is the client's doing.
type body struct {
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
	return body{http.MaxBytesReader(e.ResponseWriter, e.request.Body, limit), tooLarge}, nil
}

func (b body) Read(into []byte) (int, error) {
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

func (s *Service) readBody(e *exchange) ([]byte, error) {
	reader, err := e.bodyWithin(s.limits.BodyBytes, "")
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(reader)
	return bytes.TrimPrefix(data, []byte("\ufeff")), err
}

// decode refuses fields that it doesn't know, so that a misspelt filter can't pass unnoticed.
func decode(data []byte, into any) error {
	if len(bytes.TrimSpace(data)) == 0 {
		data = []byte("{}")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	wrong, isWrong := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case isWrong && wrong.Field == "":
		return core.ErrInvalid.Errorf("the request must be a JSON object")
	case isWrong:
		return core.ErrInvalid.Errorf("%s", jsonio.Expected(jsonio.Key(wrong), wrong))
	case err != nil:
		return core.ErrInvalid.Errorf("malformed request: %.200s", strings.TrimPrefix(err.Error(), "json: "))
	case len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0:
		return core.ErrInvalid.Errorf("malformed request: text follows its end")
	}
	return nil
}
