package indexes

import (
	"context"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/indexcache"
	"github.com/toolsift/toolsift/internal/engine"
)

const memoryAdvice = "raise limits.memoryBytes"

// RemoveDefaultSources takes sources out of the Default index, which keeps what it was taught.
func (r *Registry) RemoveDefaultSources(ctx context.Context, labels []string) error {
	return r.changeDefault(ctx, 0, "making way for the servers' own lists", memoryAdvice, func(base *indexcache.Lease) (engine.Index, error) {
		ix, err := base.Update(ctx, core.Change{RemoveSources: labels})
		if err == nil && ix.Info().Documents < base.Info().Documents {
			ix.Close()
			return nil, core.ErrInvalid.Errorf("one of the MCP servers %q has the label of a source of documents; rename one", labels)
		}
		return ix, err
	})
}

// TeachDefault replaces all that the Default index was taught with a policy and then examples. Either may be empty.
func (r *Registry) TeachDefault(ctx context.Context, policy []byte, examples []core.Example) error {
	return r.changeDefault(ctx, 0, "learning from the examples", memoryAdvice, func(base *indexcache.Lease) (engine.Index, error) {
		ix, err := base.WithPolicy(ctx, nil, nil)
		if err == nil && len(policy) > 0 {
			defer ix.Close()
			ix, err = ix.WithPolicy(ctx, policy, nil)
		}
		if err == nil && len(examples) > 0 {
			defer ix.Close()
			ix, _, err = ix.Align(ctx, examples, core.AlignOptions{})
		}
		return ix, err
	})
}

// AddToDefault teaches the Default index more examples, which costs far less than teaching it all of them again.
func (r *Registry) AddToDefault(ctx context.Context, examples []core.Example) error {
	return r.changeDefault(ctx, 0, "learning from the examples", memoryAdvice, func(base *indexcache.Lease) (engine.Index, error) {
		ix, _, err := base.Align(ctx, examples, core.AlignOptions{})
		return ix, err
	})
}
