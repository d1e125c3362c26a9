package engine

import (
	"context"

	"github.com/toolsift/toolsift/core"
)

// Native is the Runtime that calls package core.
var Native Runtime = nativeRuntime{}

type nativeRuntime struct{}

func (nativeRuntime) Build(ctx context.Context, options core.BuildOptions) (Index, error) {
	return natively(core.Build(ctx, options))
}

func (nativeRuntime) Open(_ context.Context, data []byte, model *core.Model) (Index, error) {
	return natively(core.Open(data, model))
}

// Core returns the core.Index behind an Index of the Native runtime, or else nil.
func Core(ix Index) *core.Index {
	own, _ := ix.(native)
	return own.Index
}

type native struct{ *core.Index }

func natively(ix *core.Index, err error) (Index, error) { return native{ix}, err }

func (n native) SearchWithLLM(ctx context.Context, llm core.LLM, query string, options core.SearchOptions) (core.Result, error) {
	if err := ctx.Err(); err != nil {
		return core.Result{}, err
	}
	return n.Index.SearchWithLLM(ctx, llm, query, options)
}

func (n native) WithToolbox(_ context.Context, options core.ToolboxOptions, work func(Toolbox) error) error {
	box, err := n.Toolbox(options)
	if err != nil {
		return err
	}
	return work(box)
}

func (n native) Get(_ context.Context, key core.Key) (core.Record, error) { return n.Index.Get(key) }

func (n native) List(_ context.Context, offset, limit int) ([]core.Record, error) {
	return n.Index.List(offset, limit)
}

func (n native) Fields(context.Context) ([]core.Field, error) { return n.Index.Fields(), nil }

func (n native) ExportPolicy(context.Context) ([]byte, error) { return n.Index.ExportPolicy() }

func (n native) Close() {}

// Update compacts, since the command and the service go on to use the file.
func (n native) Update(ctx context.Context, change core.Change) (Index, error) {
	ix, err := n.Index.Update(ctx, change)
	if err != nil {
		return nil, err
	}
	return natively(ix.Compact())
}

func (n native) Align(ctx context.Context, examples []core.Example, options core.AlignOptions) (Index, core.Alignment, error) {
	ix, alignment, err := n.Index.Align(ctx, examples, options)
	return native{ix}, alignment, err
}

func (n native) Train(ctx context.Context, examples []core.Example, options core.TrainOptions) (Index, core.Training, error) {
	ix, training, err := n.Index.Train(ctx, examples, options)
	return native{ix}, training, err
}

func (n native) WithPolicy(ctx context.Context, policy []byte, onProgress func(core.Progress)) (Index, error) {
	if policy == nil {
		return natively(n.RemovePolicy())
	}
	return natively(n.ApplyPolicy(ctx, policy, core.ApplyOptions{OnProgress: onProgress}))
}
