package core

import (
	"cmp"
	"context"

	"github.com/toolsift/toolsift/core/internal/agent/grade"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
)

// AnswerMetrics are the agent's means over the questions of one type. All but Calls and Reward are percentages.
type AnswerMetrics struct {
	Type      string  `json:"type"` // "all" for the first
	Questions int     `json:"questions"`
	Exact     float64 `json:"exact"`
	Declined  float64 `json:"declined"` // null, where that isn't the right answer
	Wrong     float64 `json:"wrong"`    // neither exact nor null
	AnswerF1  float64 `json:"answerF1"`
	// DocumentF1 is that of the first 20 cited documents.
	DocumentF1 float64 `json:"documentF1"`
	// Recall is that of the evidence, at each of the evaluation's depths.
	Recall []float64 `json:"recall"`
	Calls  float64   `json:"calls"`
	Reward float64   `json:"reward"`
}

// gradeAnswers asks each example's question and scores the answers. It also returns how often the LLM failed.
func (ix *Index) gradeAnswers(ctx context.Context, examples []Example, depths []int, options EvaluateOptions) (_ []AnswerMetrics, fallbacks int, _ error) {
	scores, step := make([]grade.Metrics, len(examples)), stepper(ctx, "asking", options.OnProgress)
	for i := range examples {
		example := &examples[i]
		if err := step(i, len(examples)); err != nil {
			return nil, 0, err
		}
		ask := AskOptions{Vector: example.Vector, Now: example.Now, NoPolicy: options.NoPolicy, Tools: options.Tools, LLM: options.LLM, Reader: options.Reader}
		lesson, err := ix.lessonOf(example)
		if err = cmp.Or(err, ask.Reader.checkReads(), toolbox.CheckNames(ask.Tools)); err != nil {
			return nil, 0, example.place(i, err)
		}
		result, err := ix.asker.Ask(ctx, example.Query, ix.agentOptions(ask))
		if err != nil {
			return nil, 0, example.place(i, err)
		}
		scores[i] = grade.Answer(&result, &lesson, depths)
		scores[i].Type = example.Type
		if result.Fallback != "" {
			fallbacks++
		}
	}
	return convertAll(grade.Means(scores), func(m grade.Metrics) AnswerMetrics { return AnswerMetrics(m) }), fallbacks, nil
}
