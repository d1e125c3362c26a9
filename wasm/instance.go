package wasm

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/protocol"
)

// Go gives the second message if it takes a failure to grow the memory for the address 0.
var outOfMemory = regexp.MustCompile("out of memory|arena already initialized")

// instance is one running module, used by one caller at a time.
type instance struct {
	module       api.Module
	buffer, call api.Function
	stderr       headWriter
	maxMemory    int64
	trapped      bool
	oversized    bool
	indexes      map[*Index]int // their handles
	models       map[*core.Model]int
	reader       *core.Model
}

// headWriter keeps the start of the module's standard error, which says why it stopped.
type headWriter struct{ head []byte }

func (w *headWriter) Write(p []byte) (int, error) {
	w.head = append(w.head, p[:min(len(p), 500-len(w.head))]...)
	return len(p), nil
}

type params map[string]any

func (r *Runtime) newInstance(ctx context.Context) (*instance, error) {
	in := &instance{maxMemory: r.maxMemory, indexes: map[*Index]int{}, models: map[*core.Model]int{}}
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize").
		WithStderr(&in.stderr).WithSysNanotime().WithRandSource(rand.Reader)
	var err error
	if in.module, err = r.wazero.InstantiateModule(ctx, r.compiled, config); err != nil {
		return nil, in.trap(err)
	}
	in.buffer, in.call = in.module.ExportedFunction("buffer"), in.module.ExportedFunction("call")
	if _, err := in.do(ctx, request{op: "hello", params: params{"protocol": protocol.Version}}, nil); err != nil {
		return nil, errors.Join(err, in.module.Close(ctx))
	}
	return in, nil
}

func (in *instance) trap(cause error) error {
	in.trapped = true
	if outOfMemory.Match(in.stderr.head) {
		return fmt.Errorf("%w: %w", ErrTrap, core.ErrLimit.Errorf("it needs more memory than the cap of %d MiB", in.maxMemory>>20))
	}
	reason, _, _ := strings.Cut(string(in.stderr.head)+cause.Error(), "\n")
	return fmt.Errorf("%w: %s", ErrTrap, reason)
}

// exchange makes one call. Its results are views of the module's memory, valid until the next.
func (in *instance) exchange(ctx context.Context, parts ...[]byte) (response, blob []byte, err error) {
	memory := in.module.Memory()
	for _, part := range parts {
		if int64(len(part)) >= in.maxMemory {
			return nil, nil, core.ErrLimit.Errorf("a file of %d MiB doesn't fit the cap on memory, %d MiB", len(part)>>20, in.maxMemory>>20)
		}
	}
	for _, part := range parts {
		at, err := in.buffer.Call(ctx, uint64(len(part)))
		if err != nil {
			return nil, nil, in.trap(err)
		}
		memory.Write(uint32(at[0]), part)
	}
	at, err := in.call.Call(ctx)
	if err != nil {
		return nil, nil, in.trap(err)
	}
	reply, _ := memory.Read(uint32(at[0]), 16)
	response, _ = memory.Read(binary.LittleEndian.Uint32(reply), binary.LittleEndian.Uint32(reply[4:]))
	blob, _ = memory.Read(binary.LittleEndian.Uint32(reply[8:]), binary.LittleEndian.Uint32(reply[12:]))
	return response, blob, nil
}

type request struct {
	op         string
	params     any
	blobs      [][]byte
	onProgress func(core.Progress)
	onStep     func(core.Step)
	llm        core.LLM
}

// do runs a request, and first gives the module the parser's weights if it asks for them.
func (in *instance) do(ctx context.Context, req request, result any) ([]byte, error) {
	blob, err := in.finish(ctx, req, result)
	if !errors.Is(err, protocol.ErrNoParser) {
		return blob, err
	}
	if _, err := in.finish(ctx, request{op: "loadParser", params: params{}, blobs: [][]byte{protocol.ParserFile()}}, nil); err != nil {
		return nil, err
	}
	return in.finish(ctx, req, result)
}

// finish runs a request to its end, and decodes its result into result. It cancels between steps.
func (in *instance) finish(ctx context.Context, req request, result any) ([]byte, error) {
	for op, params, blobs := req.op, req.params, req.blobs; ; blobs = nil {
		encoded, err := json.Marshal(struct {
			Op     string `json:"op"`
			Params any    `json:"params"`
		}{op, params})
		if err != nil {
			return nil, core.ErrInvalid.Errorf("the request can't be sent: %v", err)
		}
		raw, blob, err := in.exchange(ctx, append([][]byte{encoded}, blobs...)...)
		if err != nil {
			return nil, err
		}
		response := struct {
			Result   any
			Error    *core.Error
			Job      int
			Progress *core.Progress
			Step     *core.Step
			LLM      *core.LLMRequest
		}{Result: result}
		switch err := json.Unmarshal(raw, &response); {
		case err != nil:
			return nil, in.trap(err)
		case response.Error != nil:
			return nil, response.Error
		case response.Job == 0:
			return bytes.Clone(blob), nil
		case response.Progress != nil && req.onProgress != nil:
			req.onProgress(*response.Progress)
		case response.Step != nil && req.onStep != nil:
			req.onStep(*response.Step)
		}
		step := map[string]any{"job": response.Job}
		if response.LLM != nil {
			if reply, err := req.llm(ctx, *response.LLM); err != nil {
				step["error"] = err.Error()
			} else {
				step["reply"] = reply
			}
		}
		if ctx.Err() != nil {
			return nil, errors.Join(ctx.Err(), in.close(ctx, response.Job))
		}
		op, params = "step", step
	}
}

func (in *instance) close(ctx context.Context, handle int) error {
	_, err := in.do(ctx, request{op: "close", params: params{"handle": handle}}, nil)
	return err
}

type opened struct {
	Handle int
	Info   json.RawMessage
}

// model returns the handle of a model in this instance, or 0 for none.
func (in *instance) model(ctx context.Context, model *core.Model) (int, error) {
	if handle, loaded := in.models[model]; loaded || model == nil {
		return handle, nil
	}
	var result opened
	if _, err := in.do(ctx, request{op: "openModel", params: params{}, blobs: [][]byte{model.Bytes()}}, &result); err != nil {
		return 0, err
	}
	in.models[model] = result.Handle
	return result.Handle, nil
}

// index returns the handle of an index in this instance, and loads it first if need be.
func (in *instance) index(ctx context.Context, ix *Index) (int, error) {
	if handle, loaded := in.indexes[ix]; loaded {
		return handle, nil
	}
	model, err := in.model(ctx, ix.model)
	if err != nil {
		return 0, err
	}
	var result opened
	if _, err := in.do(ctx, request{op: "open", params: params{"model": model}, blobs: [][]byte{ix.data}}, &result); err != nil {
		return 0, err
	}
	in.indexes[ix] = result.Handle
	return result.Handle, nil
}

// dropClosed frees the indexes that were closed since the last call, and the models that only they used.
func (in *instance) dropClosed(ctx context.Context) error {
	var err error
	used := map[*core.Model]bool{in.reader: true}
	for ix, handle := range in.indexes {
		if ix.closed.Load() {
			delete(in.indexes, ix)
			err = errors.Join(err, in.close(ctx, handle))
		} else {
			used[ix.model] = true
		}
	}
	for model, handle := range in.models {
		if !used[model] {
			delete(in.models, model)
			err = errors.Join(err, in.close(ctx, handle))
		}
	}
	return err
}
