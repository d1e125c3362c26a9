package core

import (
	"context"
	"slices"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/metrics"
	"github.com/toolsift/toolsift/core/internal/order"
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
	// Reader, if set, reads the answers of look-ups, as in [AskOptions].
	Reader *Model `json:"-"`
	// OnProgress, if set, is called between bounded steps of the work.
	OnProgress func(Progress) `json:"-"`
}

// Evaluation is how well an index answers labelled queries. Its figures are percentages.
type Evaluation struct {
	Queries int `json:"queries"`
	// Unserved is how many of the queries say that no record serves them.
	Unserved int `json:"unserved"`
	// First is the share of queries whose first hit is right, among those that a record serves.
	First float64 `json:"first"`
	// NoMatch is the share of all searches that gave NoMatch.
	NoMatch float64 `json:"noMatch"`
	// FalseNoMatch is the share that gave NoMatch, among the queries that a record serves.
	FalseNoMatch float64 `json:"falseNoMatch"`
	// MissedNoMatch is the share that didn't give NoMatch, among the unserved queries.
	MissedNoMatch float64   `json:"missedNoMatch"`
	Fallbacks     int       `json:"fallbacks,omitempty"` // how many queries the LLM failed on
	Metrics       []Metrics `json:"metrics"`             // of one search, over the queries that a record serves
	// Styles has the figures of the searches of each style, in the order in which the styles first appear.
	Styles []StyleMetrics `json:"styles,omitempty"`
	// Answers is the agent's, if the index has documents and some example has an answer.
	Answers []AnswerMetrics `json:"answers,omitempty"`
}

// StyleMetrics are the figures of an [Evaluation] over the queries of one style.
type StyleMetrics struct {
	Style         string    `json:"style"`
	Queries       int       `json:"queries"`
	Unserved      int       `json:"unserved"`
	First         float64   `json:"first"`
	NoMatch       float64   `json:"noMatch"`
	FalseNoMatch  float64   `json:"falseNoMatch"`
	MissedNoMatch float64   `json:"missedNoMatch"`
	Metrics       []Metrics `json:"metrics"`
}

// Metrics are the means over queries at one depth, as percentages.
type Metrics struct {
	K int `json:"k"`
	// Sufficiency counts the queries whose hits hold every gold record, and one of Any or of each step.
	Sufficiency float64 `json:"sufficiency"`
	Recall      float64 `json:"recall"`
	NDCG        float64 `json:"ndcg"` // with binary gains
	// Hit counts the queries whose hits hold at least one right record.
	Hit float64 `json:"hit"`
}

// Evaluate searches for each example and scores the hits against its gold records. Where examples
// have answers, it also asks them.
func (ix *Index) Evaluate(ctx context.Context, examples []Example, options EvaluateOptions) (Evaluation, error) {
	depths := slices.Compact(order.Sort(slices.Clone(options.K)))
	if len(depths) == 0 {
		depths = []int{5, 10}
	}
	if len(examples) == 0 || depths[0] < 1 {
		return Evaluation{}, fault.Invalid.Errorf("an evaluation needs examples, and depths of 1 or more")
	}
	result, err := Evaluation{Queries: len(examples)}, error(nil)
	asks := ix.needDocuments() == nil && slices.ContainsFunc(examples, func(e Example) bool { return e.hasAnswer() })
	if asks {
		if result.Answers, result.Fallbacks, err = ix.gradeAnswers(ctx, examples, depths, options); err != nil {
			return Evaluation{}, err
		}
		options.LLM = nil
	}
	var outcomes []outcome
	step := stepper(ctx, "evaluating", options.OnProgress)
	for i := range examples {
		example := &examples[i]
		if asks && len(example.rightIDs()) == 0 {
			continue
		}
		scored, err := outcome{}, step(i, len(examples))
		if err == nil {
			scored, err = ix.outcomeOf(ctx, example, depths, options)
		}
		if err != nil {
			return Evaluation{}, example.place(i, err)
		}
		if outcomes = append(outcomes, scored); scored.fellBack {
			result.Fallbacks++
		}
	}
	all := summaryOf(outcomes, depths)
	result.Unserved, result.First, result.Metrics = all.Unserved, all.First, all.Metrics
	result.NoMatch, result.FalseNoMatch, result.MissedNoMatch = all.NoMatch, all.FalseNoMatch, all.MissedNoMatch
	result.Styles = stylesOf(outcomes, depths)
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
		means = append(means, Metrics{depths[at], percent(sum.Sufficiency), percent(sum.Recall), percent(sum.NDCG), percent(sum.Hit)})
	}
	return means
}
