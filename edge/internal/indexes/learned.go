package indexes

import (
	"context"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/admission"
	"github.com/toolsift/toolsift/edge/internal/indexcache"
	"github.com/toolsift/toolsift/internal/engine"
)

// RemoveDefaultSources takes sources out of the Default index, which keeps what it was taught.
func (r *Registry) RemoveDefaultSources(ctx context.Context, labels []string) error {
	return r.changeDefault(ctx, "making way for the servers' own lists", func(base *indexcache.Lease) (engine.Index, error) {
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
	return r.changeDefault(ctx, "learning from the examples", func(base *indexcache.Lease) (engine.Index, error) {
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
	return r.changeDefault(ctx, "learning from the examples", func(base *indexcache.Lease) (engine.Index, error) {
		ix, _, err := base.Align(ctx, examples, core.AlignOptions{})
		return ix, err
	})
}

func (r *Registry) changeDefault(ctx context.Context, what string, change func(base *indexcache.Lease) (engine.Index, error)) error {
	return r.admission.WithWriteLock(ctx, func() error {
		base := r.leasePinned(Default)
		defer base.Release()
		release, err := r.reserveBeside(ctx, base, 0, admission.RebuildCost(base.Info()), what, "raise limits.memoryBytes")
		if err != nil {
			return err
		}
		defer release()
		ix, err := change(base)
		if err == nil {
			r.pin(ix)
		}
		return err
	})
}
