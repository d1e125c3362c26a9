package core

import (
	"context"
	"slices"

	"github.com/toolsift/toolsift/core/internal/metrics"
)

// outcome is how one search of an evaluation went.
type outcome struct {
	style                    string
	scores                   []metrics.Scores // at each depth, or nil if no record serves the query
	first, noMatch, fellBack bool
}

func (ix *Index) outcomeOf(ctx context.Context, example *Example, depths []int, options EvaluateOptions) (_ outcome, err error) {
	var right []string
	if !example.unserved() {
		if right, err = ix.goldOf(example); err != nil {
			return outcome{}, err
		}
	}
	needs, err := ix.needsOf(example)
	if err != nil {
		return outcome{}, err
	}
	search := SearchOptions{K: slices.Max(depths), Mode: options.Mode, Context: example.Context, Vector: example.Vector, NoPolicy: options.NoPolicy}
	found, err := ix.SearchWithLLM(ctx, options.LLM, example.Query, search)
	if err != nil {
		return outcome{}, err
	}
	result := outcome{style: example.Style, noMatch: found.NoMatch, fellBack: found.Rewrite != nil && found.Rewrite.Fallback != ""}
	if len(right) == 0 {
		return result, nil
	}
	ranking, anyRight := convertAll(found.Hits, func(hit Hit) string { return hit.ID }), [][]string{right}
	result.first = metrics.OfChoices(1, ranking, anyRight).Hit > 0
	for _, k := range depths {
		scores := metrics.OfChoices(k, ranking, needs)
		scores.Hit = metrics.OfChoices(k, ranking, anyRight).Hit
		result.scores = append(result.scores, scores)
	}
	return result, nil
}

// summaryOf gives 0 for a share of no queries.
func summaryOf(outcomes []outcome, depths []int) StyleMetrics {
	sums := make([]metrics.Scores, len(depths))
	var unserved, first, falseNoMatch, trueNoMatch int
	for _, o := range outcomes {
		for at, scores := range o.scores {
			sums[at].Add(scores)
		}
		if o.scores == nil {
			unserved++
		}
		if o.first {
			first++
		}
		if o.noMatch && o.scores == nil {
			trueNoMatch++
		} else if o.noMatch {
			falseNoMatch++
		}
	}
	served := len(outcomes) - unserved
	share := func(part, whole int) float64 { return 100 * float64(part) / float64(max(whole, 1)) }
	return StyleMetrics{
		Queries: len(outcomes), Unserved: unserved, First: share(first, served), Metrics: meansOf(depths, sums, max(served, 1)),
		NoMatch:      share(falseNoMatch+trueNoMatch, len(outcomes)),
		FalseNoMatch: share(falseNoMatch, served), MissedNoMatch: share(unserved-trueNoMatch, unserved),
	}
}

func stylesOf(outcomes []outcome, depths []int) []StyleMetrics {
	var styles []string
	byStyle := map[string][]outcome{}
	for _, o := range outcomes {
		if o.style != "" && byStyle[o.style] == nil {
			styles = append(styles, o.style)
		}
		byStyle[o.style] = append(byStyle[o.style], o)
	}
	var summaries []StyleMetrics
	for _, style := range styles {
		summary := summaryOf(byStyle[style], depths)
		summary.Style = style
		summaries = append(summaries, summary)
	}
	return summaries
}
