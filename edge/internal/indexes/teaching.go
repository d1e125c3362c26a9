package indexes

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/admission"
	"github.com/toolsift/toolsift/edge/internal/etag"
	"github.com/toolsift/toolsift/edge/internal/indexcache"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/store"
	"github.com/toolsift/toolsift/internal/engine"
)

const (
	freshAdvice    = "to discard it, send the upload with ?fresh"
	untaughtCopy   = "copying the index without what it was taught"
	untaughtAdvice = "download it with a token that can write"
	// Adding or removing teaching copies the file once for the policy and once for the agent.
	teachingCopies = 2
)

// SharedThread is a Runtime on whose one thread long work must pause for other requests.
type SharedThread interface {
	YieldWhileTeaching(context.Context) func(core.Progress)
}

// storedTeaching is what one version of a stored index was taught.
type storedTeaching struct {
	version  string
	teaching *core.Teaching
}

// readTeaching sets known to what the version in old was taught. It reads the file and not a loaded
// index, since the service may lack the file's model.
func (r *Registry) readTeaching(ctx context.Context, old store.Entry, held int64, known *storedTeaching) error {
	if old.Bytes == 0 {
		*known = storedTeaching{}
	}
	if old.Bytes == 0 || known.version == old.Version {
		return nil
	}
	release, err := r.admission.Reserve(ctx, held, indexcache.Cost(old.Bytes), "reading what the index was taught", freshAdvice)
	if err != nil {
		return err
	}
	defer release()
	entry, file, err := r.Store.Open(ctx, old.Name)
	if file == nil {
		return cmp.Or(err, store.ErrConflict)
	}
	defer file.Close()
	if entry.Version != old.Version {
		return store.ErrConflict
	}
	data, err := admission.ReadFull(file, entry.Bytes)
	if err != nil {
		return err
	}
	teaching, err := core.ReadTeaching(data)
	if err != nil {
		return cantKeep(old.Name, err)
	}
	*known = storedTeaching{old.Version, teaching}
	if entry.Bytes > r.admission.LargeBytes() {
		runtime.GC() // so that the upload can take the file's place in a Worker's memory
	}
	return nil
}

func cantKeep(name string, cause error) error {
	return problem.Conflict.Errorf("what the index %q was taught can't be kept: %v; %s", name, cause, freshAdvice)
}

// addTeaching takes ownership of ix, and returns it with the teaching of the index that it will replace. The caller
// has reserved held bytes for the upload, and spare bytes that building ix no longer needs.
func (r *Registry) addTeaching(ctx context.Context, name string, ix engine.Index, teaching *core.Teaching, held, spare int64) (engine.Index, error) {
	if teaching == nil {
		return ix, nil
	}
	model, err := r.ModelFor(ix.Info().Model)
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
	release, err := r.admission.Reserve(ctx, held+spare, more, "keeping what the index was taught", advice)
	if err != nil {
		return nil, err
	}
	defer release()
	var options core.ApplyOptions
	if shared, sharesThread := r.Runtime.(SharedThread); sharesThread {
		options.OnProgress = shared.YieldWhileTeaching(ctx)
	}
	taught, err := own.AddTeaching(ctx, teaching, options)
	if errors.Is(err, core.ErrMismatch) {
		return nil, cantKeep(name, err)
	} else if err != nil {
		return nil, err
	}
	return r.Runtime.Open(ctx, taught.Bytes(), model)
}

// DownloadUntaught returns the file of some groups' records, or of all for nil, without anything that the index was taught.
func (r *Registry) DownloadUntaught(ctx context.Context, name string, match etag.Match, groups []string) (store.Entry, io.ReadCloser, error) {
	ix, err := r.OpenPart(ctx, name, match, groups)
	if err != nil {
		return store.Entry{}, nil, err
	}
	taught, untaughtKey := isTaught(ix.Info()), ix.Key()
	if !taught && groups == nil {
		// The stored file will do only if nothing has been taught since.
		entry, file, err := r.file(ctx, name)
		if err == nil && entry.Version == ix.Version() {
			ix.Release()
			return entry, file, nil
		} else if err == nil {
			_ = file.Close()
		}
	}
	if taught {
		ix.Release() // a write may need its memory while this waits for room
		untaughtKey.Groups += untaughtMark
		ix, err = r.cache.GetOrLoad(ctx, untaughtKey, func() (*indexcache.Lease, error) { return r.makeUntaught(ctx, name, match, groups) })
		if err != nil {
			return store.Entry{}, nil, err
		}
	}
	defer ix.Release()
	data := ix.Bytes()
	return store.Entry{Name: name, Version: store.VersionOf(data), Bytes: int64(len(data))}, io.NopCloser(bytes.NewReader(data)), nil
}

// untaughtMark is added to a cache key's groups to name the copy that has no teaching.
const untaughtMark = " untaught"

func isTaught(info core.Info) bool { return info.Policy != nil || info.Trained }

func (r *Registry) makeUntaught(ctx context.Context, name string, match etag.Match, groups []string) (untaught *indexcache.Lease, err error) {
	err = r.admission.WhenRoom(ctx, func() error {
		entry, err := r.stat(ctx, name, match)
		if err != nil {
			return err
		}
		base, err := r.leasePartToCopy(ctx, entry, groups)
		if err != nil {
			return err
		}
		defer base.Release()
		release, err := r.admission.Reserve(ctx, base.claimed, teachingCopies*int64(base.Info().Bytes), untaughtCopy, untaughtAdvice)
		if err != nil {
			return err
		}
		defer release()
		ix, err := base.WithPolicy(ctx, nil, nil)
		if err == nil {
			untaught = r.cache.Put(indexcache.Key{Name: name, Version: base.Version(), Groups: base.Key().Groups + untaughtMark}, ix)
		}
		return err
	})
	return untaught, err
}

// leasePartToCopy is leaseToCopy for some groups' records, or for all if groups is nil.
func (r *Registry) leasePartToCopy(ctx context.Context, entry store.Entry, groups []string) (original, error) {
	if groups == nil {
		return r.leaseToCopy(ctx, entry, 0, untaughtCopy, untaughtAdvice)
	}
	part, err := r.makePart(ctx, entry, groups)
	if err != nil {
		return original{}, err
	}
	unclaim, err := r.admission.Claim(0, part.Cost(), untaughtCopy, untaughtAdvice)
	if err != nil {
		part.Release()
	}
	return original{part, part.Cost(), unclaim}, err
}
