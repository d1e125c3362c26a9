package wasm

import (
	"context"

	"github.com/toolsift/toolsift/core"
)

// Align is [core.Index.Align] in the module. It always returns another Index, and both stay open.
func (ix *Index) Align(ctx context.Context, examples []core.Example, options core.AlignOptions) (*Index, core.Alignment, error) {
	var result struct{ Alignment core.Alignment }
	next, err := ix.derive(ctx, func(p indexParams) request {
		return request{op: "align", onProgress: options.OnProgress, params: struct {
			indexParams
			Examples []core.Example `json:"examples"`
			core.AlignOptions
		}{p, examples, options}}
	}, &result)
	return next, result.Alignment, err
}

// Examples is [core.Index.Examples] in the module.
func (ix *Index) Examples(ctx context.Context, options core.ExamplesOptions) ([]core.StoredExample, error) {
	var examples []core.StoredExample
	err := ix.call(ctx, func(p indexParams) request {
		return request{op: "examples", onProgress: options.OnProgress, params: struct {
			indexParams
			core.ExamplesOptions
		}{p, options}}
	}, &examples)
	return examples, err
}

// Pairs is [core.Index.Pairs] in the module.
func (ix *Index) Pairs(ctx context.Context, examples []core.Example, options core.SampleOptions) ([]core.Pair, error) {
	var pairs []core.Pair
	err := ix.call(ctx, sampling("pairs", examples, options), &pairs)
	return pairs, err
}

func sampling(op string, examples []core.Example, options core.SampleOptions) func(indexParams) request {
	return func(p indexParams) request {
		return request{op: op, onProgress: options.OnProgress, llm: options.LLM, params: params{
			"index": p.Index, "examples": examples, "llm": options.LLM != nil, "tries": options.Tries, "seed": options.Seed,
		}}
	}
}

// ExportPolicy is [core.Index.ExportPolicy] in the module.
func (ix *Index) ExportPolicy(ctx context.Context) (policy []byte, err error) {
	err = ix.withInstance(ctx, nil, func(in *instance, p indexParams) error {
		policy, err = in.do(ctx, request{op: "exportPolicy", params: p}, nil)
		return err
	})
	return policy, err
}

// ApplyPolicy is [core.Index.ApplyPolicy] in the module. Both indexes stay open.
func (ix *Index) ApplyPolicy(ctx context.Context, policy []byte, options core.ApplyOptions) (*Index, error) {
	return ix.derive(ctx, func(p indexParams) request {
		return request{op: "applyPolicy", params: p, blobs: [][]byte{policy}, onProgress: options.OnProgress}
	}, nil)
}

// RemovePolicy is [core.Index.RemovePolicy] in the module. Both indexes stay open.
func (ix *Index) RemovePolicy(ctx context.Context) (*Index, error) {
	return ix.derive(ctx, func(p indexParams) request { return request{op: "removePolicy", params: p} }, nil)
}
