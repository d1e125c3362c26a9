package core

import (
	"cmp"
	"context"
	"sort"

	agent "github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/search/align"
	"github.com/toolsift/toolsift/core/internal/search/rank"
	"github.com/toolsift/toolsift/core/internal/teaching"
)

// ExportPolicy returns what the index has learned, as JSON: the weights and examples of Align, and
// the weights of Train.
func (ix *Index) ExportPolicy() ([]byte, error) { return ix.taught().Export() }

// ApplyOptions shapes the applying of a policy.
type ApplyOptions struct {
	// OnProgress, if set, is called between bounded steps of the work.
	OnProgress func(Progress) `json:"-"`
}

// ApplyPolicy returns the index with the parts of an exported policy in place of its own. The policy
// may come from another catalog or model; what it knows of records that this index lacks lies unused.
func (ix *Index) ApplyPolicy(ctx context.Context, policy []byte, options ApplyOptions) (*Index, error) {
	parts, err := teaching.Import(policy, maxQueryBytes)
	if err := cmp.Or(err, ix.needModel("given a policy")); err != nil {
		return nil, err
	}
	return ix.install(ctx, parts, options)
}

// RemovePolicy returns the index as it would be had it learned nothing.
func (ix *Index) RemovePolicy() (*Index, error) {
	bare, err := align.Remove(ix.index)
	if err != nil {
		return nil, err
	}
	return ix.derived(agent.Put(bare, nil))
}

// Rewrite tells how a query was rewritten.
type Rewrite struct {
	// Text is what an LLM made of the query, or the policy's larger edits put into words.
	Text  string `json:"text"`
	Edits []Edit `json:"edits,omitempty"` // the policy's, largest first
	// Fallback is why the LLM's rewrite couldn't be used, and the plain query was.
	Fallback string `json:"fallback,omitempty"`
}

// Edit is one change that a policy made to a query.
type Edit struct {
	// Kind is drop, stress, split or add, for a word; or pin, raise, ask or favour, for a record's id.
	Kind    string  `json:"kind"`
	Subject string  `json:"subject"`
	Amount  float32 `json:"amount"` // from 0 to 1
}

func describeRewrite(rewriter *align.Rewriter, plan *rank.Plan, changes []align.Change) *Rewrite {
	rewrite := &Rewrite{Text: rewriter.Phrase(plan, changes)}
	for _, change := range changes {
		rewrite.Edits = append(rewrite.Edits, Edit{change.Kind.String(), rewriter.Subject(plan, change), float32(change.Amount)})
	}
	sort.SliceStable(rewrite.Edits, func(i, j int) bool { return rewrite.Edits[i].Amount > rewrite.Edits[j].Amount })
	return rewrite
}
