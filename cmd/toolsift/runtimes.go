package main

import (
	"context"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/wasm"
)

// index is an index in either runtime.
type index interface {
	SearchWithLLM(context.Context, core.LLM, string, core.SearchOptions) (core.Result, error)
	Evaluate(context.Context, []core.Example, core.EvalOptions) (core.Evaluation, error)
	Pairs(context.Context, []core.Example, core.PairOptions) ([]core.Pair, error)
	Ask(context.Context, string, core.AskOptions) (core.Answer, error)
	Trajectories(context.Context, []core.Example, core.TrajectoryOptions) ([]core.RawJSON, error)
	Fields(context.Context) ([]core.Field, error)
	Get(context.Context, core.Key) (core.Record, error)
	List(ctx context.Context, offset, limit int) ([]core.Record, error)
	ExportPolicy(context.Context) ([]byte, error)
	Info() core.Info
	Bytes() []byte

	update(context.Context, core.Change) (index, error)
	align(context.Context, []core.Example, core.AlignOptions) (index, core.Alignment, error)
	train(context.Context, []core.Example, core.TrainOptions) (index, core.Training, error)
	// withPolicy applies a policy, or removes it if that is nil.
	withPolicy(context.Context, []byte, func(core.Progress)) (index, error)
}

type native struct{ *core.Index }

func natively(ix *core.Index, err error) (index, error) { return native{ix}, err }

func (n native) SearchWithLLM(ctx context.Context, llm core.LLM, query string, options core.SearchOptions) (core.Result, error) {
	if err := ctx.Err(); err != nil {
		return core.Result{}, err
	}
	return n.Index.SearchWithLLM(ctx, llm, query, options)
}

func (n native) Get(_ context.Context, key core.Key) (core.Record, error) { return n.Index.Get(key) }

func (n native) List(_ context.Context, offset, limit int) ([]core.Record, error) {
	return n.Index.List(offset, limit)
}

func (n native) Fields(context.Context) ([]core.Field, error) { return n.Index.Fields(), nil }

func (n native) ExportPolicy(context.Context) ([]byte, error) { return n.Index.ExportPolicy() }

func (n native) update(ctx context.Context, change core.Change) (index, error) {
	return natively(n.Update(ctx, change))
}

func (n native) align(ctx context.Context, examples []core.Example, options core.AlignOptions) (index, core.Alignment, error) {
	ix, alignment, err := n.Align(ctx, examples, options)
	return native{ix}, alignment, err
}

func (n native) train(ctx context.Context, examples []core.Example, options core.TrainOptions) (index, core.Training, error) {
	ix, training, err := n.Train(ctx, examples, options)
	return native{ix}, training, err
}

func (n native) withPolicy(ctx context.Context, policy []byte, onProgress func(core.Progress)) (index, error) {
	if policy == nil {
		return natively(n.RemovePolicy())
	}
	return natively(n.ApplyPolicy(ctx, policy, onProgress))
}

type hosted struct{ *wasm.Index }

func inModule(ix *wasm.Index, err error) (index, error) { return hosted{ix}, err }

func (h hosted) update(ctx context.Context, change core.Change) (index, error) {
	return inModule(h.Update(ctx, change))
}

func (h hosted) align(ctx context.Context, examples []core.Example, options core.AlignOptions) (index, core.Alignment, error) {
	ix, alignment, err := h.Align(ctx, examples, options)
	return hosted{ix}, alignment, err
}

func (h hosted) train(ctx context.Context, examples []core.Example, options core.TrainOptions) (index, core.Training, error) {
	ix, training, err := h.Train(ctx, examples, options)
	return hosted{ix}, training, err
}

func (h hosted) withPolicy(ctx context.Context, policy []byte, onProgress func(core.Progress)) (index, error) {
	if policy == nil {
		return inModule(h.RemovePolicy(ctx))
	}
	return inModule(h.ApplyPolicy(ctx, policy, onProgress))
}
