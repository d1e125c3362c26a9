// Package indexes reads and writes named indexes. It ties together the store, the cache and the admission of work.
package indexes

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/admission"
	"github.com/toolsift/toolsift/edge/internal/etag"
	"github.com/toolsift/toolsift/edge/internal/indexcache"
	"github.com/toolsift/toolsift/edge/internal/store"
	"github.com/toolsift/toolsift/internal/engine"
)

// Default names the index that the operator starts the service with, if there is one. No request changes it.
const Default = "default"

// Options configures a Registry.
type Options struct {
	Store   store.Store // nil for none
	Runtime engine.Runtime
	// ModelFor returns the model that a file was built with.
	ModelFor func(*core.ModelInfo) (*core.Model, error)
	Budget   int64
	// Recheck is how long a version is trusted before the store is asked again.
	Recheck time.Duration
}

// Registry finds indexes by name. It is safe for concurrent use.
type Registry struct {
	Options
	cache     *indexcache.Cache
	admission *admission.Controller
	locks     writeLocks

	mutex  sync.Mutex
	pinned *indexcache.Lease
	stats  map[string]cachedStat
	writes int
}

// cachedStat is what the store last said of an index, and when.
type cachedStat struct {
	store.Entry
	at time.Time
}

// New returns a Registry with no Default.
func New(options Options) *Registry {
	cache := indexcache.New(options.Budget)
	return &Registry{Options: options, cache: cache, admission: admission.New(cache), stats: map[string]cachedStat{}}
}

// Used is the part of the budget that is taken.
func (r *Registry) Used() int64 { return r.cache.Used() }

// Close frees every index. Call it after the last request.
func (r *Registry) Close() { r.cache.Close() }

func notFound(name string) error { return core.ErrNotFound.Errorf("there is no index %q", name) }

// List returns the indexes in order of name.
func (r *Registry) List(ctx context.Context) (entries []store.Entry, err error) {
	if r.Store != nil {
		entries, err = r.Store.List(ctx)
		if err != nil {
			return nil, err
		}
	}
	pinned, isPinned := r.pinnedEntry(Default)
	entries = slices.DeleteFunc(append(entries, pinned), func(e store.Entry) bool {
		shadowed := isPinned && e.Name == Default && e != pinned
		return e.Bytes == 0 || shadowed
	})
	slices.SortFunc(entries, func(a, b store.Entry) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(entries), nil
}

// stat finds an index's version. It skips the store if a recent cached answer satisfies match.
func (r *Registry) stat(ctx context.Context, name string, match etag.Match) (store.Entry, error) {
	if entry, isPinned := r.pinnedEntry(name); isPinned {
		return entry, match.Check(entry)
	} else if r.Store == nil {
		return entry, notFound(name)
	}
	r.mutex.Lock()
	last, writes := r.stats[name], r.writes
	r.mutex.Unlock()
	if last.Bytes > 0 && time.Since(last.at) < r.Recheck && match.Check(last.Entry) == nil {
		return last.Entry, nil
	}
	entry, err := r.Store.Stat(ctx, name)
	if err != nil {
		return entry, err
	}
	r.mutex.Lock()
	if writes == r.writes { // otherwise a write happened meanwhile, and the answer may be out of date
		r.rememberStat(entry)
	}
	r.mutex.Unlock()
	if entry.Bytes == 0 {
		return entry, notFound(name)
	}
	return entry, match.Check(entry)
}

func (r *Registry) rememberStat(entry store.Entry) {
	if entry.Bytes > 0 {
		r.stats[entry.Name] = cachedStat{entry, time.Now()}
	} else if _, known := r.stats[entry.Name]; known {
		delete(r.stats, entry.Name)
		r.cache.Forget(entry.Name)
	}
}

// Open returns a lease on an index, and loads it first if it is not cached.
func (r *Registry) Open(ctx context.Context, name string, match etag.Match) (*indexcache.Lease, error) {
	entry, err := r.stat(ctx, name, match)
	if err != nil {
		return nil, err
	}
	return r.lease(ctx, entry, 0)
}

// lease loads the entry's index, for a caller that holds some bytes of the budget. If that version has been replaced
// in the store, it returns the later one.
func (r *Registry) lease(ctx context.Context, entry store.Entry, held int64) (*indexcache.Lease, error) {
	if pinned := r.leasePinned(entry.Name); pinned != nil {
		return pinned, nil
	}
	return r.cache.GetOrLoad(ctx, indexcache.Key{Name: entry.Name, Version: entry.Version}, func() (*indexcache.Lease, error) {
		return r.load(ctx, entry.Name, held)
	})
}

// Download returns an index's file. A stored one comes straight from the store, so a slow reader holds no memory.
func (r *Registry) Download(ctx context.Context, name string, match etag.Match) (store.Entry, io.ReadCloser, error) {
	entry, file, err := r.file(ctx, name)
	if err != nil {
		return entry, nil, err
	}
	if err := match.Check(entry); err != nil {
		_ = file.Close()
		return entry, nil, err
	}
	return entry, file, nil
}

func (r *Registry) file(ctx context.Context, name string) (store.Entry, io.ReadCloser, error) {
	if pinned := r.leasePinned(name); pinned != nil {
		defer pinned.Release()
		return store.Entry{Name: name, Version: pinned.Version(), Bytes: int64(pinned.Info().Bytes)}, io.NopCloser(bytes.NewReader(pinned.Bytes())), nil
	} else if r.Store == nil {
		return store.Entry{}, nil, notFound(name)
	}
	entry, file, err := r.Store.Open(ctx, name)
	if file == nil {
		return entry, nil, cmp.Or(err, notFound(name))
	}
	return entry, file, nil
}

// original is an index that stays loaded while another is made from it.
type original struct {
	*indexcache.Lease
	claimed int64
	unclaim func()
}

func (o original) Release() {
	o.Lease.Release()
	o.unclaim()
}

// leaseToCopy is lease with a claim on the index's memory, so that no write waits for that memory.
func (r *Registry) leaseToCopy(ctx context.Context, entry store.Entry, held int64, what, advice string) (original, error) {
	if pinned := r.leasePinned(entry.Name); pinned != nil {
		return original{pinned, 0, func() {}}, nil
	}
	cost := indexcache.Cost(entry.Bytes)
	unclaim, err := r.admission.Claim(held, cost, what, advice)
	if err != nil {
		return original{}, err
	}
	lease, err := r.lease(ctx, entry, held)
	if err != nil {
		unclaim()
	}
	return original{lease, cost, unclaim}, err
}
