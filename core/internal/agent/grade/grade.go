// Package grade scores the agent's answers against known ones, and averages the scores by type of question.
package grade

import (
	"github.com/toolsift/toolsift/core/internal/agent"
	"github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/agent/reward"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/order"
)

// documentDepth is how many cited documents count toward DocumentF1.
const documentDepth = 20

// Metrics are the scores of one answer, or the means of several. core.AnswerMetrics documents them.
type Metrics struct {
	Type                   string
	Questions              int
	Exact, Declined, Wrong float64
	AnswerF1, DocumentF1   float64
	Recall                 []float64
	Calls, Reward          float64
}

// Answer scores one result, with the recall of its evidence at each depth.
func Answer(result *agent.Result, lesson *policy.Lesson, depths []int) Metrics {
	m := Metrics{Questions: 1, Calls: float64(len(result.Steps)), Recall: make([]float64, len(depths))}
	if result.Unanswered {
		m.Declined = 100
		return m
	}
	score := lesson.Score(result.Reply, result.Cited, len(result.Steps))
	m.AnswerF1, m.Reward = 100*score.AnswerF1, score.Total
	m.DocumentF1 = 100 * reward.DocumentF1(result.Cited[:min(len(result.Cited), documentDepth)], lesson.Gold)
	switch {
	case score.Exact:
		m.Exact = 100
	case result.Answer == nil:
		m.Declined = 100
	case lesson.HasAnswer():
		m.Wrong = 100
	}
	for i, k := range depths {
		m.Recall[i] = 100
		if len(lesson.Gold) > 0 {
			found := reward.CountGold(result.Evidence(k), lesson.Gold)
			m.Recall[i] = num.Mul(100, float64(found)) / float64(len(lesson.Gold))
		}
	}
	return m
}

// Means returns the mean of all the scores, named "all", and then that of each Type in order.
func Means(scores []Metrics) []Metrics {
	byType := map[string][]Metrics{}
	for _, m := range scores {
		if m.Type != "" {
			byType[m.Type] = append(byType[m.Type], m)
		}
	}
	means := []Metrics{mean("all", scores)}
	for _, name := range order.Keys(byType) {
		means = append(means, mean(name, byType[name]))
	}
	return means
}

func mean(name string, scores []Metrics) Metrics {
	of := func(value func(*Metrics) float64) (sum float64) {
		for i := range scores {
			sum += value(&scores[i])
		}
		return sum / float64(len(scores))
	}
	m := Metrics{
		Type: name, Questions: len(scores),
		Exact:      of(func(s *Metrics) float64 { return s.Exact }),
		Declined:   of(func(s *Metrics) float64 { return s.Declined }),
		Wrong:      of(func(s *Metrics) float64 { return s.Wrong }),
		AnswerF1:   of(func(s *Metrics) float64 { return s.AnswerF1 }),
		DocumentF1: of(func(s *Metrics) float64 { return s.DocumentF1 }),
		Calls:      of(func(s *Metrics) float64 { return s.Calls }),
		Reward:     of(func(s *Metrics) float64 { return s.Reward }),
	}
	for depth := range scores[0].Recall {
		m.Recall = append(m.Recall, of(func(s *Metrics) float64 { return s.Recall[depth] }))
	}
	return m
}
