package agent

import (
	"context"

	"github.com/toolsift/toolsift/core/internal/agent/loop"
	"github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/chat"
)

// Report tells how training went. core.Training documents its fields.
type Report struct {
	Examples, Trajectories         int
	Before, Supervised, Reinforced float64
	Kept                           string
}

// Train imitates the expert and then reinforces. It returns the weights of the stage that earns the
// highest mean reward on the lessons, or of the later stage in a tie.
func Train(trainer *policy.Trainer) (best *policy.Model, report Report, err error) {
	report.Examples = len(trainer.Lessons)
	var bestReward float64
	measure := func(stage string) (float64, error) {
		reward, err := trainer.MeanReward()
		if err == nil && (best == nil || reward >= bestReward) {
			best, err = policy.New(trainer.Model.Weights())
			report.Kept, bestReward = stage, reward
		}
		return reward, err
	}
	if report.Before, err = measure("before"); err != nil {
		return nil, Report{}, err
	}
	if report.Trajectories, err = trainer.Supervise(); err != nil {
		return nil, Report{}, err
	}
	if report.Supervised, err = measure("supervised"); err != nil {
		return nil, Report{}, err
	}
	if err = trainer.Reinforce(); err != nil {
		return nil, Report{}, err
	}
	if report.Reinforced, err = measure("reinforced"); err != nil {
		return nil, Report{}, err
	}
	return best, report, nil
}

// ExpertTrajectory returns an episode of the built-in expert that ends right, as a chat, or nil.
func ExpertTrajectory(model *policy.Model, lesson *policy.Lesson, seed uint64) []chat.Message {
	outcome, found := model.Demonstrate(lesson, seed)
	if !found || outcome.Answer == nil && lesson.Answer == "" {
		return nil
	}
	return loop.Transcript(lesson, outcome)
}

// SampleTrajectory samples episodes of an LLM, and returns the first that ends right with no notes, or nil.
func SampleTrajectory(ctx context.Context, llm chat.LLM, lesson *policy.Lesson, tries int) ([]chat.Message, error) {
	options := Options{LLM: llm}.forLoop()
	options.Temperature = 1
	for range tries {
		episode, err := loop.Run(ctx, lesson.Table.Corpus, lesson.Question, options)
		if err != nil {
			return nil, err
		}
		score := lesson.Score(policy.ReplyOf(lesson.Table.Corpus, episode.Answer, episode.Cited), episode.Cited, len(episode.Steps))
		isRight := score.Exact && score.DocumentF1 > 0
		if !lesson.HasAnswer() {
			isRight = score.DocumentF1 == 1
		}
		if isRight && episode.Notes == nil {
			return episode.Messages, nil
		}
	}
	return nil, nil
}
