package indexes

import (
	"context"
	"errors"
	"slices"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/admission"
	"github.com/toolsift/toolsift/edge/internal/etag"
	"github.com/toolsift/toolsift/edge/internal/indexcache"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/store"
	"github.com/toolsift/toolsift/internal/engine"
)

// attempts is how often a write is tried while other processes keep changing the index first.
const attempts = 8

// Written describes an index after a write.
type Written struct {
	store.Entry
	Info    core.Info
	Created bool
}

// Replace makes an index from an upload. If one has that name already, it is replaced, and its teaching is kept.
func (r *Registry) Replace(ctx context.Context, name string, match etag.Match, upload Upload) (written Written, err error) {
	allowed := func(old store.Entry) error {
		if old.Bytes > 0 && match == nil {
			return etag.Required("the index", name)
		}
		return match.Check(old)
	}
	var stored storedTeaching
	prepare := func(old store.Entry, held int64) error {
		if err := allowed(old); err != nil || upload.Fresh {
			return err
		}
		return r.readTeaching(ctx, old, held, &stored)
	}
	// Checking first avoids reading an upload that would be refused, and avoids holding both files in memory at once.
	old, err := r.writable(ctx, name)
	if err == nil {
		err = prepare(old, 0)
	}
	if err != nil && !errors.Is(err, store.ErrConflict) {
		return written, err
	}
	err = r.receive(ctx, name, upload, func(body received) error {
		written, err = r.write(ctx, name, func(old store.Entry, save func(engine.Index, error) error) error {
			if err := prepare(old, body.held); err != nil {
				return err
			}
			switch {
			case core.IsIndex(body.data) && body.MustBuild:
				return core.ErrInvalid.Errorf("a .sift file is served as it was built, and takes no model, kind or field")
			case core.IsIndex(body.data):
				ix, err := r.open(ctx, body.data, body.held)
				if err != nil {
					return err
				}
				return save(r.addTeaching(ctx, name, ix, stored.teaching, body.held, 0))
			}
			return r.build(ctx, body, func(ix engine.Index, err error) error {
				if err != nil {
					return err
				}
				return save(r.addTeaching(ctx, name, ix, stored.teaching, body.held, admission.BuildCost(body.data)))
			})
		})
		return err
	})
	return written, err
}

func (r *Registry) build(ctx context.Context, body received, save func(engine.Index, error) error) error {
	release, err := r.admission.Reserve(ctx, body.held, admission.BuildCost(body.data), "building the index", admission.BuildAdvice)
	if err != nil {
		return err
	}
	defer release()
	sources, err := body.Sources(body.data)
	if err != nil {
		return err
	}
	return save(r.Runtime.Build(ctx, core.BuildOptions{Sources: sources, Model: body.Model}))
}

// ReplaceSource puts an upload in an index under a label, and makes the index if there is none.
func (r *Registry) ReplaceSource(ctx context.Context, name, label string, match etag.Match, upload Upload) (written Written, err error) {
	if _, err := r.writable(ctx, name); err != nil {
		return written, err
	}
	err = r.receive(ctx, name, upload, func(body received) error {
		if core.IsIndex(body.data) {
			return core.ErrInvalid.Errorf("a .sift file is a whole index, and can't be one source of another")
		}
		written, err = r.write(ctx, name, func(old store.Entry, save func(engine.Index, error) error) error {
			if old.Bytes == 0 && match == nil {
				return r.build(ctx, body, save)
			}
			return r.derive(ctx, old, match, body.held, admission.BuildCost(body.data), func(base *indexcache.Lease) error {
				if match == nil && slices.ContainsFunc(base.Info().Sources, func(s core.SourceInfo) bool { return s.Label == label }) {
					return etag.Required("the source", label)
				}
				sources, err := body.Sources(body.data)
				if err != nil {
					return err
				}
				return save(base.Update(ctx, core.Change{Replace: sources}))
			})
		})
		return err
	})
	return written, err
}

// Change calls change with an index and an upload, which may be empty, and stores the index that it returns.
// It calls change again if another process writes first.
func (r *Registry) Change(ctx context.Context, name string, match etag.Match, upload Upload, change func(engine.Index, []byte) (engine.Index, error)) (written Written, err error) {
	if _, err := r.writable(ctx, name); err != nil {
		return written, err
	}
	err = r.receive(ctx, name, upload, func(body received) error {
		written, err = r.write(ctx, name, func(old store.Entry, save func(engine.Index, error) error) error {
			if old.Bytes == 0 {
				return notFound(name)
			}
			return r.derive(ctx, old, match, body.held, admission.BuildCost(body.data), func(base *indexcache.Lease) error { return save(change(base, body.data)) })
		})
		return err
	})
	return written, err
}

// Delete removes an index.
func (r *Registry) Delete(ctx context.Context, name string, match etag.Match) error {
	_, err := r.write(ctx, name, func(old store.Entry, save func(engine.Index, error) error) error {
		if old.Bytes == 0 {
			return notFound(name)
		}
		return save(nil, match.Check(old))
	})
	return err
}

// derive calls work with the version of the index that old describes, after reserving the memory to change it.
func (r *Registry) derive(ctx context.Context, old store.Entry, match etag.Match, held, more int64, work func(*indexcache.Lease) error) error {
	const what = "changing the index"
	if err := match.Check(old); err != nil {
		return err
	}
	base, err := r.leaseToCopy(ctx, old, held, what, admission.BuildAdvice)
	if errors.Is(err, core.ErrNotFound) {
		return store.ErrConflict
	} else if err != nil {
		return err
	}
	defer base.Release()
	if base.Version() != old.Version {
		return store.ErrConflict
	}
	release, err := r.admission.Reserve(ctx, held+base.claimed, more+admission.RebuildCost(base.Info()), what, admission.BuildAdvice)
	if err != nil {
		return err
	}
	defer release()
	return work(base.Lease)
}

func (r *Registry) writable(ctx context.Context, name string) (store.Entry, error) {
	if entry, isPinned := r.pinnedEntry(name); isPinned {
		return entry, problem.Forbidden.Errorf("the index %q is the one that the service was started with, and no request changes it; use another name", name)
	} else if r.Store == nil {
		return entry, problem.Forbidden.Errorf("the service has no storage, so it takes no writes")
	}
	return r.Store.Stat(ctx, name)
}

// write calls attempt with the stored entry, and calls it again if another process writes first. The attempt ends
// by calling save with the new index, or with nil to delete the file.
func (r *Registry) write(ctx context.Context, name string, attempt func(old store.Entry, save func(engine.Index, error) error) error) (written Written, err error) {
	for range attempts {
		old, err := r.writable(ctx, name)
		if err != nil {
			return written, err
		}
		err = attempt(old, func(ix engine.Index, err error) error {
			if err == nil {
				written, err = r.commit(ctx, old, ix)
			}
			return err
		})
		if !errors.Is(err, store.ErrConflict) {
			return written, err
		}
	}
	return written, problem.Conflict.Errorf("other writes changed the index %q first, %d times over, and this one wasn't made; send it again", name, attempts)
}

func (r *Registry) commit(ctx context.Context, old store.Entry, ix engine.Index) (written Written, err error) {
	var data []byte
	if ix != nil {
		data, written.Info, written.Created = ix.Bytes(), ix.Info(), old.Bytes == 0
	}
	err = r.admission.Fits("serving the index", indexcache.Cost(int64(len(data))), admission.SplitAdvice)
	if err == nil {
		written.Entry, err = r.Store.Put(ctx, old, data)
	}
	if err != nil {
		if ix != nil {
			ix.Close()
		}
		return written, err
	}
	if ix != nil {
		r.cache.Put(indexcache.Key{Name: old.Name, Version: written.Version}, ix).Release()
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.writes++
	r.rememberStat(written.Entry)
	return written, nil
}
