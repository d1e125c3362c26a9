package align

import (
	"slices"

	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/search/rank"
	"github.com/toolsift/toolsift/core/internal/section"
)

// The weights are a few numbers that say how far to trust examples in general, so one more example among many
// hardly moves them. What it says of its own tools counts as soon as it is stored.
const (
	// With fewer examples than this, each one matters to the weights, and training is quick.
	minToKeepWeights = 20
	// The weights are kept until the examples or the catalog have changed by one part in this many. The
	// training that each example pays for, on average, then doesn't grow with their number.
	retrainingParts = 10
)

// training describes the run that made a policy's weights.
type training struct {
	seed              uint64
	examples, records uint64
	since             uint64 // how many examples were added or corrected after it
	// requests has the requestHash of each stored example, so that adding one needn't read the others.
	requests []uint64
}

func getTraining(f *section.File, examples int) *training {
	if _, found := f.Find("QFIT"); !found {
		return nil
	}
	run, requests := section.Get[uint64](f, "QFIT", 4), section.Get[uint64](f, "QREQ", examples)
	if !f.Check(run != nil && max(run[1], run[3]) <= MaxExamples, "QFIT") {
		return nil
	}
	return &training{run[0], run[1], run[2], run[3], requests}
}

func (t *training) put(w *section.Writer) {
	section.Put(w, "QFIT", []uint64{t.seed, t.examples, t.records, t.since})
	section.Put(w, "QREQ", t.requests)
}

// isCurrent reports whether training with a seed, on a catalog of some size, would give much the same weights.
func (t *training) isCurrent(seed, records uint64) bool {
	drift := max(records, t.records) - min(records, t.records)
	fewChanges := t.since <= t.examples/retrainingParts && drift <= t.records/retrainingParts
	return seed == t.seed && fewChanges
}

// Extend returns the index with examples added to those of its policy, or in place of those with the same request,
// and with the same weights. It embeds only the given examples, whose requests must differ. It returns no index if training is due.
func (t Target) Extend(old *Policy, given []Example, seed uint64, force bool) (*index.Index, Report, error) {
	if old.training == nil {
		return nil, Report{}, nil
	}
	last, worse := *old.training, len(old.values) == 0
	last.since += uint64(len(given))
	tooMany := old.goldIDs.Len()+len(given) > MaxExamples
	if !last.isCurrent(seed, uint64(t.Index.Len())) || force && worse || tooMany {
		return nil, Report{}, nil
	}
	ranker, plans, err := t.read(given)
	stored := old.examples.queries
	// Every stored query has a vector, or none has.
	if err != nil || (ranker.Mode == rank.Hybrid) != (stored.Dims > 0) {
		return nil, Report{}, err
	}
	next, places := old.withoutQueries(), make([]int, len(given))
	last.requests = slices.Clip(last.requests) // it is a view of the file, which append must not write to
	for i, example := range given {
		request := requestHash(example.Query)
		at, corrects := old.requests()[request]
		if !corrects {
			at = int32(len(next.Examples))
			next.Examples, last.requests = append(next.Examples, example), append(last.requests, request)
		}
		places[i], next.Examples[at] = int(at), example
	}
	draft := index.NewDraft(nil)
	if err := draft.AddIndex(stored, nil); err != nil {
		return nil, Report{}, err
	}
	queries, err := addQueries(draft, given, plans, stored.Dims, func(i int) int { return places[i] })
	if err != nil {
		return nil, Report{}, err
	}
	extended, err := install(t.Index, queries, next, &last)
	return extended, Report{SinceTraining: int(last.since), ClearlyWorse: worse}, err
}
