package wasm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/toolsift/toolsift/core"
)

// Ask is [core.Index.Ask] in the module. It holds its instance while the LLM answers.
// Unless the options give Now, that is the local date.
func (ix *Index) Ask(ctx context.Context, question string, options core.AskOptions) (core.Answer, error) {
	options.Now = cmp.Or(options.Now, time.Now().Format(time.DateOnly))
	var answer core.Answer
	err := ix.callWithReader(ctx, options.Reader, func(p indexParams) request {
		return request{op: "ask", llm: options.LLM, onStep: options.OnStep, params: struct {
			indexParams
			Question string `json:"question"`
			UseLLM   bool   `json:"llm"`
			Stream   bool   `json:"stream"`
			core.AskOptions
		}{p, question, options.LLM != nil, true, options}}
	}, &answer)
	if list, isList := answer.Answer.([]any); isList {
		ids := make([]string, len(list))
		for i, id := range list {
			ids[i] = fmt.Sprint(id)
		}
		answer.Answer = ids
	}
	return answer, err
}

// Fields is [core.Index.Fields] in the module.
func (ix *Index) Fields(ctx context.Context) (fields []core.Field, err error) {
	err = ix.call(ctx, func(p indexParams) request { return request{op: "fields", params: p} }, &fields)
	return fields, err
}

// Train is [core.Index.Train] in the module. Both indexes stay open.
func (ix *Index) Train(ctx context.Context, examples []core.Example, options core.TrainOptions) (*Index, core.Training, error) {
	var result struct{ Training core.Training }
	next, err := ix.derive(ctx, func(p indexParams) request {
		return request{op: "train", onProgress: options.OnProgress, params: params{"index": p.Index, "examples": examples, "seed": options.Seed, "fresh": options.Fresh}}
	}, &result)
	return next, result.Training, err
}

// Trajectories is [core.Index.Trajectories] in the module.
func (ix *Index) Trajectories(ctx context.Context, examples []core.Example, options core.SampleOptions) (rows []core.RawJSON, err error) {
	err = ix.call(ctx, sampling("trajectories", examples, options), &rows)
	return rows, err
}

// WithToolbox lends work a [core.Toolbox] in the module. Its sets live in one instance, which it holds until work returns.
func (ix *Index) WithToolbox(ctx context.Context, options core.ToolboxOptions, work func(*Toolbox) error) error {
	llm := options.LLM
	var failure error
	err := ix.withInstance(ctx, llm, func(in *instance, p indexParams) error {
		var toolbox opened
		if _, err := in.do(ctx, request{op: "toolbox", params: params{"index": p.Index, "llm": llm != nil}}, &toolbox); err != nil {
			return err
		}
		// The work may have had effects, so a trap in it must not run it again.
		t := &Toolbox{in, toolbox.Handle, llm}
		failure = work(t)
		t.in = nil // later calls on t fail, since the instance goes back to the pool
		if !in.trapped {
			failure = errors.Join(failure, in.close(ctx, toolbox.Handle))
		}
		return nil
	})
	return errors.Join(err, failure)
}

// Toolbox is a [core.Toolbox] in the module.
type Toolbox struct {
	in     *instance
	handle int
	llm    core.LLM
}

func (t *Toolbox) do(ctx context.Context, op string, p params, result any) error {
	if t.in == nil || t.in.trapped {
		return ErrClosed
	}
	p["toolbox"] = t.handle
	_, err := t.in.do(ctx, request{op: op, params: p, llm: t.llm}, result)
	return err
}

// Call is [core.Toolbox.Call] in the module.
func (t *Toolbox) Call(ctx context.Context, name string, arguments core.RawJSON) (result core.RawJSON, err error) {
	err = t.do(ctx, "callTool", params{"name": name, "arguments": string(arguments)}, &result)
	return result, err
}

// Documents is [core.Toolbox.Documents] in the module.
func (t *Toolbox) Documents(ctx context.Context, set string) (keys []core.Key, err error) {
	err = t.do(ctx, "documents", params{"set": set}, &keys)
	return keys, err
}

// Prompt is [core.Toolbox.Prompt] in the module.
func (t *Toolbox) Prompt(ctx context.Context, question string) (messages []core.Message, err error) {
	err = t.do(ctx, "prompt", params{"question": question}, &messages)
	return messages, err
}

// Reward is [core.Toolbox.Reward] in the module.
func (t *Toolbox) Reward(ctx context.Context, example core.Example, reply string) (reward core.Reward, err error) {
	err = t.do(ctx, "reward", params{"example": example, "reply": reply}, &reward)
	return reward, err
}
