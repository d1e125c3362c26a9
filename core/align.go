package core

import (
	"cmp"
	"context"

	"github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/search/align"
	"github.com/toolsift/toolsift/core/internal/teaching"
)

// AlignOptions shapes training.
type AlignOptions struct {
	// Seed decides which rewrites are sampled. The same seed gives the same bytes on every host.
	Seed uint64 `json:"seed,omitempty"`
	// Fresh forgets the examples that the index has learned from before.
	Fresh bool `json:"fresh,omitempty"`
	// Remove lists requests whose examples the index forgets before it learns the new ones, of which there may then be none.
	Remove []string `json:"remove,omitempty"`
	// Retrain trains the weights on all the examples even if few are new, or none are given.
	Retrain bool `json:"retrain,omitempty"`
	// Force installs the policy's weights even if they are clearly worse than none.
	Force bool `json:"force,omitempty"`
	// OnProgress, if set, is called between bounded steps of the work.
	OnProgress func(Progress) `json:"-"`
}

// Alignment tells how training went.
type Alignment struct {
	Examples int `json:"examples"` // old and new together
	// Skipped is how many of the given examples can't be learned from: no record serves them, or they have a Context.
	Skipped int `json:"skipped,omitempty"`
	Pairs   int `json:"pairs"` // of a chosen and a rejected rewrite
	// SinceTraining is how many examples were added or corrected since the weights were trained. If it isn't 0,
	// this call kept the weights and measured nothing, and Installed is what their training found.
	SinceTraining int `json:"sinceTraining,omitempty"`
	// HeldOut is how many examples Before and After are measured on, each by a policy that wasn't
	// trained on it. With under 5 examples it is 0, and they are empty.
	HeldOut int       `json:"heldOut"`
	Before  []Metrics `json:"before,omitempty"` // with no policy
	After   []Metrics `json:"after,omitempty"`
	// Installed is false if the policy's weights were clearly worse than none, and were left out. The
	// examples are kept all the same, and each one's own request finds its tools.
	Installed bool `json:"installed"`
}

// PolicyInfo describes what an index has learned.
type PolicyInfo struct {
	Examples int `json:"examples"`
	Usable   int `json:"usable"` // how many of them need a record that the index has
	Weights  int `json:"weights"`
}

// Align returns the index with a policy that rewrites queries, trained on examples, and leaves ix
// as it is. Feedback is more examples: they join those that the index already has, and one with the
// same query as an older one replaces it. An example's own query always finds its tools first, whatever
// its case, punctuation and spacing. The index stores the examples' text. Once its last example is
// removed, it has no policy.
//
// A few examples that join many count at once, but the policy's weights are trained again only once a tenth of
// the examples are new. See [Alignment.SinceTraining].
func (ix *Index) Align(ctx context.Context, examples []Example, options AlignOptions) (*Index, Alignment, error) {
	given, err := ix.examplesToAdd(examples, options)
	if err != nil {
		return nil, Alignment{}, err
	}
	taught, report, err := ix.teach(target(ctx, ix.index, ix.model, options.OnProgress), given, options)
	if err != nil {
		return nil, Alignment{}, err
	}
	result := Alignment{
		Skipped: len(examples) - len(given), Pairs: report.Pairs, SinceTraining: report.SinceTraining,
		HeldOut: report.HeldOut, Installed: options.Force || !report.ClearlyWorse,
	}
	if depths := []int{5, align.Depth}; report.HeldOut > 0 {
		result.Before, result.After = meansOf(depths, report.Before[:], report.HeldOut), meansOf(depths, report.After[:], report.HeldOut)
	}
	// The agent's sections come last, whichever was learned first.
	aligned, err := ix.derived(policy.Put(taught, ix.agent))
	if err == nil && aligned.policy != nil {
		_, result.Examples, _ = aligned.policy.Size()
	}
	return aligned, result, err
}

// examplesToAdd returns the given examples that can be learned from.
func (ix *Index) examplesToAdd(examples []Example, options AlignOptions) ([]align.Example, error) {
	if len(examples) == 0 && (len(options.Remove) > 0 || options.Retrain && ix.policy != nil) {
		return nil, ix.needModel("taught")
	}
	given, err := ix.checkedExamples(examples)
	if err == nil && len(given) == 0 {
		err = fault.Invalid.Errorf(`there is nothing to learn from: each example has an empty list of ids, or a "context"`)
	}
	return given, err
}

// teach keeps the policy's weights where it may. Forgetting always trains, so that it leaves no trace in them.
func (ix *Index) teach(t align.Target, given []align.Example, options AlignOptions) (*index.Index, align.Report, error) {
	if options.Fresh {
		return t.Train(teaching.Latest(given), options.Seed, options.Force)
	}
	if ix.policy != nil && len(options.Remove) == 0 && !options.Retrain {
		extended, report, err := t.Extend(ix.policy, teaching.Latest(given), options.Seed, options.Force)
		if extended != nil || err != nil {
			return extended, report, err
		}
	}
	kept, err := teaching.Without(ix.storedExamples(), options.Remove)
	if err != nil {
		return nil, align.Report{}, err
	}
	return t.Train(teaching.Latest(append(kept, given...)), options.Seed, options.Force)
}

// checkedExamples checks examples as their searches would, and gives each its records' ids. It leaves out
// those with no record, and those with a context, since "now delete it" alone must not be tied to one tool.
func (ix *Index) checkedExamples(examples []Example) ([]align.Example, error) {
	if len(examples) == 0 {
		return nil, fault.Invalid.Errorf("there are no examples")
	}
	if err := ix.needModel("taught"); err != nil {
		return nil, err
	}
	checked := make([]align.Example, 0, len(examples))
	for i := range examples {
		example := &examples[i]
		if example.unserved() || len(example.Context) > 0 {
			continue
		}
		gold, unknown := ix.goldOf(example)
		_, badVector := ix.modeOf(SearchOptions{Vector: example.Vector})
		if err := cmp.Or(checkQuery(example.Query), badVector, unknown); err != nil {
			return nil, example.place(i, err)
		}
		checked = append(checked, align.Example{Query: example.Query, Gold: gold, Vector: example.Vector})
	}
	return checked, nil
}

func target(ctx context.Context, ix *index.Index, model *Model, onProgress func(Progress)) align.Target {
	return align.Target{Index: ix, Model: model.inner(), Stage: func(name string) func(int, int) error { return stepper(ctx, name, onProgress) }}
}
