// Package teaching carries what one index was taught to another, whatever their catalogs and models.
// That has two parts: the policy that rewrites queries (package align) and the agent's weights
// (package policy).
package teaching

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/search/align"
)

// Teaching is what an index was taught. A part that it wasn't taught is nil.
type Teaching struct {
	Policy *align.Portable
	Agent  map[string]float32
}

// Of returns the teaching of an open index's parts, which may be nil. It shares the index's memory.
func Of(rewriting *align.Policy, agent *policy.Model) (t Teaching) {
	if rewriting != nil {
		t.Policy = new(rewriting.Portable())
	}
	if agent != nil {
		t.Agent = agent.Weights()
	}
	return t
}

// Read returns the teaching of a .sift file. The result shares no memory with the file.
func Read(file []byte) (Teaching, error) {
	stored, err := index.OpenRecords(file)
	if err != nil {
		return Teaching{}, err
	}
	rewriting, badPolicy := align.Get(stored)
	agent, badAgent := policy.Get(stored)
	if err := cmp.Or(badPolicy, badAgent); err != nil {
		return Teaching{}, err
	}
	t := Of(rewriting, agent)
	if t.Agent != nil {
		t.Agent = cloneNames(t.Agent)
	}
	if t.Policy != nil {
		t.Policy.Weights = cloneNames(t.Policy.Weights)
		for i := range t.Policy.Examples {
			example := &t.Policy.Examples[i]
			example.Query = strings.Clone(example.Query)
			for j, id := range example.Gold {
				example.Gold[j] = strings.Clone(id)
			}
		}
	}
	return t, nil
}

func cloneNames(weights map[string]float32) map[string]float32 {
	cloned := make(map[string]float32, len(weights))
	for name, weight := range weights {
		cloned[strings.Clone(name)] = weight
	}
	return cloned
}

// IsEmpty reports whether nothing was taught.
func (t Teaching) IsEmpty() bool { return t.Policy == nil && t.Agent == nil }

// Includes reports whether t has the agent of other, and an example of each of its queries.
func (t Teaching) Includes(other Teaching) bool {
	return t.includesAgent(other) && t.includesExamples(other)
}

func (t Teaching) includesAgent(other Teaching) bool {
	return other.Agent == nil || t.Agent != nil && maps.Equal(t.Agent, other.Agent)
}

func (t Teaching) includesExamples(other Teaching) bool {
	if other.Policy == nil || t.Policy == nil {
		return other.Policy == nil
	}
	// A file that is taught in place has the very same examples, and comparing them is quicker than making keys.
	if slices.EqualFunc(t.Policy.Examples, other.Policy.Examples, func(a, b align.Example) bool { return a.Query == b.Query }) {
		return true
	}
	own := Latest(t.Policy.Examples)
	return len(Latest(slices.Concat(other.Policy.Examples, own))) == len(own)
}

// Merge returns the parts that an index with t must install to gain an earlier teaching. Where both
// have an example of one query, or the same weight of the policy, that of t is kept.
func (t Teaching) Merge(earlier Teaching) (changed Teaching, err error) {
	if t.Agent == nil {
		changed.Agent = earlier.Agent
	} else if !t.includesAgent(earlier) {
		return changed, fault.Mismatch.Errorf("the old index and the new one each have a trained agent, and an index holds one")
	}
	if t.Policy == nil {
		changed.Policy = earlier.Policy
	} else if !t.includesExamples(earlier) {
		weights := maps.Clone(earlier.Policy.Weights)
		maps.Copy(weights, t.Policy.Weights)
		examples := Latest(slices.Concat(earlier.Policy.Examples, t.Policy.Examples))
		changed.Policy = &align.Portable{Weights: weights, Examples: examples}
	}
	return changed, nil
}

// Install returns the target's index with the parts of t in place of its own. agent is the one that
// the index has now, or nil.
func (t Teaching) Install(target align.Target, agent *policy.Model) (*index.Index, error) {
	taught := target.Index
	var err error
	if t.Agent != nil {
		agent, err = policy.New(t.Agent)
	}
	if err == nil && t.Policy != nil {
		taught, err = target.Apply(*t.Policy)
	}
	if err != nil {
		return nil, err
	}
	return policy.Put(taught, agent)
}

// Latest keeps the last example of each query. In cross-validation, a repeated query would be both
// trained on and held out.
func Latest(examples []align.Example) (latest []align.Example) {
	places := map[string]int{}
	for _, example := range examples {
		key := align.RequestKey(example.Query)
		if at, seen := places[key]; seen {
			latest[at] = example
		} else {
			places[key], latest = len(latest), append(latest, example)
		}
	}
	return latest
}

// Without leaves out the examples of some requests, each of which must have one.
func Without(examples []align.Example, requests []string) ([]align.Example, error) {
	removed := map[string]bool{}
	for _, request := range requests {
		removed[align.RequestKey(request)] = false
	}
	var kept []align.Example
	for _, example := range examples {
		key := align.RequestKey(example.Query)
		if _, listed := removed[key]; listed {
			removed[key] = true
		} else {
			kept = append(kept, example)
		}
	}
	for _, request := range requests {
		if !removed[align.RequestKey(request)] {
			return nil, fault.NotFound.Errorf("the index has no example of the request %.60q", request)
		}
	}
	return kept, nil
}
