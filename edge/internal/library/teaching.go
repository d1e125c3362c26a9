package library

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/store"
	"github.com/toolsift/toolsift/internal/engine"
)

const (
	freshAdvice = "to discard it, send the upload with ?fresh"
	// Adding or removing teaching copies the file once for the policy and once for the agent.
	teachingCopies = 2
)

// storedTeaching is what one version of a stored index was taught.
type storedTeaching struct {
	version  string
	teaching *core.Teaching
}

// readTeaching brings known up to the version that old describes. It reads the file and not a loaded
// index, since the service may lack the file's model.
func (l *Library) readTeaching(ctx context.Context, old store.Entry, held int64, known *storedTeaching) error {
	if old.Bytes == 0 {
		*known = storedTeaching{}
	}
	if old.Bytes == 0 || known.version == old.Version {
		return nil
	}
	release, err := l.reserveBeside(ctx, nil, held, costOf(old.Bytes), "reading what the index was taught", freshAdvice)
	if err != nil {
		return err
	}
	defer release()
	entry, file, err := l.Store.Open(ctx, old.Name)
	if file == nil {
		return cmp.Or(err, store.ErrConflict)
	}
	defer file.Close()
	if entry.Version != old.Version {
		return store.ErrConflict
	}
	data, err := readAll(file, entry.Bytes)
	if err != nil {
		return err
	}
	teaching, err := core.ReadTeaching(data)
	if err != nil {
		return cantKeep(old.Name, err)
	}
	*known = storedTeaching{old.Version, teaching}
	if entry.Bytes > intakeOf(l.Budget) {
		runtime.GC() // so that the upload can take the file's place in a Worker's memory
	}
	return nil
}

func cantKeep(name string, cause error) error {
	return problem.Conflict.Errorf("what the index %q was taught can't be kept: %v; %s", name, cause, freshAdvice)
}

// addTeaching takes over ix, and returns it with the teaching of the index that it will replace. Beside
// the upload, the caller holds spare bytes that building ix no longer needs.
func (l *Library) addTeaching(ctx context.Context, name string, ix engine.Index, teaching *core.Teaching, held, spare int64) (engine.Index, error) {
	if teaching == nil {
		return ix, nil
	}
	model, err := l.ModelFor(ix.Info().Model)
	var own *core.Index
	if err == nil {
		own, err = core.Open(ix.Bytes(), model)
	}
	if err == nil && own.HasTeaching(teaching) {
		return ix, nil
	}
	defer ix.Close()
	if err != nil {
		return nil, err
	}
	const advice = "download the index, write the new one over that file with `toolsift build`, and upload the result"
	more := max(0, teachingCopies*int64(len(own.Bytes()))-spare)
	release, err := l.reserveBeside(ctx, nil, held+spare, more, "keeping what the index was taught", advice)
	if err != nil {
		return nil, err
	}
	defer release()
	taught, err := own.AddTeaching(ctx, teaching, core.ApplyOptions{})
	if errors.Is(err, core.ErrMismatch) {
		return nil, cantKeep(name, err)
	} else if err != nil {
		return nil, err
	}
	return l.Runtime.Open(ctx, taught.Bytes(), model)
}

// DownloadUntaught returns the file of some groups' records, or of all for nil, without anything that the index was taught.
func (l *Library) DownloadUntaught(ctx context.Context, name string, match Match, groups []string) (store.Entry, io.ReadCloser, error) {
	ix, err := l.OpenPart(ctx, name, match, groups)
	if err != nil {
		return store.Entry{}, nil, err
	}
	taught, untaughtKey := isTaught(ix.info), ix.key
	if !taught && groups == nil {
		// The stored file will do only if nothing has been taught since.
		entry, file, err := l.file(ctx, name)
		if err == nil && entry.Version == ix.Version() {
			ix.Release()
			return entry, file, nil
		} else if err == nil {
			_ = file.Close()
		}
	}
	if taught {
		ix.Release() // a write may need its memory before this gets its turn
		untaughtKey.groups += untaughtMark
		if ix, err = l.shelf.take(ctx, untaughtKey, func() (*Lease, error) { return l.makeUntaught(ctx, name, match, groups) }); err != nil {
			return store.Entry{}, nil, err
		}
	}
	defer ix.Release()
	data := ix.Bytes()
	return store.Entry{Name: name, Version: store.VersionOf(data), Bytes: int64(len(data))}, io.NopCloser(bytes.NewReader(data)), nil
}

// untaughtMark ends the groups in the key of a copy with no teaching, which all its readers share.
const untaughtMark = " untaught"

func isTaught(info core.Info) bool { return info.Policy != nil || info.Trained }

func (l *Library) makeUntaught(ctx context.Context, name string, match Match, groups []string) (untaught *Lease, err error) {
	err = l.inTurn(ctx, func() error {
		entry, err := l.stat(ctx, name, match)
		if err != nil {
			return err
		}
		var base *Lease
		if groups == nil {
			base, err = l.lease(ctx, entry)
		} else {
			base, err = l.makePart(ctx, entry, groups)
		}
		if err != nil {
			return err
		}
		defer base.Release()
		const what = "copying the index without what it was taught"
		release, err := l.reserveBeside(ctx, base, 0, teachingCopies*int64(base.info.Bytes), what, "download it with a token that can write")
		if err != nil {
			return err
		}
		defer release()
		ix, err := base.WithPolicy(ctx, nil, nil)
		if err == nil {
			untaught = l.shelf.put(key{name, base.Version(), base.key.groups + untaughtMark}, ix)
		}
		return err
	})
	return untaught, err
}
