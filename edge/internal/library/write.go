package library

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/store"
	"github.com/toolsift/toolsift/internal/engine"
)

// A write is tried this often while other processes keep changing the index first.
const attempts = 8

// Written tells what a write left.
type Written struct {
	store.Entry
	Info    core.Info
	Created bool
}

// Replace makes an index of an upload, in place of any with its name, and keeps what that was taught.
func (l *Library) Replace(ctx context.Context, name string, match Match, upload Upload) (written Written, err error) {
	allowed := func(old store.Entry) error {
		if old.Bytes > 0 && match == nil {
			return needsMatch("the index", name)
		}
		return match.check(old)
	}
	var stored storedTeaching
	prepare := func(old store.Entry, held int64) error {
		if err := allowed(old); err != nil || upload.Fresh {
			return err
		}
		return l.readTeaching(ctx, old, held, &stored)
	}
	// Doing this first spares an upload that would be refused, and the memory to hold both files at once.
	old, err := l.writable(ctx, name)
	if err == nil {
		err = prepare(old, 0)
	}
	if err != nil && !errors.Is(err, store.ErrConflict) {
		return written, err
	}
	err = l.receive(ctx, upload, func(body received) error {
		written, err = l.write(ctx, name, func(old store.Entry, keep func(engine.Index, error) error) error {
			if err := prepare(old, body.held); err != nil {
				return err
			}
			switch {
			case core.IsIndex(body.data) && body.MustBuild:
				return core.ErrInvalid.Errorf("a .sift file is served as it was built, and takes no model, kind or field")
			case core.IsIndex(body.data):
				ix, err := l.open(ctx, body.data)
				if err != nil {
					return err
				}
				return keep(l.addTeaching(ctx, name, ix, stored.teaching, body.held, 0))
			}
			return l.build(ctx, body, func(ix engine.Index, err error) error {
				if err != nil {
					return err
				}
				return keep(l.addTeaching(ctx, name, ix, stored.teaching, body.held, buildCost(body.data)))
			})
		})
		return err
	})
	return written, err
}

func (l *Library) build(ctx context.Context, body received, keep func(engine.Index, error) error) error {
	release, err := l.reserveBeside(ctx, nil, body.held, buildCost(body.data), "building the index", buildAdvice)
	if err != nil {
		return err
	}
	defer release()
	sources, err := body.Sources(body.data)
	if err != nil {
		return err
	}
	return keep(l.Runtime.Build(ctx, core.BuildOptions{Sources: sources, Model: body.Model}))
}

// ReplaceSource puts an upload in an index under a label, and makes the index if there is none.
func (l *Library) ReplaceSource(ctx context.Context, name, label string, match Match, upload Upload) (written Written, err error) {
	if _, err := l.writable(ctx, name); err != nil {
		return written, err
	}
	err = l.receive(ctx, upload, func(body received) error {
		if core.IsIndex(body.data) {
			return core.ErrInvalid.Errorf("a .sift file is a whole index, and can't be one source of another")
		}
		written, err = l.write(ctx, name, func(old store.Entry, keep func(engine.Index, error) error) error {
			if old.Bytes == 0 && match == nil {
				return l.build(ctx, body, keep)
			}
			return l.derive(ctx, old, match, body.held, buildCost(body.data), func(base *Lease) error {
				if match == nil && slices.ContainsFunc(base.info.Sources, func(s core.SourceInfo) bool { return s.Label == label }) {
					return needsMatch("the source", label)
				}
				sources, err := body.Sources(body.data)
				if err != nil {
					return err
				}
				return keep(base.Update(ctx, core.Change{Replace: sources}))
			})
		})
		return err
	})
	return written, err
}

// Change replaces an index with what change makes of it and of an upload, which may be empty.
// It runs change again if another process writes first.
func (l *Library) Change(ctx context.Context, name string, match Match, upload Upload, change func(engine.Index, []byte) (engine.Index, error)) (written Written, err error) {
	if _, err := l.writable(ctx, name); err != nil {
		return written, err
	}
	err = l.receive(ctx, upload, func(body received) error {
		written, err = l.write(ctx, name, func(old store.Entry, keep func(engine.Index, error) error) error {
			if old.Bytes == 0 {
				return absent(name)
			}
			return l.derive(ctx, old, match, body.held, buildCost(body.data), func(base *Lease) error { return keep(change(base, body.data)) })
		})
		return err
	})
	return written, err
}

// Delete removes an index.
func (l *Library) Delete(ctx context.Context, name string, match Match) error {
	_, err := l.write(ctx, name, func(old store.Entry, keep func(engine.Index, error) error) error {
		if old.Bytes == 0 {
			return absent(name)
		}
		return keep(nil, match.check(old))
	})
	return err
}

// derive lends work the index as old describes it, with the memory to make another from it.
func (l *Library) derive(ctx context.Context, old store.Entry, match Match, held, more int64, work func(*Lease) error) error {
	const what = "changing the index"
	if err := cmp.Or(match.check(old), l.fits(what, held+costOf(old.Bytes), buildAdvice)); err != nil {
		return err
	}
	base, err := l.lease(ctx, old)
	if errors.Is(err, core.ErrNotFound) {
		return store.ErrConflict
	} else if err != nil {
		return err
	}
	defer base.Release()
	if base.Version() != old.Version {
		return store.ErrConflict
	}
	release, err := l.reserveBeside(ctx, base, held, more+rebuildCost(base.info), what, buildAdvice)
	if err != nil {
		return err
	}
	defer release()
	return work(base)
}

func (l *Library) writable(ctx context.Context, name string) (store.Entry, error) {
	if entry, isFixed := l.fixedEntry(name); isFixed {
		return entry, problem.Forbidden.Errorf("the index %q is the one that the service was started with, and no request changes it; use another name", name)
	} else if l.Store == nil {
		return entry, problem.Forbidden.Errorf("the service has no storage, so it takes no writes")
	}
	return l.Store.Stat(ctx, name)
}

// write runs attempt on the file as it is now. Its keep stores an index, or deletes the file for nil.
func (l *Library) write(ctx context.Context, name string, attempt func(old store.Entry, keep func(engine.Index, error) error) error) (written Written, err error) {
	for range attempts {
		old, err := l.writable(ctx, name)
		if err != nil {
			return written, err
		}
		err = attempt(old, func(ix engine.Index, err error) error {
			if err == nil {
				written, err = l.commit(ctx, old, ix)
			}
			return err
		})
		if !errors.Is(err, store.ErrConflict) {
			return written, err
		}
	}
	return written, problem.Conflict.Errorf("other writes changed the index %q first, %d times over, and this one wasn't made; send it again", name, attempts)
}

func (l *Library) commit(ctx context.Context, old store.Entry, ix engine.Index) (written Written, err error) {
	var data []byte
	if ix != nil {
		data, written.Info, written.Created = ix.Bytes(), ix.Info(), old.Bytes == 0
	}
	if err = l.fits("serving the index", costOf(int64(len(data))), splitAdvice); err == nil {
		written.Entry, err = l.Store.Put(ctx, old, data)
	}
	if err != nil {
		if ix != nil {
			ix.Close()
		}
		return written, err
	}
	if ix != nil {
		l.shelf.put(key{old.Name, written.Version, ""}, ix).Release()
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.writes++
	l.saw(written.Entry)
	return written, nil
}
