// Package sets runs the agent's tools with no state between requests. Each result has a handle, which a client can
// pass to later calls. The handle encodes the calls that made the result, so any process can repeat them.
package sets

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/engine"
)

const maxCalls = 32

// recipe is a tool call, with the earlier calls that made the sets which it takes.
type recipe struct {
	Tool      string                     `json:"t"`
	Arguments map[string]json.RawMessage `json:"a"`
	Sets      map[string]*recipe         `json:"s,omitempty"` // keyed by the name of the argument
	// Replies records an LLM's verdicts, so that repeating the call doesn't ask it again.
	Replies []string `json:"r,omitempty"`
}

func (r *recipe) calls() int {
	if r == nil {
		return maxCalls + 1
	}
	n := 1
	for _, inner := range r.Sets {
		n += inner.calls()
	}
	return n
}

func (r *recipe) isJudged() bool {
	return r.Arguments["condition"] != nil || slices.ContainsFunc(slices.Collect(maps.Values(r.Sets)), (*recipe).isJudged)
}

// Call runs a tool on an index. The handles that it returns stop working when the index's version changes.
func Call(ctx context.Context, ix engine.Index, version string, llm core.LLM, tool string, arguments []byte) (result core.RawJSON, err error) {
	call, err := recipeOf(tool, arguments, version)
	if err != nil {
		return "", err
	}
	given := gjson.GetBytes(arguments, "set").Str
	p := &replayer{llm: llm}
	var judge core.LLM
	if call.isJudged() { // or else it would wait behind the calls that do need an LLM
		judge = p.judge
	}
	err = ix.WithToolbox(ctx, core.ToolboxOptions{LLM: judge}, func(box engine.Toolbox) error {
		p.box = box
		result, err = p.run(ctx, call, true)
		return err
	})
	if err = cmp.Or(p.failure, err); err != nil {
		return "", err
	}
	local := gjson.Get(string(result), "set")
	if !local.Exists() || local.Str == "all" {
		return result, nil
	}
	if string(call.Arguments["op"]) != `"list"` { // list shows a set, and makes no new one
		given, err = encode(call, version)
		if err != nil {
			return "", err
		}
	}
	return result[:local.Index] + core.RawJSON(gjson.AppendJSONString(nil, given)) + result[local.Index+len(local.Raw):], nil
}

func recipeOf(tool string, arguments []byte, version string) (*recipe, error) {
	call := &recipe{Tool: tool, Sets: map[string]*recipe{}}
	if len(arguments) > 0 && json.Unmarshal(arguments, &call.Arguments) != nil {
		return nil, core.ErrInvalid.Errorf("the arguments must be one well-formed JSON object")
	}
	for _, name := range []string{"set", "other"} {
		if handle := gjson.ParseBytes(call.Arguments[name]).Str; handle != "" && handle != "all" {
			var err error
			call.Sets[name], err = decode(handle, version)
			if err != nil {
				return nil, err
			}
			delete(call.Arguments, name)
		}
	}
	if call.calls() > maxCalls {
		return nil, core.ErrLimit.Errorf("a set can be made of at most %d calls; join conditions in one filter", maxCalls)
	}
	return call, nil
}

// replayer runs a recipe in one toolbox.
type replayer struct {
	box     engine.Toolbox
	llm     core.LLM
	current *recipe
	live    bool
	failure error // the LLM's error, kept because the module returns only its text
}

func (p *replayer) run(ctx context.Context, r *recipe, live bool) (core.RawJSON, error) {
	arguments := map[string]json.RawMessage{}
	maps.Copy(arguments, r.Arguments)
	for name, inner := range r.Sets {
		made, err := p.run(ctx, inner, false)
		if err != nil {
			return "", err
		}
		arguments[name] = gjson.AppendJSONString(nil, gjson.Get(string(made), "set").Str)
	}
	encoded, err := json.Marshal(arguments)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return "", err
	}
	p.current, p.live = r, live
	if !live {
		p.current = &recipe{Replies: r.Replies}
	}
	return p.box.Call(ctx, r.Tool, core.RawJSON(encoded))
}

func (p *replayer) judge(ctx context.Context, request core.LLMRequest) (reply core.LLMReply, err error) {
	replies := &p.current.Replies
	switch {
	case p.live:
		reply, p.failure = p.llm(ctx, request)
		*replies = append(*replies, verdictIn(reply.Content))
		return reply, p.failure
	case len(*replies) == 0:
		return reply, errors.New("its handle is incomplete")
	}
	reply.Content, *replies = (*replies)[0], (*replies)[1:]
	return reply, nil
}
