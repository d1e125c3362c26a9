// Package protocol is the engine's one JSON interface, the same natively and in WebAssembly.
// docs/protocol.md lists its operations.
package protocol

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/jsonio"
)

// Version is the protocol's version. It changes only if a request stops working.
const Version = 1

// Server keeps the models, indexes and jobs that requests name by handle. It serves one caller at
// a time. Its zero value is ready.
type Server struct {
	handles map[int]any
	last    int
	out     []byte
}

// call is one request.
type call struct {
	*Server
	params []byte
	blobs  [][]byte
}

// withBlob is a result that comes with bytes.
type withBlob struct {
	result any
	blob   []byte
}

// Call answers a request, {"op": ..., "params": {...}}. Files travel beside it as blobs, which the
// Server may keep. The response is valid until the next call, and neither result may be changed.
func (s *Server) Call(request []byte, blobs ...[]byte) (response, blob []byte) {
	result, err := s.dispatch(request, blobs)
	if with, ok := result.(withBlob); ok {
		result, blob = with.result, with.blob
	}
	if cap(s.out) > 1<<20 {
		s.out = nil
	}
	s.out = appendResponse(s.out[:0], result, err)
	return s.out, blob
}

func (s *Server) dispatch(request []byte, blobs [][]byte) (any, error) {
	op, params := "", []byte("{}")
	if rest, ok := bytes.CutPrefix(request, []byte(`{"op":"search","params":`)); ok && bytes.HasSuffix(rest, []byte("}}")) {
		op, params = "search", rest[:len(rest)-1] // spares the commonest request a second parse
	} else {
		envelope := struct {
			Op     *string          `json:"op"`
			Params *json.RawMessage `json:"params"`
		}{&op, (*json.RawMessage)(&params)}
		if err := decode(request, &envelope); err != nil {
			return nil, err
		}
	}
	handle := operation(op)
	if handle == nil {
		return nil, core.ErrInvalid.Errorf("there is no operation %.40q", op)
	}
	return handle(call{s, params, blobs})
}

func decode(data []byte, into any) error {
	err := jsonio.DecodeStrict(data, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return core.ErrInvalid.Errorf("malformed request: %s", jsonio.Expected(jsonio.Key(wrong), wrong))
	}
	if err != nil {
		return core.ErrInvalid.Errorf("malformed request: %v", err)
	}
	return nil
}

// withParams decodes the parameters that an operation takes.
func withParams[P any](run func(call, P) (any, error)) func(call) (any, error) {
	return func(c call) (any, error) {
		var params P
		if search, isSearch := any(&params).(*searchParams); isSearch && search.readPlain(c.params) {
			return run(c, params)
		}
		if err := decode(c.params, &params); err != nil {
			return nil, err
		}
		return run(c, params)
	}
}

func (s *Server) register(value any) int {
	if s.handles == nil {
		s.handles = map[int]any{}
	}
	s.last++
	s.handles[s.last] = value
	return s.last
}

func lookUp[T any](s *Server, kind string, handle int) (T, error) {
	value, ok := s.handles[handle].(T)
	if !ok {
		return value, core.ErrNotFound.Errorf("there is no open %s with the handle %d", kind, handle)
	}
	return value, nil
}

func (c call) needBlobs(n int) error {
	if len(c.blobs) != n {
		return core.ErrInvalid.Errorf("the request needs %d attached files, and has %d", n, len(c.blobs))
	}
	return nil
}
