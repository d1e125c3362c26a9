package core

import (
	"cmp"
	"context"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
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
	from := ix.agentFor(AskOptions{NoPolicy: options.Fresh})
	trainer := policy.NewTrainer(from, lessons, options.Seed, target(ctx, ix.index, ix.model, options.OnProgress).Stage)
	report, kept, most := Training{Examples: len(lessons)}, from, 0.0
	stage := func(name string, reward *float64, work func() error) {
		if err == nil {
			err = work()
		}
		if err == nil {
			*reward, err = trainer.MeanReward()
		}
		if err == nil && (report.Kept == "" || *reward >= most) {
			kept, err = policy.New(trainer.Model.Weights())
			report.Kept, most = name, *reward
		}
	}
	stage("before", &report.Before, ctx.Err)
	stage("supervised", &report.Supervised, func() (err error) { report.Trajectories, err = trainer.Supervise(); return err })
	stage("reinforced", &report.Reinforced, trainer.Reinforce)
	if err != nil {
		return nil, Training{}, err
	}
	trained, err := ix.derived(policy.Put(ix.index, kept))
	return trained, report, err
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

// lessonOf lets an example have no gold documents if it has an answer, as a count of 0 does.
func (ix *Index) lessonOf(example *Example) (lesson policy.Lesson, err error) {
	options := AskOptions{Vector: example.Vector}
	if err := ix.checkAsk(example.Query, options); err != nil {
		return lesson, err
	}
	var gold []string
	if len(example.Gold) > 0 || example.Answer == "" {
		gold, err = ix.goldOf(example)
	}
	lesson = policy.Lesson{Task: ix.task(example.Query, options), Answer: gjson.Parse(string(example.Answer)).Raw}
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
	} else if options.Tries < 0 || options.Tries > maxTries {
		return nil, fault.Limit.Errorf("tries must be from 1 to %d", maxTries)
	}
	rows, step := []RawJSON{}, stepper(ctx, "sampling", options.OnProgress)
	for i := range lessons {
		var messages []Message
		if err = step(i, len(lessons)); err == nil && options.LLM == nil {
			messages = ix.demonstration(&lessons[i], options.Seed)
		}
		for try := 0; err == nil && options.LLM != nil && messages == nil && try < cmp.Or(options.Tries, 4); try++ {
			var c *conversation
			c, err = ix.converse(ctx, lessons[i].Question, AskOptions{LLM: options.LLM}, 1)
			reward := policy.Judge(toolbox.JSON(c.Answer.Answer), lessons[i].Answer, c.cited, lessons[i].Gold, 0)
			if c.Notes == nil && (reward.Exact && reward.DocumentF1 > 0 || lessons[i].Answer == "" && reward.DocumentF1 == 1) {
				messages = c.messages
			}
		}
		if err != nil {
			return nil, err
		} else if messages != nil {
			rows = append(rows, rowOf(messages))
		}
	}
	return rows, nil
}

// demonstration words an episode of the built-in expert as an LLM's.
func (ix *Index) demonstration(lesson *policy.Lesson, seed uint64) []Message {
	outcome, found := ix.agentFor(AskOptions{}).Demonstrate(lesson, seed)
	if !found || outcome.Answer == nil && lesson.Answer == "" {
		return nil
	}
	tools, _ := ix.Toolbox(ToolboxOptions{})
	messages := tools.Prompt(lesson.Question)
	last := struct {
		Answer    RawJSON  `json:"answer"`
		Citations []string `json:"citations"`
	}{RawJSON(cmp.Or(lesson.Answer, toolbox.JSON(outcome.Answer))), []string{}}
	for i, made := range outcome.Steps {
		step, id := ix.stepOf(made), "call_"+strconv.Itoa(i+1)
		messages = append(messages, Message{Role: "assistant", Content: step.Thought, ToolCalls: []ToolCall{callOf(id, step.Tool, string(step.Arguments))}},
			Message{Role: "tool", Content: string(step.Result), ToolCallID: id})
		if ids, isList := outcome.Answer.([]string); outcome.Answer != nil && made.Args.Set != "" {
			if last.Citations = []string{made.Args.Set}; isList && len(ids) == made.Result.Count {
				last.Answer = RawJSON(strconv.Quote(made.Result.Handle))
			}
		}
	}
	for _, record := range outcome.Cited {
		if outcome.Answer == nil {
			last.Citations = append(last.Citations, ix.index.IDs.At(int(record)))
		}
	}
	return append(messages, said("assistant", toolbox.JSON(last)))
}

// rowOf gives a call's arguments as an object, as chat templates take them.
func rowOf(messages []Message) RawJSON {
	type object = map[string]any
	var turns, tools []object
	for _, m := range messages {
		turn := object{"role": m.Role, "content": m.Content}
		var calls []object
		for _, call := range m.ToolCalls {
			calls = append(calls, object{"type": call.Type, "function": object{"name": call.Function.Name, "arguments": RawJSON(call.Function.Arguments)}})
			turn["tool_calls"] = calls
		}
		turns = append(turns, turn)
	}
	for _, d := range AgentTools() {
		tools = append(tools, object{"type": "function", "function": object{"name": d.Name, "description": d.Description, "parameters": d.InputSchema}})
	}
	return RawJSON(toolbox.JSON(object{"messages": turns, "tools": tools}))
}
