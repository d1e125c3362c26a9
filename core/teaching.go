package core

import (
	"context"

	"github.com/toolsift/toolsift/core/internal/teaching"
)

// Teaching is what an index was taught: its examples, its policy and its trained agent. A host reads
// it from a file that it is about to write over, and adds it to the new index.
type Teaching struct {
	parts teaching.Teaching
}

// ReadTeaching returns what a .sift file was taught, or nil for nothing. It needs no model, and the
// result shares no memory with the file.
func ReadTeaching(file []byte) (*Teaching, error) {
	parts, err := teaching.Read(file)
	if err != nil || parts.IsEmpty() {
		return nil, err
	}
	return &Teaching{parts}, nil
}

// HasTeaching reports whether [Index.AddTeaching] would add nothing.
func (ix *Index) HasTeaching(t *Teaching) bool {
	return t == nil || ix.taught().Includes(t.parts)
}

// AddTeaching returns the index with earlier teaching added, whatever catalog and model that came
// from. Where both have an example of one query, or one weight of the policy, the index's own stays.
// Two trained agents can't be joined, so that is an [ErrMismatch].
func (ix *Index) AddTeaching(ctx context.Context, t *Teaching, options ApplyOptions) (*Index, error) {
	if ix.HasTeaching(t) {
		return ix, nil
	}
	changed, err := ix.taught().Merge(t.parts)
	if err != nil {
		return nil, err
	}
	if err := ix.needModel("taught"); err != nil {
		return nil, err
	}
	next, err := ix.install(ctx, changed, options)
	if err == nil {
		next.warnings = ix.warnings
	}
	return next, err
}

func (ix *Index) taught() teaching.Teaching { return teaching.Of(ix.policy, ix.agent) }

func (ix *Index) install(ctx context.Context, parts teaching.Teaching, options ApplyOptions) (*Index, error) {
	return ix.derived(parts.Install(target(ctx, ix.index, ix.model, options.OnProgress), ix.agent))
}
