//go:build js

package main

import (
	"context"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/engine"
)

// Steps are counted and not timed, since a Worker's clock stands still while code runs. A step of a build is
// hundreds of records, and a step of teaching is one example.
const (
	buildStepsPerTurn    = 1
	teachingStepsPerTurn = 16
	// Small work ends within this many steps, and so never pauses.
	firstSteps = 4
)

// yielding is a Runtime whose long work pauses between steps, so that other requests get the isolate's one thread.
type yielding struct{ engine.Runtime }

type yieldingIndex struct{ engine.Index }

func yieldEvery(ctx context.Context, stepsPerTurn int) func(core.Progress) {
	steps := 0
	return func(core.Progress) {
		steps++
		if steps > firstSteps && steps%stepsPerTurn == 0 {
			_, _ = await(ctx, "yield") // the engine itself stops if ctx has ended
		}
	}
}

// YieldWhileTeaching implements indexes.SharedThread.
func (yielding) YieldWhileTeaching(ctx context.Context) func(core.Progress) {
	return yieldEvery(ctx, teachingStepsPerTurn)
}

func asYielding(ix engine.Index, err error) (engine.Index, error) { return yieldingIndex{ix}, err }

func (y yielding) Build(ctx context.Context, options core.BuildOptions) (engine.Index, error) {
	options.OnProgress = yieldEvery(ctx, buildStepsPerTurn)
	return asYielding(y.Runtime.Build(ctx, options))
}

func (y yielding) Open(ctx context.Context, data []byte, model *core.Model) (engine.Index, error) {
	return asYielding(y.Runtime.Open(ctx, data, model))
}

func (y yieldingIndex) Update(ctx context.Context, change core.Change) (engine.Index, error) {
	change.OnProgress = yieldEvery(ctx, buildStepsPerTurn)
	return asYielding(y.Index.Update(ctx, change))
}

func (y yieldingIndex) Align(ctx context.Context, examples []core.Example, options core.AlignOptions) (engine.Index, core.Alignment, error) {
	options.OnProgress = yieldEvery(ctx, teachingStepsPerTurn)
	ix, alignment, err := y.Index.Align(ctx, examples, options)
	return yieldingIndex{ix}, alignment, err
}

func (y yieldingIndex) WithPolicy(ctx context.Context, policy []byte, _ func(core.Progress)) (engine.Index, error) {
	return asYielding(y.Index.WithPolicy(ctx, policy, yieldEvery(ctx, teachingStepsPerTurn)))
}
