package protocol

import (
	"context"

	"github.com/toolsift/toolsift/core"
)

type (
	alignParams struct {
		indexParams
		Examples []core.Example `json:"examples"`
		core.AlignOptions
	}
	examplesParams struct {
		indexParams
		core.ExamplesOptions
	}
	pairsParams struct {
		indexParams
		Examples []core.Example `json:"examples"`
		UseLLM   bool           `json:"llm"`
		core.SampleOptions
	}
	aligned struct {
		opened
		Alignment core.Alignment `json:"alignment"`
	}
)

func align(c call, ix *core.Index, p alignParams) (any, error) {
	return c.start(func(ctx context.Context, j *job) (any, error) {
		p.OnProgress = j.report
		next, alignment, err := ix.Align(ctx, p.Examples, p.AlignOptions)
		if err != nil {
			return nil, err
		}
		return aligned{opened{c.register(next), next.Info()}, alignment}, nil
	})
}

func listExamples(c call, ix *core.Index, p examplesParams) (any, error) {
	return c.start(func(ctx context.Context, j *job) (any, error) {
		p.OnProgress = j.report
		return ix.Examples(ctx, p.ExamplesOptions)
	})
}

func pairs(c call, ix *core.Index, p pairsParams) (any, error) {
	return c.start(func(ctx context.Context, j *job) (any, error) {
		p.OnProgress, p.LLM = j.report, j.llm(p.UseLLM)
		return ix.Pairs(ctx, p.Examples, p.SampleOptions)
	})
}

func exportPolicy(_ call, ix *core.Index, _ indexParams) (any, error) {
	policy, err := ix.ExportPolicy()
	return withBlob{done{}, policy}, err
}

func applyPolicy(c call, ix *core.Index, _ indexParams) (any, error) {
	if err := c.needBlobs(1); err != nil {
		return nil, err
	}
	return c.start(func(ctx context.Context, j *job) (any, error) {
		return c.openedIndex(ix.ApplyPolicy(ctx, c.blobs[0], core.ApplyOptions{OnProgress: j.report}))
	})
}
