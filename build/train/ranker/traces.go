package main

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/toolsift/toolsift/core/internal/search/rank"
)

const tracedPicks = 4

// writeTraces writes floats for each training query. First come its weight, its profile, whether it sets
// the cutoffs, its number of gold records, of candidates and of picks. Then come the candidates' inputs,
// which of them are gold, the picks, and the pick features before each pick but the first.
func writeTraces(out io.Writer, runs []*run) error {
	type group struct{ family, model string }
	sizes := map[group]int{}
	for _, r := range runs {
		sizes[group{r.Family, r.model}] += len(r.queries)
	}
	for _, r := range runs {
		weight := r.Share / float32(sizes[group{r.Family, r.model}])
		for i := 0; i < len(r.queries) && weight > 0; i++ {
			trace := r.searcher.Trace(r.plans[i], tracedPicks)
			if len(trace.Records) == 0 {
				continue
			}
			if err := binary.Write(out, binary.LittleEndian, r.floatsOf(&r.queries[i], trace, weight)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) floatsOf(q *query, trace rank.Trace, weight float32) []float32 {
	setsCutoffs := r.isPool() && q.Style != "indirect" && q.Style != "name" || r.searcher.Index.ToolCount == 0
	values := []float32{
		weight, float32(r.searcher.Profile()), oneIf(setsCutoffs),
		float32(len(q.Gold)), float32(len(trace.Records)), float32(len(trace.Picks)),
	}
	values = append(values, trace.Inputs...)
	for _, record := range trace.Records {
		values = append(values, oneIf(r.isGold(q, record)))
	}
	for _, pick := range trace.Picks {
		values = append(values, float32(pick))
	}
	return append(values, slices.Concat(trace.PickFeatures...)...)
}

func oneIf(holds bool) float32 {
	if holds {
		return 1
	}
	return 0
}
