package indexes

import (
	"context"
	"maps"
	"slices"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/admission"
	"github.com/toolsift/toolsift/edge/internal/indexcache"
	"github.com/toolsift/toolsift/edge/internal/store"
	"github.com/toolsift/toolsift/internal/engine"
	"github.com/toolsift/toolsift/internal/threads"
)

// SetDefault makes a .sift file the Default index, before any request.
func (r *Registry) SetDefault(ctx context.Context, file []byte) error {
	if err := r.admission.Fits("serving the index", indexcache.Cost(int64(len(file))), "raise limits.memoryBytes, or "+admission.SplitAdvice); err != nil {
		return err
	}
	ix, err := r.open(ctx, file, indexcache.Cost(int64(len(file))))
	if err == nil {
		r.pin(ix)
	}
	return err
}

// ReplaceDefaultSource puts a catalog of tools in the Default index.
func (r *Registry) ReplaceDefaultSource(ctx context.Context, label string, catalog []byte) error {
	return r.ReplaceDefaultSources(ctx, map[string][]byte{label: catalog})
}

// ReplaceDefaultSources puts several catalogs in the Default index in one step.
func (r *Registry) ReplaceDefaultSources(ctx context.Context, catalogs map[string][]byte) error {
	var change core.Change
	var cost int64
	for _, label := range slices.Sorted(maps.Keys(catalogs)) {
		change.Replace = append(change.Replace, core.Source{Label: label, Data: catalogs[label], Kind: core.KindTool})
		cost += admission.BuildCost(catalogs[label])
	}
	return r.changeDefault(ctx, cost, "adding the tools", "leave a server out", func(base *indexcache.Lease) (engine.Index, error) {
		return base.Update(ctx, change)
	})
}

// changeDefault needs more bytes beside those of a rebuild. No client could send the change again, so it waits for them.
func (r *Registry) changeDefault(ctx context.Context, more int64, what, advice string, change func(base *indexcache.Lease) (engine.Index, error)) error {
	attempt := func() error {
		base := r.leasePinned(Default)
		defer base.Release()
		release, err := r.admission.Reserve(ctx, 0, more+admission.RebuildCost(base.Info()), what, advice)
		if err != nil {
			return err
		}
		defer release()
		defer threads.UseAll()()
		ix, err := change(base)
		if err == nil {
			r.pin(ix)
		}
		return err
	}
	return r.locks.with(ctx, Default, func() error { return r.admission.WhenRoom(ctx, attempt) })
}

// pin makes ix the Default index, and holds a lease on it so that it is never evicted.
func (r *Registry) pin(ix engine.Index) {
	lease := r.cache.Put(indexcache.Key{Name: Default, Version: store.VersionOf(ix.Bytes())}, ix)
	r.mutex.Lock()
	old := r.pinned
	r.pinned = lease
	r.admission.SetPinned(lease.Cost())
	r.mutex.Unlock()
	if old != nil {
		old.Release()
	}
}

// leasePinned returns nil unless the name is that of the operator's index.
func (r *Registry) leasePinned(name string) *indexcache.Lease {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if name != Default || r.pinned == nil {
		return nil
	}
	return r.pinned.Retain()
}

func (r *Registry) pinnedEntry(name string) (store.Entry, bool) {
	lease := r.leasePinned(name)
	if lease == nil {
		return store.Entry{}, false
	}
	defer lease.Release()
	return store.Entry{Name: name, Version: lease.Version(), Bytes: int64(lease.Info().Bytes)}, true
}
