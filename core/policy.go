package core

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	agent "github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/search/align"
	"github.com/toolsift/toolsift/core/internal/search/rank"
	"github.com/toolsift/toolsift/core/internal/text"
)

const policyFormat = 1

type policyFile struct {
	Format   int                `json:"toolsiftPolicy"`
	Weights  map[string]float32 `json:"weights,omitzero"`
	Examples []align.Example    `json:"examples,omitzero"`
	Agent    map[string]float32 `json:"agent,omitzero"`
}

// ExportPolicy returns what the index has learned, as JSON: the weights and examples of Align, and
// the weights of Train.
func (ix *Index) ExportPolicy() ([]byte, error) {
	if ix.policy == nil && ix.agent == nil {
		return nil, fault.NotFound.Errorf("the index has no policy")
	}
	file := policyFile{Format: policyFormat}
	if ix.policy != nil {
		portable := ix.policy.Portable()
		file.Weights, file.Examples = portable.Weights, portable.Examples
	}
	if ix.agent != nil {
		file.Agent = ix.agent.Weights()
	}
	return json.Marshal(file)
}

// ApplyOptions shapes the applying of a policy.
type ApplyOptions struct {
	// OnProgress, if set, is called between bounded steps of the work.
	OnProgress func(Progress) `json:"-"`
}

// ApplyPolicy returns the index with the parts of an exported policy in place of its own. The policy
// may come from another catalog or model; what it knows of records that this index lacks lies unused.
func (ix *Index) ApplyPolicy(ctx context.Context, policy []byte, options ApplyOptions) (*Index, error) {
	file, err := readPolicy(policy)
	if err = cmp.Or(err, ix.needModel("given a policy")); err != nil {
		return nil, err
	}
	applied, weights := ix.index, ix.agent
	if file.Agent != nil {
		weights, err = agent.New(file.Agent)
	}
	if err == nil && (file.Agent == nil || file.Weights != nil || file.Examples != nil) {
		applied, err = target(ctx, applied, ix.model, options.OnProgress).Apply(align.Portable{Weights: file.Weights, Examples: file.Examples})
	}
	if err != nil {
		return nil, err
	}
	return ix.derived(agent.Put(applied, weights))
}

func readPolicy(data []byte) (file policyFile, err error) {
	decoded, err := text.Decode(data)
	if err == nil {
		_, err = catalog.SplitJSON(decoded)
	}
	if err != nil {
		return file, err
	}
	switch err := json.Unmarshal([]byte(decoded), &file); {
	case file.Format == 0:
		return file, fault.Invalid.Errorf("not an exported Toolsift policy")
	case file.Format != policyFormat:
		return file, fault.Mismatch.Errorf("the policy has format version %d, and this release reads version %d", file.Format, policyFormat)
	case err != nil:
		return file, fault.Invalid.Errorf("the policy is malformed: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	if at := slices.IndexFunc(file.Examples, func(e align.Example) bool { return e.Query == "" || len(e.Query) > maxQueryBytes || len(e.Gold) == 0 }); at >= 0 {
		return file, fault.Invalid.Errorf("the policy's example %d needs a query of up to %d bytes, and gold ids", at+1, maxQueryBytes)
	}
	return file, nil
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
	// Kind is drop, stress, split or add, for a word; or ask or favour, for a record's id.
	Kind    string  `json:"kind"`
	Subject string  `json:"subject"`
	Amount  float32 `json:"amount"` // from 0 to 1
}

func describeRewrite(rewriter *align.Rewriter, plan *rank.Plan, changes []align.Change) *Rewrite {
	rewrite := &Rewrite{Text: rewriter.Phrase(plan, changes)}
	for _, change := range changes {
		rewrite.Edits = append(rewrite.Edits, Edit{change.Kind.String(), rewriter.Subject(plan, change), float32(change.Amount)})
	}
	slices.SortStableFunc(rewrite.Edits, func(a, b Edit) int { return cmp.Compare(b.Amount, a.Amount) })
	return rewrite
}
