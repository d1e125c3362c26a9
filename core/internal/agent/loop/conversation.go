package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/chat"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/internal/jsonio"
)

const (
	turnTokens    = 1024
	minTurnTokens = 64
	answerNow     = "No more tools can be called. Give your final answer now, or null if you don't know it."
	correctIt     = ". Mend it, with more calls if need be, and reply with the JSON object."
)

var errTokensSpent = errors.New("the budget of tokens is spent")

// Options shapes an episode. Both budgets must be set.
type Options struct {
	LLM                 chat.LLM
	Temperature         float64
	MaxSteps, MaxTokens int
	Tools               []string   // nil for all
	Now                 time.Time  // zero if it isn't known
	OnStep              func(Step) // may be nil
}

func (o *Options) allows(tool string) bool { return o.Tools == nil || slices.Contains(o.Tools, tool) }

// Step is one call of a tool. Its arguments and its result are JSON.
type Step struct{ Thought, Tool, Arguments, Result, Error string }

// Episode is what an LLM did with a question.
type Episode struct {
	Answer   any
	Answered bool // true also if the answer is null
	Cited    []int32
	Steps    []Step
	Notes    []string
	Tokens   int
	Messages []chat.Message
}

// conversation is an episode in progress.
type conversation struct {
	Episode
	options Options
	env     *Environment
	tools   []chat.Tool
	draft   *finalAnswer // the latest answer, which stands if the LLM gives no better one
}

// Run lets an LLM call tools until it answers or a budget runs out. It fails only if the LLM does,
// and then returns the steps so far.
func Run(ctx context.Context, corpus *toolbox.Corpus, question string, options Options) (Episode, error) {
	c := &conversation{options: options}
	c.env = NewEnvironment(corpus, c.complete)
	c.Messages = c.env.Prompt(question, options.Now)
	c.tools = slices.DeleteFunc(Tools(), func(tool chat.Tool) bool { return !options.allows(tool.Name) })
	err := c.takeTurns(ctx)
	if err == nil {
		c.acceptDraft()
		c.noteUnusedTools()
	}
	return c.Episode, err
}

func (c *conversation) takeTurns(ctx context.Context) error {
	corrected, mustAnswer := false, false
	for {
		if budget := c.spentBudget(); budget != "" && !mustAnswer {
			c.note("the budget of " + budget + " ran out, and the LLM was told to answer")
			c.Messages = append(c.Messages, chat.User(answerNow))
			mustAnswer = true
		}
		reply, err := c.complete(ctx, c.request())
		switch {
		case errors.Is(err, errTokensSpent):
			c.note(fmt.Sprintf("the budget of tokens ran out: the next turn alone would read about %d", chat.EstimateTokens(c.request())))
			return nil
		case err != nil && c.draft != nil && ctx.Err() == nil:
			c.note("the LLM failed after it had answered: " + err.Error())
			return nil
		case err != nil:
			return err
		}

		content, calls := c.splitReply(reply)
		if len(calls) > 0 && mustAnswer {
			c.note("the LLM called a tool when it was told to answer")
			return nil
		}
		message := chat.Assistant(content, calls...)
		message.Extra = reply.Extra
		c.Messages = append(c.Messages, message)
		if len(calls) > 0 {
			if err := c.runCalls(ctx, content, calls); err != nil {
				return err
			}
			continue
		}

		problem := c.updateDraft(content, reply.IsUnfinished())
		if problem != "" && !corrected && !mustAnswer {
			c.Messages = append(c.Messages, chat.User(problem+correctIt))
			corrected = true
			continue
		}
		if c.draft == nil {
			c.note(problem)
		}
		return nil
	}
}

func (c *conversation) note(note string) { c.Notes = append(c.Notes, note) }

func (c *conversation) request() chat.Request {
	return chat.Request{Messages: c.Messages, Tools: c.tools, Temperature: c.options.Temperature, MaxTokens: turnTokens}
}

// spentBudget returns "steps" or "tokens" if the next turn must be the last, and otherwise "".
func (c *conversation) spentBudget() string {
	switch {
	case len(c.Steps) == 0:
		return ""
	case len(c.Steps) >= c.options.MaxSteps:
		return "steps"
	}
	// Each turn reads all that came before it, so two more turns cost at least twice this request.
	twoTurns := 2*chat.EstimateTokens(c.request()) + 3*turnTokens
	if c.Tokens+twoTurns > c.options.MaxTokens {
		return "tokens"
	}
	return ""
}

// complete calls the LLM within the budget of tokens.
func (c *conversation) complete(ctx context.Context, request chat.Request) (chat.Reply, error) {
	cost := chat.EstimateTokens(request)
	request.MaxTokens = min(request.MaxTokens, c.options.MaxTokens-c.Tokens-cost)
	if request.MaxTokens < minTurnTokens {
		return chat.Reply{}, errTokensSpent
	}
	reply, err := c.options.LLM(ctx, request)
	if err == nil {
		c.Tokens += cmp.Or(max(reply.Tokens, 0), cost+chat.EstimateTokens(reply))
	}
	return reply, cmp.Or(ctx.Err(), err)
}

// updateDraft reads a reply as an answer, and returns what is wrong with it. Plain words never
// replace an answer that came as JSON.
func (c *conversation) updateDraft(content string, unfinished bool) (problem string) {
	final := c.env.parseFinal(content)
	hasJSONAnswer := c.draft != nil && !c.draft.prose
	if !final.malformed {
		c.draft = &final
	} else if isProse(content) && !unfinished && !hasJSONAnswer {
		c.draft = new(c.env.parseProse(content))
	}
	return final.problem
}

// acceptDraft makes the draft the answer, if there is one.
func (c *conversation) acceptDraft() {
	draft := c.draft
	if draft == nil {
		return
	}
	c.Answer, c.Cited, c.Answered = draft.answer, draft.cited, true
	switch {
	case draft.problem != "":
		c.note(draft.problem)
	case draft.prose:
		c.note("the LLM answered in plain words, not in the JSON that has its citations")
	case draft.answer != nil && len(draft.cited) == 0 && draft.answer != 0.0:
		c.note("the LLM cited nothing for its answer")
	}
}

// noteUnusedTools is the only sign of a server that drops the tools, as llama.cpp's silently does
// for a chat template that has no place for them.
func (c *conversation) noteUnusedTools() {
	replied := c.Tokens > 0
	if replied && len(c.Steps) == 0 && len(c.tools) > 0 {
		c.note("the LLM called no tool, so it read no document; check that the model and its chat template support tool calls")
	}
}

// splitReply returns a reply's text and its tool calls. Some servers leave the calls in the text, between tags.
func (c *conversation) splitReply(reply chat.Reply) (content string, calls []chat.ToolCall) {
	parts := strings.Split(chat.StripReasoning(reply.Content), "<tool_call>")
	calls = slices.Clone(reply.ToolCalls)
	for _, part := range parts[1:] {
		call, _, _ := strings.Cut(part, "</tool_call>")
		arguments := gjson.Get(call, "arguments")
		calls = append(calls, chat.NewToolCall("", gjson.Get(call, "name").Str, cmp.Or(arguments.Str, arguments.Raw)))
	}
	// Calls past the budget are left out of the history, as if they hadn't been made.
	calls = calls[:min(len(calls), max(1, c.options.MaxSteps-len(c.Steps)))]
	for i := range calls {
		calls[i].ID = cmp.Or(calls[i].ID, callID(len(c.Steps)+i))
		calls[i].Type = "function"
	}
	return strings.TrimSpace(parts[0]), calls
}

func callID(step int) string { return "call_" + strconv.Itoa(step+1) }

func (c *conversation) runCalls(ctx context.Context, thought string, calls []chat.ToolCall) error {
	for i, call := range calls {
		name, arguments := call.Function.Name, strings.TrimSpace(call.Function.Arguments)
		step := Step{Tool: name, Arguments: arguments}
		if i == 0 {
			step.Thought = thought
		}
		if !catalog.IsRecordJSON(arguments) {
			step.Arguments = jsonio.String(arguments)
			// The history shares this slice, and a server may refuse a history with malformed arguments.
			calls[i].Function.Arguments = "{}"
		}
		result, err := c.callTool(ctx, name, arguments)
		step.Result = result
		if err != nil {
			step.Error = err.Error()
			result = jsonio.String(map[string]string{"error": step.Error})
		}
		c.Steps = append(c.Steps, step)
		c.Messages = append(c.Messages, chat.ToolResult(call.ID, result))
		if c.options.OnStep != nil {
			c.options.OnStep(step)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

func (c *conversation) callTool(ctx context.Context, name, arguments string) (string, error) {
	if !c.options.allows(name) {
		return "", fmt.Errorf("the tool %.60q isn't available", name)
	}
	return c.env.Call(ctx, name, arguments)
}
