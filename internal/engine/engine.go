// Package engine gives Go hosts one interface to an index, whether it runs natively or in the module.
package engine

import (
	"context"

	"github.com/toolsift/toolsift/core"
)

// Runtime makes indexes.
type Runtime interface {
	Build(context.Context, core.BuildOptions) (Index, error)
	Open(ctx context.Context, data []byte, model *core.Model) (Index, error)
}

// Index is a [core.Index] in either runtime. A method that changes it returns a new Index, which must be closed separately.
type Index interface {
	SearchWithLLM(context.Context, core.LLM, string, core.SearchOptions) (core.Result, error)
	Evaluate(context.Context, []core.Example, core.EvaluateOptions) (core.Evaluation, error)
	Pairs(context.Context, []core.Example, core.SampleOptions) ([]core.Pair, error)
	Ask(context.Context, string, core.AskOptions) (core.Answer, error)
	Trajectories(context.Context, []core.Example, core.SampleOptions) ([]core.RawJSON, error)
	WithToolbox(context.Context, core.ToolboxOptions, func(Toolbox) error) error
	Fields(context.Context) ([]core.Field, error)
	Get(context.Context, core.Key) (core.Record, error)
	List(ctx context.Context, offset, limit int) ([]core.Record, error)
	ExportPolicy(context.Context) ([]byte, error)
	Info() core.Info
	Bytes() []byte
	Close()

	Update(context.Context, core.Change) (Index, error)
	Align(context.Context, []core.Example, core.AlignOptions) (Index, core.Alignment, error)
	Train(context.Context, []core.Example, core.TrainOptions) (Index, core.Training, error)
	// WithPolicy applies a policy, or removes it if that is nil.
	WithPolicy(context.Context, []byte, func(core.Progress)) (Index, error)
}

// Toolbox is a [core.Toolbox] in either runtime.
type Toolbox interface {
	Call(ctx context.Context, name string, arguments core.RawJSON) (core.RawJSON, error)
}
