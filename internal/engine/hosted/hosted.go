// Package hosted makes an engine.Runtime of the wazero pool. It is a separate package so that the Worker links no wazero.
package hosted

import (
	"context"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/engine"
	"github.com/toolsift/toolsift/wasm"
)

// In returns the runtime of a pool, or the native one for nil.
func In(pool *wasm.Runtime) engine.Runtime {
	if pool == nil {
		return engine.Native
	}
	return runtime{pool}
}

type runtime struct{ pool *wasm.Runtime }

func (r runtime) Build(ctx context.Context, options core.BuildOptions) (engine.Index, error) {
	return inModule(r.pool.Build(ctx, options))
}

func (r runtime) Open(ctx context.Context, data []byte, model *core.Model) (engine.Index, error) {
	return inModule(r.pool.Open(ctx, data, model))
}

type index struct{ *wasm.Index }

func inModule(ix *wasm.Index, err error) (engine.Index, error) { return index{ix}, err }

func (h index) WithToolbox(ctx context.Context, options core.ToolboxOptions, work func(engine.Toolbox) error) error {
	return h.Index.WithToolbox(ctx, options, func(box *wasm.Toolbox) error { return work(box) })
}

func (h index) Update(ctx context.Context, change core.Change) (engine.Index, error) {
	return inModule(h.Index.Update(ctx, change))
}

func (h index) Align(ctx context.Context, examples []core.Example, options core.AlignOptions) (engine.Index, core.Alignment, error) {
	ix, alignment, err := h.Index.Align(ctx, examples, options)
	return index{ix}, alignment, err
}

func (h index) Train(ctx context.Context, examples []core.Example, options core.TrainOptions) (engine.Index, core.Training, error) {
	ix, training, err := h.Index.Train(ctx, examples, options)
	return index{ix}, training, err
}

func (h index) WithPolicy(ctx context.Context, policy []byte, onProgress func(core.Progress)) (engine.Index, error) {
	if policy == nil {
		return inModule(h.RemovePolicy(ctx))
	}
	return inModule(h.ApplyPolicy(ctx, policy, core.ApplyOptions{OnProgress: onProgress}))
}
