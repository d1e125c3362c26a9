package wasm

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync/atomic"

	"github.com/toolsift/toolsift/core"
)

// Index is a [core.Index] that lives in a Runtime. It is safe for concurrent use. The host keeps
// its file, so any instance can serve it and a trap loses nothing.
type Index struct {
	runtime *Runtime
	data    []byte
	model   *core.Model
	info    core.Info
	closed  atomic.Bool
}

type indexParams struct {
	Index int `json:"index"`
	Reads int `json:"reader,omitempty"` // the handle of a reader
}

// Build is [core.Build] in the module.
func (r *Runtime) Build(ctx context.Context, options core.BuildOptions) (*Index, error) {
	ix := &Index{runtime: r, model: options.Model}
	return ix.closeOnError(r.useToWrite(ctx, func(in *instance) error {
		model, err := in.model(ctx, options.Model)
		if err != nil {
			return err
		}
		p := params{"model": model, "sources": options.Sources, "dropVectors": options.DropVectors}
		return ix.adopt(ctx, in, request{op: "build", params: p, blobs: filesOf(options.Sources), onProgress: options.OnProgress}, nil)
	}))
}

// Open is [core.Open] in the module. The Index keeps data, which must not change.
func (r *Runtime) Open(ctx context.Context, data []byte, model *core.Model) (*Index, error) {
	ix := &Index{runtime: r, data: data, model: model}
	return ix.closeOnError(ix.withInstance(ctx, nil, func(in *instance, p indexParams) error {
		if _, err := in.do(ctx, request{op: "info", params: p}, &ix.info); err != nil || len(ix.info.Warnings) == 0 {
			return err
		}
		// It was embedded again. With the new file, no other instance has to repeat that.
		saved, err := in.do(ctx, request{op: "save", params: p}, nil)
		if err == nil {
			ix.data = saved
		}
		return err
	}))
}

func (ix *Index) closeOnError(err error) (*Index, error) {
	if err != nil {
		ix.Close()
		return nil, err
	}
	return ix, nil
}

// adopt runs a request that makes an index, and stores that index's file and handle in ix. It also
// decodes the response into extra, unless that is nil.
func (ix *Index) adopt(ctx context.Context, in *instance, req request, extra any) error {
	var raw json.RawMessage
	if _, err := in.do(ctx, req, &raw); err != nil {
		return err
	}
	result := struct {
		Handle int
		Info   *core.Info
	}{Info: &ix.info}
	err := json.Unmarshal(raw, &result)
	if err == nil && extra != nil {
		err = json.Unmarshal(raw, extra)
	}
	if err != nil {
		return in.trap(err)
	}
	in.indexes[ix] = result.Handle
	ix.data, err = in.do(ctx, request{op: "save", params: indexParams{Index: result.Handle}}, nil)
	ix.info.Bytes = len(ix.data) // an update only estimates it
	return err
}

func filesOf(sources []core.Source) [][]byte {
	files := make([][]byte, len(sources))
	for i, source := range sources {
		files[i] = source.Data
	}
	return files
}

// withInstance runs work on an instance in which the index is loaded.
func (ix *Index) withInstance(ctx context.Context, llm core.LLM, work func(*instance, indexParams) error) error {
	if ix.closed.Load() {
		return ErrClosed
	}
	done, err := ix.runtime.acquireLLMPermit(ctx, llm)
	if err != nil {
		return err
	}
	defer done()
	return ix.runtime.use(ctx, func(in *instance) error {
		handle, err := in.index(ctx, ix)
		if err != nil {
			return err
		}
		return work(in, indexParams{Index: handle})
	})
}

// call runs one request. The request is built for each instance, since the index's handle differs between them.
func (ix *Index) call(ctx context.Context, build func(indexParams) request, result any) error {
	return ix.callWithReader(ctx, nil, build, result)
}

// callWithReader first loads a reader, unless it is nil. An instance keeps the last one that it was given.
func (ix *Index) callWithReader(ctx context.Context, reader *core.Model, build func(indexParams) request, result any) error {
	return ix.withInstance(ctx, build(indexParams{}).llm, func(in *instance, p indexParams) (err error) {
		if p.Reads, err = in.model(ctx, reader); err != nil {
			return err
		}
		in.reader = cmp.Or(reader, in.reader)
		_, err = in.do(ctx, build(p), result)
		return err
	})
}

// derive runs a request that makes another index from this one.
func (ix *Index) derive(ctx context.Context, build func(indexParams) request, extra any) (*Index, error) {
	if ix.closed.Load() {
		return nil, ErrClosed
	}
	next := &Index{runtime: ix.runtime, model: ix.model}
	return next.closeOnError(ix.runtime.useToWrite(ctx, func(in *instance) error {
		handle, err := in.index(ctx, ix)
		if err != nil {
			return err
		}
		return next.adopt(ctx, in, build(indexParams{Index: handle}), extra)
	}))
}

// Close frees the index's memory in each instance, at that instance's next call.
func (ix *Index) Close() { ix.closed.Store(true) }

// Bytes returns the index as a .sift file. The caller must not change it.
func (ix *Index) Bytes() []byte { return ix.data }

// Info describes the index.
func (ix *Index) Info() core.Info { return ix.info }

// Search is [core.Index.Search] in the module.
func (ix *Index) Search(ctx context.Context, query string, options core.SearchOptions) (core.Result, error) {
	return ix.SearchWithLLM(ctx, nil, query, options)
}

// SearchWithLLM is [core.Index.SearchWithLLM] in the module. It holds its instance while the LLM answers.
func (ix *Index) SearchWithLLM(ctx context.Context, llm core.LLM, query string, options core.SearchOptions) (core.Result, error) {
	var result core.Result
	err := ix.call(ctx, func(p indexParams) request {
		return request{op: "search", llm: llm, params: struct {
			indexParams
			Query string `json:"query"`
			LLM   bool   `json:"llm,omitempty"`
			core.SearchOptions
		}{p, query, llm != nil, options}}
	}, &result)
	return result, err
}

// Update is [core.Index.Update] in the module. Both indexes stay open.
func (ix *Index) Update(ctx context.Context, change core.Change) (*Index, error) {
	return ix.derive(ctx, func(p indexParams) request {
		return request{op: "update", blobs: filesOf(slices.Concat(change.Replace, change.Upsert)), onProgress: change.OnProgress, params: struct {
			indexParams
			core.Change
		}{p, change}}
	}, nil)
}

// Evaluate is [core.Index.Evaluate] in the module.
func (ix *Index) Evaluate(ctx context.Context, examples []core.Example, options core.EvaluateOptions) (core.Evaluation, error) {
	var result core.Evaluation
	err := ix.callWithReader(ctx, options.Reader, func(p indexParams) request {
		return request{op: "evaluate", llm: options.LLM, onProgress: options.OnProgress, params: struct {
			indexParams
			Examples []core.Example `json:"examples"`
			UseLLM   bool           `json:"llm"`
			core.EvaluateOptions
		}{p, examples, options.LLM != nil, options}}
	}, &result)
	return result, err
}

// Get is [core.Index.Get] in the module.
func (ix *Index) Get(ctx context.Context, key core.Key) (core.Record, error) {
	var record core.Record
	err := ix.call(ctx, func(p indexParams) request {
		return request{op: "get", params: params{"index": p.Index, "id": key.ID, "source": key.Source}}
	}, &record)
	return record, err
}

// List is [core.Index.List] in the module.
func (ix *Index) List(ctx context.Context, offset, limit int) ([]core.Record, error) {
	var records []core.Record
	err := ix.call(ctx, func(p indexParams) request {
		return request{op: "list", params: params{"index": p.Index, "offset": offset, "limit": limit}}
	}, &records)
	return records, err
}
