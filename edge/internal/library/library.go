// Package library serves named indexes from a store, within a budget of memory.
package library

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/store"
	"github.com/toolsift/toolsift/internal/engine"
)

// Default is the name of the index that the operator gives, if there is one. No request changes it.
const Default = "default"

// Options configures a Library.
type Options struct {
	Store   store.Store // nil for none
	Runtime engine.Runtime
	// ModelFor returns the model that a file was built with.
	ModelFor func(*core.ModelInfo) (*core.Model, error)
	Budget   int64
	// Recheck is how long a version is trusted before the store is asked again.
	Recheck time.Duration
}

// Library is safe for concurrent use.
type Library struct {
	Options
	shelf *shelf
	// Work that makes an index takes turns, so that no two can each hold the memory that the other waits for.
	turn   chan struct{}
	intake *semaphore.Weighted

	mutex  sync.Mutex
	fixed  *Lease
	seen   map[string]sighting
	writes int
}

type sighting struct {
	store.Entry
	at time.Time
}

// New returns a Library with no Default.
func New(options Options) *Library {
	return &Library{
		Options: options, shelf: newShelf(options.Budget), seen: map[string]sighting{},
		turn: make(chan struct{}, 1), intake: semaphore.NewWeighted(intakeOf(options.Budget)),
	}
}

// Used is the part of the budget that is taken.
func (l *Library) Used() int64 {
	l.shelf.mutex.Lock()
	defer l.shelf.mutex.Unlock()
	return l.shelf.used
}

// Close frees every index, after the last request.
func (l *Library) Close() {
	l.shelf.mutex.Lock()
	defer l.shelf.mutex.Unlock()
	for _, lease := range l.shelf.loaded {
		l.shelf.drop(lease)
	}
}

// leaseFixed returns nil unless the name is that of the operator's index.
func (l *Library) leaseFixed(name string) *Lease {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if name != Default || l.fixed == nil {
		return nil
	}
	l.shelf.mutex.Lock()
	defer l.shelf.mutex.Unlock()
	return l.shelf.use(l.fixed)
}

func (l *Library) fixedEntry(name string) (store.Entry, bool) {
	lease := l.leaseFixed(name)
	if lease == nil {
		return store.Entry{}, false
	}
	defer lease.Release()
	return store.Entry{Name: name, Version: lease.Version(), Bytes: int64(lease.info.Bytes)}, true
}

// room is the most that anything else can take.
func (l *Library) room() int64 {
	fixed, _ := l.fixedEntry(Default)
	return max(0, l.Budget-costOf(fixed.Bytes))
}

func absent(name string) error { return core.ErrNotFound.Errorf("there is no index %q", name) }

// List returns the indexes in order of name.
func (l *Library) List(ctx context.Context) (entries []store.Entry, err error) {
	if l.Store != nil {
		if entries, err = l.Store.List(ctx); err != nil {
			return nil, err
		}
	}
	fixed, isFixed := l.fixedEntry(Default)
	entries = slices.DeleteFunc(append(entries, fixed), func(e store.Entry) bool { return e.Bytes == 0 || isFixed && e.Name == Default && e != fixed })
	slices.SortFunc(entries, func(a, b store.Entry) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(entries), nil
}

// stat finds an index's version. A recent sighting will do, if it meets the condition.
func (l *Library) stat(ctx context.Context, name string, match Match) (store.Entry, error) {
	if entry, isFixed := l.fixedEntry(name); isFixed {
		return entry, match.check(entry)
	} else if l.Store == nil {
		return entry, absent(name)
	}
	l.mutex.Lock()
	last, writes := l.seen[name], l.writes
	l.mutex.Unlock()
	if last.Bytes > 0 && time.Since(last.at) < l.Recheck && match.check(last.Entry) == nil {
		return last.Entry, nil
	}
	entry, err := l.Store.Stat(ctx, name)
	if err != nil {
		return entry, err
	}
	l.mutex.Lock()
	if writes == l.writes { // or else the answer may be older than a write
		l.saw(entry)
	}
	l.mutex.Unlock()
	if entry.Bytes == 0 {
		return entry, absent(name)
	}
	return entry, match.check(entry)
}

func (l *Library) saw(entry store.Entry) {
	if entry.Bytes > 0 {
		l.seen[entry.Name] = sighting{entry, time.Now()}
	} else if _, known := l.seen[entry.Name]; known {
		delete(l.seen, entry.Name)
		l.shelf.forget(entry.Name)
	}
}

// Open lends an index, and loads it first if need be.
func (l *Library) Open(ctx context.Context, name string, match Match) (*Lease, error) {
	entry, err := l.stat(ctx, name, match)
	if err != nil {
		return nil, err
	}
	return l.lease(ctx, entry)
}

// lease returns a later version if the entry's has been replaced.
func (l *Library) lease(ctx context.Context, entry store.Entry) (*Lease, error) {
	if fixed := l.leaseFixed(entry.Name); fixed != nil {
		return fixed, nil
	}
	return l.shelf.take(ctx, key{entry.Name, entry.Version, ""}, func() (*Lease, error) {
		entry, file, err := l.Store.Open(ctx, entry.Name)
		if file == nil {
			return nil, cmp.Or(err, absent(entry.Name))
		}
		defer file.Close()
		if err := l.fits("serving the index", costOf(entry.Bytes), splitAdvice); err != nil {
			return nil, err
		}
		release, err := l.shelf.reserve(ctx, costOf(entry.Bytes))
		if err != nil {
			return nil, err
		}
		defer release()
		data := make([]byte, entry.Bytes)
		if _, err := io.ReadFull(file, data); err != nil {
			return nil, err
		}
		ix, err := l.open(ctx, data)
		if err != nil {
			return nil, cmp.Or(ctx.Err(), error(problem.Internal.Errorf("the stored index %q can't be opened: %v", entry.Name, err)))
		}
		l.mutex.Lock()
		if l.seen[entry.Name].Version != entry.Version {
			l.seen[entry.Name] = sighting{Entry: entry} // with no time, so that the next request asks again
		}
		l.mutex.Unlock()
		return l.shelf.put(key{entry.Name, entry.Version, ""}, ix), nil
	})
}

func (l *Library) open(ctx context.Context, data []byte) (engine.Index, error) {
	bare, err := core.Open(data, nil)
	if err != nil {
		return nil, err
	}
	model, err := l.ModelFor(bare.Info().Model)
	if err != nil {
		return nil, err
	}
	return l.Runtime.Open(ctx, data, model)
}

// Download returns an index's file. A stored one comes straight from the store, so a slow reader holds no memory.
func (l *Library) Download(ctx context.Context, name string, match Match) (store.Entry, io.ReadCloser, error) {
	entry, file, err := l.file(ctx, name)
	if err == nil {
		if err = match.check(entry); err != nil {
			_ = file.Close()
		}
	}
	return entry, file, err
}

func (l *Library) file(ctx context.Context, name string) (store.Entry, io.ReadCloser, error) {
	if fixed := l.leaseFixed(name); fixed != nil {
		defer fixed.Release()
		return store.Entry{Name: name, Version: fixed.Version(), Bytes: int64(fixed.info.Bytes)}, io.NopCloser(bytes.NewReader(fixed.Bytes())), nil
	} else if l.Store == nil {
		return store.Entry{}, nil, absent(name)
	}
	entry, file, err := l.Store.Open(ctx, name)
	if file == nil {
		return entry, nil, cmp.Or(err, absent(name))
	}
	return entry, file, nil
}

const (
	splitAdvice = "split it into smaller indexes"
	buildAdvice = "build it beforehand with `toolsift build`, and upload the .sift file"
)

func (l *Library) fits(what string, bytes int64, advice string) error {
	if room := l.room(); bytes > room {
		return problem.TooLarge.Errorf("%s would take about %s of memory, and the service has %s; %s", what, megabytes(bytes), megabytes(room), advice)
	}
	return nil
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }

// inTurn runs work that makes an index.
func (l *Library) inTurn(ctx context.Context, work func() error) error {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}
