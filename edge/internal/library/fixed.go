package library

import (
	"context"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/store"
	"github.com/toolsift/toolsift/internal/engine"
)

// Fix makes a .sift file the Default index, before any request.
func (l *Library) Fix(ctx context.Context, file []byte) error {
	if err := l.fits("serving the index", costOf(int64(len(file))), "raise limits.memoryBytes, or "+splitAdvice); err != nil {
		return err
	}
	ix, err := l.open(ctx, file)
	if err == nil {
		l.fix(ix)
	}
	return err
}

// ReplaceFixedSource puts a catalog of tools in the Default index.
func (l *Library) ReplaceFixedSource(ctx context.Context, label string, catalog []byte) error {
	return l.inTurn(ctx, func() error {
		base := l.leaseFixed(Default)
		defer base.Release()
		release, err := l.reserveBeside(ctx, base, 0, buildCost(catalog)+rebuildCost(base.info), "adding the tools", "leave a server out")
		if err != nil {
			return err
		}
		defer release()
		ix, err := base.Update(ctx, core.Change{Replace: []core.Source{{Label: label, Data: catalog, Kind: core.KindTool}}})
		if err == nil {
			l.fix(ix)
		}
		return err
	})
}

// fix keeps a lease for good, so that the index is never dropped for room.
func (l *Library) fix(ix engine.Index) {
	lease := l.shelf.put(key{Default, store.VersionOf(ix.Bytes()), ""}, ix)
	l.mutex.Lock()
	old := l.fixed
	l.fixed = lease
	l.mutex.Unlock()
	if old != nil {
		old.Release()
	}
}
