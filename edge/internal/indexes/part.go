package indexes

import (
	"context"
	"fmt"
	"slices"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/admission"
	"github.com/toolsift/toolsift/edge/internal/etag"
	"github.com/toolsift/toolsift/edge/internal/indexcache"
	"github.com/toolsift/toolsift/edge/internal/store"
)

// OpenPart returns an index of only the given groups' records, or the whole index if groups is nil. No count or
// answer computed on it reveals the other records, though its policy was learned on them all.
func (r *Registry) OpenPart(ctx context.Context, name string, match etag.Match, groups []string) (*indexcache.Lease, error) {
	if groups == nil {
		return r.Open(ctx, name, match)
	}
	entry, err := r.stat(ctx, name, match)
	if err != nil {
		return nil, err
	}
	return r.cache.GetOrLoad(ctx, partKey(name, entry.Version, groups), func() (part *indexcache.Lease, err error) {
		err = r.admission.WhenRoom(ctx, func() error {
			part, err = r.makePart(ctx, entry, groups)
			return err
		})
		return part, err
	})
}

func partKey(name, version string, groups []string) indexcache.Key {
	return indexcache.Key{Name: name, Version: version, Groups: fmt.Sprintf("%q", groups)}
}

func (r *Registry) makePart(ctx context.Context, entry store.Entry, groups []string) (*indexcache.Lease, error) {
	const what, advice = "making the part of the index that the token sees", "give its groups an index of their own"
	whole, err := r.leaseToCopy(ctx, entry, 0, what, advice)
	if err != nil {
		return nil, err
	}
	defer whole.Release()
	change, kept, err := keepGroups(ctx, whole.Lease, groups)
	if err != nil {
		return nil, err
	}
	work := admission.SubsetCost(whole.Info(), kept)
	release, err := r.admission.Reserve(ctx, whole.claimed, work, what, advice)
	if err != nil {
		return nil, err
	}
	defer release()
	ix, err := whole.Update(ctx, change)
	if err != nil {
		return nil, err
	}
	return r.cache.Put(partKey(entry.Name, whole.Version(), groups), ix), nil
}

// keepGroups returns the change that removes other groups' records, and any source that this leaves empty.
func keepGroups(ctx context.Context, whole *indexcache.Lease, groups []string) (change core.Change, kept int64, err error) {
	const page = 1000
	needed := map[string]bool{}
	for offset := 0; offset < whole.Info().Tools+whole.Info().Documents; offset += page {
		records, err := whole.List(ctx, offset, page)
		if err != nil {
			return change, 0, err
		}
		for _, record := range records {
			if slices.Contains(groups, record.Group) {
				needed[record.Source], kept = true, kept+1
			} else {
				change.Remove = append(change.Remove, record.Key)
			}
		}
	}
	change.Remove = slices.DeleteFunc(change.Remove, func(key core.Key) bool { return !needed[key.Source] })
	for _, source := range whole.Info().Sources {
		if !needed[source.Label] {
			change.RemoveSources = append(change.RemoveSources, source.Label)
		}
	}
	return change, kept, nil
}
