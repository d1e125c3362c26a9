package indexes

import (
	"cmp"
	"context"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/admission"
	"github.com/toolsift/toolsift/edge/internal/indexcache"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/store"
	"github.com/toolsift/toolsift/internal/engine"
)

const (
	reembedding   = "embedding the index again, for this release's model,"
	reembedAdvice = "run `toolsift build FILE.sift -o FILE.sift` on its file, and upload or bundle the result"
)

// inspect returns the model to open a file with, and the memory that opening takes beside the file. That is 0
// unless another version of the model built it.
func (r *Registry) inspect(data []byte) (model *core.Model, work int64, err error) {
	wanted, err := core.ModelOf(data)
	if err != nil {
		return nil, 0, err
	}
	model, err = r.ModelFor(wanted)
	if model == nil || model.Info().Fingerprint == wanted.Fingerprint {
		return model, 0, err
	}
	bare, err := core.Open(data, nil)
	if err != nil {
		return nil, 0, err
	}
	return model, admission.RebuildCost(bare.Info()), nil
}

// open opens a file that takes held bytes of the budget.
func (r *Registry) open(ctx context.Context, data []byte, held int64) (engine.Index, error) {
	model, work, err := r.inspect(data)
	if err != nil {
		return nil, err
	}
	if work > 0 {
		release, err := r.admission.Reserve(ctx, held, work, reembedding, reembedAdvice)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	return r.Runtime.Open(ctx, data, model)
}

// load reads a stored index into the cache, for a caller that holds some bytes of the budget. Two loads must not
// each wait for memory while they hold a file, so one that finds that it needs more lets go and starts again.
func (r *Registry) load(ctx context.Context, name string, held int64) (*indexcache.Lease, error) {
	for work := int64(0); ; {
		lease, needed, err := r.tryLoad(ctx, name, held, work)
		if lease != nil || err != nil {
			return lease, err
		}
		work = needed
	}
}

// tryLoad reserves work bytes beside the file. If opening takes more, it returns only that amount.
func (r *Registry) tryLoad(ctx context.Context, name string, held, work int64) (*indexcache.Lease, int64, error) {
	entry, file, err := r.Store.Open(ctx, name)
	if file == nil {
		return nil, 0, cmp.Or(err, notFound(name))
	}
	defer file.Close()
	what, advice := "serving the index", admission.SplitAdvice
	if work > 0 {
		what, advice = reembedding, reembedAdvice
	}
	if held > 0 && work > 0 { // a write has claimed only the file's memory
		unclaim, err := r.admission.Claim(held+indexcache.Cost(entry.Bytes), work, what, advice)
		if err != nil {
			return nil, 0, err
		}
		defer unclaim()
	}
	release, err := r.admission.ReserveToLoad(ctx, held, indexcache.Cost(entry.Bytes)+work, what, advice)
	if err != nil {
		return nil, 0, err
	}
	defer release()
	data, err := admission.ReadFull(file, entry.Bytes)
	if err != nil {
		return nil, 0, err
	}
	model, needed, err := r.inspect(data)
	if needed > work {
		return nil, needed, nil
	}
	var ix engine.Index
	if err == nil {
		ix, err = r.Runtime.Open(ctx, data, model)
	}
	if err != nil {
		return nil, 0, cmp.Or(ctx.Err(), error(problem.Internal.Errorf("the stored index %q can't be opened: %v", name, err)))
	}
	return r.keep(entry, ix), 0, nil
}

// keep caches an index under the version of its stored file, even if it was embedded again. A read changes no file.
func (r *Registry) keep(entry store.Entry, ix engine.Index) *indexcache.Lease {
	r.mutex.Lock()
	if r.stats[entry.Name].Version != entry.Version {
		r.stats[entry.Name] = cachedStat{Entry: entry} // with no time, so that the next request asks again
	}
	r.mutex.Unlock()
	return r.cache.Put(indexcache.Key{Name: entry.Name, Version: entry.Version}, ix)
}
