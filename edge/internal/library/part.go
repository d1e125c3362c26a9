package library

import (
	"context"
	"fmt"
	"slices"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/store"
)

// OpenPart lends an index of only some groups' records, or the whole one for nil. Nothing that is
// computed on it can tell of the others, but its policy was learned on them all.
func (l *Library) OpenPart(ctx context.Context, name string, match Match, groups []string) (*Lease, error) {
	if groups == nil {
		return l.Open(ctx, name, match)
	}
	entry, err := l.stat(ctx, name, match)
	if err != nil {
		return nil, err
	}
	return l.shelf.take(ctx, partKey(name, entry.Version, groups), func() (part *Lease, err error) {
		err = l.inTurn(ctx, func() error {
			part, err = l.makePart(ctx, entry, groups)
			return err
		})
		return part, err
	})
}

func partKey(name, version string, groups []string) key {
	return key{name, version, fmt.Sprintf("%q", groups)}
}

// makePart must be called in turn.
func (l *Library) makePart(ctx context.Context, entry store.Entry, groups []string) (*Lease, error) {
	whole, err := l.lease(ctx, entry)
	if err != nil {
		return nil, err
	}
	defer whole.Release()
	change, kept, err := leaveOnly(ctx, whole, groups)
	if err != nil {
		return nil, err
	}
	records := int64(whole.info.Tools + whole.info.Documents)
	work := rebuildCost(whole.info)*kept/max(records, 1) + records*draftRecordBytes
	release, err := l.reserveBeside(ctx, whole, 0, work, "making the part of the index that the token sees", "give its groups an index of their own")
	if err != nil {
		return nil, err
	}
	defer release()
	ix, err := whole.Update(ctx, change)
	if err != nil {
		return nil, err
	}
	return l.shelf.put(partKey(entry.Name, whole.Version(), groups), ix), nil
}

// leaveOnly returns the change that removes other groups' records, and the sources that have no more.
func leaveOnly(ctx context.Context, whole *Lease, groups []string) (change core.Change, kept int64, err error) {
	const page = 1000
	needed := map[string]bool{}
	for offset := 0; offset < whole.info.Tools+whole.info.Documents; offset += page {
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
	for _, source := range whole.info.Sources {
		if !needed[source.Label] {
			change.RemoveSources = append(change.RemoveSources, source.Label)
		}
	}
	return change, kept, nil
}
