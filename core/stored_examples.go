package core

import (
	"context"
	"slices"

	"github.com/toolsift/toolsift/core/internal/search/align"
	"github.com/toolsift/toolsift/core/internal/teaching"
)

const rankDepth = 50

// StoredExample is an example that an index was taught.
type StoredExample struct {
	Query string   `json:"query"`
	Gold  []string `json:"gold"`
	Ranks *Ranks   `json:"ranks,omitempty"`
}

// Ranks holds the place of each of an example's ids in a search for its query, from 1. A place is 0
// if the record is not among the first 50 hits.
type Ranks struct {
	Before []int `json:"before"` // with no policy
	After  []int `json:"after"`
}

// ExamplesOptions shapes a listing of examples.
type ExamplesOptions struct {
	// Query, if set, lists only the example with the same [RequestKey].
	Query string `json:"query,omitempty"`
	// Ranks adds each example's Ranks, which costs two searches for each.
	Ranks bool `json:"ranks,omitempty"`
	// OnProgress, if set, is called between bounded steps of the work.
	OnProgress func(Progress) `json:"-"`
}

// RequestKey is the same for two queries that teaching takes as one request: those that differ only
// in case, accents, punctuation or spacing.
func RequestKey(query string) string { return align.RequestKey(query) }

// Examples lists the examples that the index was taught, oldest first. A correction has the place of the example that it replaced.
func (ix *Index) Examples(ctx context.Context, options ExamplesOptions) ([]StoredExample, error) {
	stored, wanted := teaching.Latest(ix.storedExamples()), RequestKey(options.Query)
	listed, step := []StoredExample{}, stepper(ctx, "ranking examples", options.OnProgress)
	for i, example := range stored {
		if options.Query != "" && RequestKey(example.Query) != wanted {
			continue
		}
		var ranks *Ranks
		if options.Ranks {
			err := step(i, len(stored))
			if err == nil {
				ranks, err = ix.ranksOf(example)
			}
			if err != nil {
				return nil, err
			}
		}
		listed = append(listed, StoredExample{example.Query, example.Gold, ranks})
	}
	return listed, nil
}

func (ix *Index) storedExamples() []align.Example {
	if ix.policy == nil {
		return nil
	}
	return ix.policy.Portable().Examples
}

func (ix *Index) ranksOf(example align.Example) (*Ranks, error) {
	var places [2][]int
	for i, noPolicy := range [2]bool{true, false} {
		result, err := ix.Search(example.Query, SearchOptions{K: rankDepth, Vector: example.Vector, NoPolicy: noPolicy})
		if err != nil {
			return nil, err
		}
		for _, id := range example.Gold {
			places[i] = append(places[i], 1+slices.IndexFunc(result.Hits, func(hit Hit) bool { return hit.ID == id }))
		}
	}
	return &Ranks{places[0], places[1]}, nil
}
