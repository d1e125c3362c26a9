package core

import (
	"context"
	"maps"
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/num"
)

const documentDepth = 20

// AnswerMetrics are the agent's means over the questions of one type. All but Calls and Reward are percentages.
type AnswerMetrics struct {
	Type      string  `json:"type"` // "all" for the first
	Questions int     `json:"questions"`
	Exact     float64 `json:"exact"`
	Wrong     float64 `json:"wrong"` // neither exact nor null
	AnswerF1  float64 `json:"answerF1"`
	// DocumentF1 is that of the first 20 cited documents.
	DocumentF1 float64 `json:"documentF1"`
	// Recall is that of the evidence, at each of the evaluation's depths.
	Recall []float64 `json:"recall"`
	Calls  float64   `json:"calls"`
	Reward float64   `json:"reward"`
}

// gradeAnswers also returns how often the LLM failed.
func (ix *Index) gradeAnswers(ctx context.Context, examples []Example, depths []int, options EvaluateOptions) (all []AnswerMetrics, fallbacks int, err error) {
	byType, step := map[string][]AnswerMetrics{}, stepper(ctx, "asking", options.OnProgress)
	for i := range examples {
		if err := step(i, len(examples)); err != nil {
			return nil, 0, err
		}
		graded, fellBack, err := ix.grade(ctx, &examples[i], depths, options)
		if err != nil {
			return nil, 0, examples[i].place(i, err)
		}
		if all = append(all, graded); examples[i].Type != "" {
			byType[examples[i].Type] = append(byType[examples[i].Type], graded)
		}
		if fellBack {
			fallbacks++
		}
	}
	means := []AnswerMetrics{meanOf("all", all)}
	for _, name := range slices.Sorted(maps.Keys(byType)) {
		means = append(means, meanOf(name, byType[name]))
	}
	return means, fallbacks, nil
}

func (ix *Index) grade(ctx context.Context, example *Example, depths []int, options EvaluateOptions) (m AnswerMetrics, fellBack bool, err error) {
	lesson, err := ix.lessonOf(example)
	if err != nil {
		return m, false, err
	}
	answer, records, silent, err := ix.ask(ctx, example.Query, AskOptions{K: 1, Vector: example.Vector, NoPolicy: options.NoPolicy, Tools: options.Tools, LLM: options.LLM})
	if err != nil {
		return m, false, err
	}
	reward := policy.Judge(toolbox.JSON(answer.Answer), lesson.Answer, records[:answer.Cited], lesson.Gold, len(answer.Steps))
	if silent {
		return AnswerMetrics{Calls: float64(len(answer.Steps)), Recall: make([]float64, len(depths))}, false, nil
	}
	m = AnswerMetrics{AnswerF1: 100 * reward.AnswerF1, Calls: float64(len(answer.Steps)), Reward: reward.Total}
	if m.DocumentF1 = 100 * policy.DocumentF1(records[:min(answer.Cited, documentDepth)], lesson.Gold); reward.Exact {
		m.Exact = 100
	} else if answer.Answer != nil && lesson.Answer != "" {
		m.Wrong = 100
	}
	for _, k := range depths {
		if m.Recall = append(m.Recall, 100); len(lesson.Gold) > 0 {
			m.Recall[len(m.Recall)-1] = num.Mul(100, float64(policy.Found(records[:min(len(records), k)], lesson.Gold))) / float64(len(lesson.Gold))
		}
	}
	return m, answer.Fallback != "", nil
}

func meanOf(name string, graded []AnswerMetrics) AnswerMetrics {
	mean := func(of func(*AnswerMetrics) float64) (sum float64) {
		for i := range graded {
			sum += of(&graded[i])
		}
		return sum / float64(len(graded))
	}
	m := AnswerMetrics{
		Type: name, Questions: len(graded),
		Exact:      mean(func(g *AnswerMetrics) float64 { return g.Exact }),
		Wrong:      mean(func(g *AnswerMetrics) float64 { return g.Wrong }),
		AnswerF1:   mean(func(g *AnswerMetrics) float64 { return g.AnswerF1 }),
		DocumentF1: mean(func(g *AnswerMetrics) float64 { return g.DocumentF1 }),
		Calls:      mean(func(g *AnswerMetrics) float64 { return g.Calls }),
		Reward:     mean(func(g *AnswerMetrics) float64 { return g.Reward }),
	}
	for at := range graded[0].Recall {
		m.Recall = append(m.Recall, mean(func(g *AnswerMetrics) float64 { return g.Recall[at] }))
	}
	return m
}
