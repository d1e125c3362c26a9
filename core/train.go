package core

import (
	"cmp"
	"context"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/agent"
	"github.com/toolsift/toolsift/core/internal/agent/loop"
	"github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/chat"
	"github.com/toolsift/toolsift/core/internal/fault"
)

// TrainOptions shapes the training of the agent's built-in policy.
type TrainOptions struct {
	// Seed decides which trajectories are sampled. The same seed gives the same bytes on every host.
	Seed uint64 `json:"seed,omitempty"`
	// Fresh starts from the default weights, not from those that the index was trained to before.
	Fresh bool `json:"fresh,omitempty"`
	// OnProgress, if set, is called between bounded steps of the work.
	OnProgress func(Progress) `json:"-"`
}

// Training tells how training went. Its rewards are means over the examples themselves.
type Training struct {
	Examples     int     `json:"examples"`
	Trajectories int     `json:"trajectories"` // how many examples had one that survived rejection sampling
	Before       float64 `json:"before"`
	Supervised   float64 `json:"supervised"`
	Reinforced   float64 `json:"reinforced"`
	// Kept is the stage whose weights the index has: reinforced, unless supervised or before earned more.
	Kept string `json:"kept"`
}

// Train returns the index with the agent's policy trained on examples, and leaves ix as it is. It
// imitates trajectories that end right, and then reinforces by RLOO. The index stores only weights.
func (ix *Index) Train(ctx context.Context, examples []Example, options TrainOptions) (*Index, Training, error) {
	lessons, err := ix.agentLessons(examples)
	if err != nil {
		return nil, Training{}, err
	}
	stage := func(name string) func(int, int) error { return stepper(ctx, name, options.OnProgress) }
	weights, report, err := agent.Train(policy.NewTrainer(ix.agentPolicy(options.Fresh), lessons, options.Seed, stage))
	if err != nil {
		return nil, Training{}, err
	}
	trained, err := ix.derived(policy.Put(ix.index, weights))
	return trained, Training(report), err
}

func (ix *Index) agentLessons(examples []Example) (lessons []policy.Lesson, err error) {
	if len(examples) == 0 {
		return nil, fault.Invalid.Errorf("there are no examples")
	}
	if err := cmp.Or(ix.needDocuments(), ix.needModel("trained")); err != nil {
		return nil, err
	}
	lessons = make([]policy.Lesson, len(examples))
	for i := range examples {
		if lessons[i], err = ix.lessonOf(&examples[i]); err != nil {
			return nil, examples[i].place(i, err)
		}
	}
	return lessons, nil
}

// lessonOf checks an example for the agent. One that has an answer needs no gold documents, since a count of 0 has none.
func (ix *Index) lessonOf(example *Example) (lesson policy.Lesson, err error) {
	options := AskOptions{Vector: example.Vector, Now: example.Now}
	if err := ix.checkAsk(example.Query, options); err != nil {
		return lesson, err
	}
	var gold []string
	if len(example.rightIDs()) > 0 || !example.hasAnswer() {
		gold, err = ix.goldOf(example)
	}
	lesson = policy.Lesson{Task: ix.asker.Task(example.Query, ix.agentOptions(options)), Answer: gjson.Parse(string(example.Answer)).Raw}
	switch values, groups := gjson.Parse(string(example.Values)), gjson.Parse(string(example.Groups)); {
	case groups.IsObject():
		lesson.Groups = groups.Raw
	case values.Raw == "null":
		lesson.Answer = values.Raw
	default:
		lesson.Values = values.Raw
	}
	for _, id := range gold {
		record, _ := ix.index.WithID(id)
		lesson.Gold = append(lesson.Gold, int32(record))
	}
	return lesson, err
}

// Trajectories returns, for each example that has one, an episode that ends right. Each is a row of
// TRL's conversational SFT format, with "messages" and "tools".
func (ix *Index) Trajectories(ctx context.Context, examples []Example, options SampleOptions) ([]RawJSON, error) {
	lessons, err := ix.agentLessons(examples)
	if err != nil {
		return nil, err
	}
	if options.Tries < 0 || options.Tries > maxTries {
		return nil, fault.Limit.Errorf("tries must be from 1 to %d", maxTries)
	}
	rows, step := []RawJSON{}, stepper(ctx, "sampling", options.OnProgress)
	for i := range lessons {
		if err := step(i, len(lessons)); err != nil {
			return nil, err
		}
		var messages []chat.Message
		if options.LLM == nil {
			messages = agent.ExpertTrajectory(ix.agentPolicy(false), &lessons[i], options.Seed)
		} else {
			messages, err = agent.SampleTrajectory(ctx, options.LLM.inner(), &lessons[i], cmp.Or(options.Tries, defaultEpisodeTries))
		}
		if err != nil {
			return nil, err
		}
		if messages != nil {
			rows = append(rows, RawJSON(loop.TrainingRow(messages)))
		}
	}
	return rows, nil
}
