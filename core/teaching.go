package core

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/search/align"
)

// Teaching is what an index was taught: its examples, its policy and its trained agent. A host reads
// it from a file that it is about to write over, and adds it to the new index.
type Teaching struct {
	policy *align.Portable
	agent  map[string]float32
}

// ReadTeaching returns what a .sift file was taught, or nil for nothing. It needs no model, and the
// result shares no memory with the file.
func ReadTeaching(file []byte) (*Teaching, error) {
	stored, err := index.OpenRecords(file)
	if err != nil {
		return nil, err
	}
	rewriting, badPolicy := align.Get(stored)
	trained, badAgent := policy.Get(stored)
	if err := cmp.Or(badPolicy, badAgent); err != nil {
		return nil, err
	}
	if rewriting == nil && trained == nil {
		return nil, nil
	}
	teaching := &Teaching{}
	if rewriting != nil {
		portable := rewriting.Portable()
		for i := range portable.Examples {
			example := &portable.Examples[i]
			example.Query = strings.Clone(example.Query)
			for j, id := range example.Gold {
				example.Gold[j] = strings.Clone(id)
			}
		}
		teaching.policy = &align.Portable{Weights: cloneNames(portable.Weights), Examples: portable.Examples}
	}
	if trained != nil {
		teaching.agent = cloneNames(trained.Weights())
	}
	return teaching, nil
}

func cloneNames(weights map[string]float32) map[string]float32 {
	cloned := make(map[string]float32, len(weights))
	for name, weight := range weights {
		cloned[strings.Clone(name)] = weight
	}
	return cloned
}

// HasTeaching reports whether [Index.AddTeaching] would add nothing.
func (ix *Index) HasTeaching(t *Teaching) bool {
	return t == nil || ix.hasAgent(t.agent) && ix.hasExamples(t.policy)
}

func (ix *Index) hasAgent(weights map[string]float32) bool {
	return weights == nil || ix.agent != nil && maps.Equal(ix.agent.Weights(), weights)
}

func (ix *Index) hasExamples(other *align.Portable) bool {
	if other == nil || ix.policy == nil {
		return other == nil
	}
	own := latestOf(ix.policy.Portable().Examples)
	return len(latestOf(slices.Concat(other.Examples, own))) == len(own)
}

// AddTeaching returns the index with earlier teaching added, whatever catalog and model that came
// from. Where both have an example of one query, or one weight of the policy, the index's own stays.
// Two trained agents can't be joined, so that is an [ErrMismatch].
func (ix *Index) AddTeaching(ctx context.Context, t *Teaching, options ApplyOptions) (*Index, error) {
	if ix.HasTeaching(t) {
		return ix, nil
	}
	if ix.agent != nil && !ix.hasAgent(t.agent) {
		return nil, fault.Mismatch.Errorf("the old index and the new one each have a trained agent, and an index holds one")
	}
	taught, trained := ix.index, ix.agent
	err := ix.needModel("taught")
	if err == nil && trained == nil && t.agent != nil {
		trained, err = policy.New(t.agent)
	}
	if err == nil && !ix.hasExamples(t.policy) {
		taught, err = target(ctx, taught, ix.model, options.OnProgress).Apply(ix.policyOver(*t.policy))
	}
	if err != nil {
		return nil, err
	}
	next, err := ix.derived(policy.Put(taught, trained))
	if err == nil {
		next.warnings = ix.warnings
	}
	return next, err
}

// policyOver joins the index's own policy to an earlier one.
func (ix *Index) policyOver(earlier align.Portable) align.Portable {
	if ix.policy == nil {
		return earlier
	}
	own, weights := ix.policy.Portable(), maps.Clone(earlier.Weights)
	maps.Copy(weights, own.Weights)
	return align.Portable{Weights: weights, Examples: latestOf(slices.Concat(earlier.Examples, own.Examples))}
}
