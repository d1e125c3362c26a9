package llm

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
)

// readCompletion reads the answer to a request that had a limit of tokens, or 0 for none. It also
// reports whether the reply was cut off because the model spent that limit on its reasoning.
func readCompletion(body []byte, limit int) (reply core.LLMReply, spentOnReasoning bool, err error) {
	choice, usage := gjson.GetBytes(body, "choices.0"), gjson.GetBytes(body, "usage")
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(choice.Get("message").Raw), &fields) != nil || fields == nil {
		return reply, false, errors.New("the LLM's answer is not a chat completion")
	}
	if calls := fields["tool_calls"]; calls != nil && json.Unmarshal(calls, &reply.ToolCalls) != nil {
		return reply, false, errors.New("the LLM's tool_calls are not a list")
	}
	reply.Content, reply.Tokens = textOf(choice.Get("message.content")), int(usage.Get("total_tokens").Int())
	for _, name := range []string{"role", "content", "tool_calls"} {
		delete(fields, name)
	}
	if len(fields) > 0 {
		extra, _ := json.Marshal(fields)
		reply.Extra = core.RawJSON(extra)
	}

	end := choice.Get("finish_reason").Str
	if end == "" && limit > 0 && usage.Get("completion_tokens").Int() >= int64(limit) {
		end = "length" // Some servers give no reason.
	}
	reply.Truncated = end == "length" || end == "content_filter"
	// A reply stops short of the limit if the context fills, or if the user's fields have a lower one.
	spent, read := limit, usage.Get("prompt_tokens")
	if written := reply.Tokens - int(read.Int()); read.Exists() && written > 0 {
		spent = min(written, limit)
	}
	// A token is at least a byte, so a shorter text means that tokens went to reasoning that isn't shown.
	reasoningTokens := usage.Get("completion_tokens_details.reasoning_tokens").Int()
	reasoned := len(reply.Content) < spent || strings.Contains(reply.Content, "<think>") || reasoningTokens > 0
	return reply, limit > 0 && end == "length" && reasoned, nil
}

// textOf also reads a list of parts, which some servers send with the model's thinking among them.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	text := ""
	for _, part := range content.Get(`#(type=="text")#.text`).Array() {
		text += part.Str
	}
	return text
}
