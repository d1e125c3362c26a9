package core

import (
	"cmp"
	"context"
	"slices"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/metrics"
)

// EvaluateOptions shapes an evaluation.
type EvaluateOptions struct {
	// K lists the depths to score at: 5 and 10 if it is empty.
	K        []int `json:"k,omitempty"`
	Mode     Mode  `json:"mode,omitempty"`
	NoPolicy bool  `json:"noPolicy,omitempty"`
	// Tools names the tools that the agent may call. With nil it may call all.
	Tools []string `json:"tools,omitzero"`
	// LLM, if set, is the agent's policy where there are answers, and else rewrites each query.
	LLM LLM `json:"-"`
	// OnProgress, if set, is called between bounded steps of the work.
	OnProgress func(Progress) `json:"-"`
}

// Evaluation is how well an index answers labelled queries. Its figures are percentages.
type Evaluation struct {
	Queries   int       `json:"queries"`
	NoMatch   float64   `json:"noMatch"`
	Fallbacks int       `json:"fallbacks,omitempty"` // how many queries the LLM failed on
	Metrics   []Metrics `json:"metrics"`             // of one search, over the queries that have gold records
	// Answers is the agent's, if the index has documents and some example has an answer.
	Answers []AnswerMetrics `json:"answers,omitempty"`
}

// Metrics are the means over queries at one depth, as percentages.
type Metrics struct {
	K int `json:"k"`
	// Sufficiency counts the queries whose hits hold every gold record.
	Sufficiency float64 `json:"sufficiency"`
	Recall      float64 `json:"recall"`
	NDCG        float64 `json:"ndcg"` // with binary gains
}

// Evaluate searches for each example and scores the hits against its gold records. Where examples
// have answers, it also asks them.
func (ix *Index) Evaluate(ctx context.Context, examples []Example, options EvaluateOptions) (Evaluation, error) {
	depths := slices.Compact(slices.Sorted(slices.Values(options.K)))
	if len(depths) == 0 {
		depths = []int{5, 10}
	}
	if len(examples) == 0 || depths[0] < 1 {
		return Evaluation{}, fault.Invalid.Errorf("an evaluation needs examples, and depths of 1 or more")
	}
	result, err := Evaluation{Queries: len(examples)}, error(nil)
	asks := ix.needDocuments() == nil && slices.ContainsFunc(examples, func(e Example) bool { return e.Answer != "" })
	if asks {
		if result.Answers, result.Fallbacks, err = ix.gradeAnswers(ctx, examples, depths, options); err != nil {
			return Evaluation{}, err
		}
		options.LLM = nil
	}
	sums, searched := make([]metrics.Scores, len(depths)), 0
	step := stepper(ctx, "evaluating", options.OnProgress)
	for i := range examples {
		example := &examples[i]
		if asks && len(example.Gold) == 0 {
			continue
		}
		gold, err := ix.goldOf(example)
		if err = cmp.Or(err, step(i, len(examples))); err != nil {
			return Evaluation{}, example.place(i, err)
		}
		found, err := ix.SearchWithLLM(ctx, options.LLM, example.Query, SearchOptions{K: slices.Max(depths), Mode: options.Mode, Vector: example.Vector, NoPolicy: options.NoPolicy})
		if err != nil {
			return Evaluation{}, example.place(i, err)
		}
		for at, k := range depths {
			sums[at].Add(metrics.At(k, neededOf(found.Hits, gold), len(gold)))
		}
		if searched++; found.NoMatch {
			result.NoMatch++
		}
		if found.Rewrite != nil && found.Rewrite.Fallback != "" {
			result.Fallbacks++
		}
	}
	searched = max(searched, 1)
	result.NoMatch, result.Metrics = 100*result.NoMatch/float64(searched), meansOf(depths, sums, searched)
	return result, nil
}

// neededOf tells which hits are gold. An id that two sources share counts once.
func neededOf(hits []Hit, gold []string) []bool {
	needed, missing := make([]bool, len(hits)), slices.Clone(gold)
	for place, hit := range hits {
		if at := slices.Index(missing, hit.ID); at >= 0 {
			needed[place], missing[at] = true, ""
		}
	}
	return needed
}

func meansOf(depths []int, sums []metrics.Scores, queries int) (means []Metrics) {
	percent := func(sum float64) float64 { return 100 * sum / float64(queries) }
	for at, sum := range sums {
		means = append(means, Metrics{depths[at], percent(sum.Sufficiency), percent(sum.Recall), percent(sum.NDCG)})
	}
	return means
}
