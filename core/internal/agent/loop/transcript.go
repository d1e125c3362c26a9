package loop

import (
	"cmp"
	"strconv"

	"github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/chat"
	"github.com/toolsift/toolsift/internal/jsonio"
)

// StepOf writes a step of the built-in policy as an LLM would have made and seen it.
func StepOf(corpus *toolbox.Corpus, step policy.Step) Step {
	step.Args.Vector = nil
	return Step{Thought: step.Thought, Tool: step.Tool, Arguments: jsonio.String(step.Args), Result: jsonio.String(corpus.View(step.Result))}
}

// Transcript writes an episode of the built-in policy as the chat of an LLM, for an LLM to be trained on.
func Transcript(lesson *policy.Lesson, outcome policy.Outcome) []chat.Message {
	corpus := lesson.Table.Corpus
	messages := NewEnvironment(corpus, nil).Prompt(lesson.Question, lesson.Now)
	for i, made := range outcome.Steps {
		step := StepOf(corpus, made)
		call := chat.NewToolCall(callID(i), step.Tool, step.Arguments)
		messages = append(messages, chat.Assistant(step.Thought, call), chat.ToolResult(call.ID, step.Result))
	}
	return append(messages, chat.Assistant(finalReply(lesson, outcome)))
}

// finalReply cites the documents of a look-up by their ids, and those of a computed answer by their set.
func finalReply(lesson *policy.Lesson, outcome policy.Outcome) string {
	reply := struct {
		Answer    chat.RawJSON `json:"answer"`
		Citations []string     `json:"citations"`
	}{chat.RawJSON(cmp.Or(lesson.Answer, jsonio.String(outcome.Answer))), []string{}}
	if outcome.Answer == nil {
		for _, record := range outcome.Cited {
			reply.Citations = append(reply.Citations, lesson.Table.Ref(record))
		}
		return jsonio.String(reply)
	}
	ids, isList := outcome.Answer.([]string)
	for _, step := range outcome.Steps {
		if step.Args.Set == "" {
			continue
		}
		reply.Citations = []string{step.Args.Set}
		if isList && len(ids) == step.Result.Count {
			reply.Answer = chat.RawJSON(strconv.Quote(step.Result.Handle))
		}
	}
	return jsonio.String(reply)
}

// TrainingRow returns a chat as a row of TRL's conversational SFT format. A call's arguments are an
// object there, as chat templates take them.
func TrainingRow(messages []chat.Message) string {
	type object = map[string]any
	var turns, tools []object
	for _, m := range messages {
		turn := object{"role": m.Role, "content": m.Content}
		var calls []object
		for _, call := range m.ToolCalls {
			function := object{"name": call.Function.Name, "arguments": chat.RawJSON(call.Function.Arguments)}
			calls = append(calls, object{"type": call.Type, "function": function})
		}
		if calls != nil {
			turn["tool_calls"] = calls
		}
		turns = append(turns, turn)
	}
	for _, tool := range Tools() {
		function := object{"name": tool.Name, "description": tool.Description, "parameters": tool.InputSchema}
		tools = append(tools, object{"type": "function", "function": function})
	}
	return jsonio.String(object{"messages": turns, "tools": tools})
}
