package core

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
)

// LLM answers a chat. It is the caller's, and so are its time-outs and retries.
type LLM func(context.Context, LLMRequest) (LLMReply, error)

// LLMRequest is a chat to complete.
type LLMRequest struct {
	Messages    []Message        `json:"messages"`
	Tools       []ToolDefinition `json:"tools,omitempty"`
	Temperature float64          `json:"temperature"`
	MaxTokens   int              `json:"maxTokens"`
}

// Message is one turn of a chat. Its JSON is that of OpenAI's Chat Completions.
type Message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	ToolCalls  []ToolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	// Extra is an object of the provider's own fields. In JSON they stand beside the others.
	Extra RawJSON `json:"-"`
}

// MarshalJSON writes the fields of Extra beside the others.
func (m Message) MarshalJSON() ([]byte, error) {
	type standard Message
	return withFields(toolbox.JSON(standard(m)), m.Extra), nil
}

// UnmarshalJSON keeps the fields that it doesn't know in Extra.
func (m *Message) UnmarshalJSON(data []byte) error {
	type standard Message
	m.Extra = otherFields(data, "role", "content", "tool_calls", "tool_call_id")
	return json.Unmarshal(data, (*standard)(m))
}

// ToolCall is an LLM's call of a tool. Its JSON is that of OpenAI's Chat Completions.
type ToolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"` // JSON
	} `json:"function"`
	// Extra is an object of the provider's own fields, such as Gemini's thought signature. In JSON
	// they stand beside the others.
	Extra RawJSON `json:"-"`
}

// MarshalJSON writes the fields of Extra beside the others.
func (c ToolCall) MarshalJSON() ([]byte, error) {
	type standard ToolCall
	return withFields(toolbox.JSON(standard(c)), c.Extra), nil
}

// UnmarshalJSON keeps the fields that it doesn't know in Extra. It also takes the arguments as an
// object, which some servers send in place of its text.
func (c *ToolCall) UnmarshalJSON(data []byte) error {
	call := gjson.ParseBytes(data)
	*c = callOf(call.Get("id").Str, call.Get("function.name").Str, call.Get("function.arguments").String())
	c.Extra = otherFields(data, "id", "type", "function")
	return nil
}

// otherFields returns an object without the named fields, or nothing if it has no others.
func otherFields(object []byte, names ...string) RawJSON {
	var fields []string
	gjson.ParseBytes(object).ForEach(func(name, value gjson.Result) bool {
		if name.Type == gjson.String && !slices.Contains(names, name.Str) {
			fields = append(fields, name.Raw+":"+value.Raw)
		}
		return true
	})
	if fields == nil {
		return ""
	}
	return RawJSON("{" + strings.Join(fields, ",") + "}")
}

// withFields adds to an object those of the extra fields that it lacks.
func withFields(object string, extra RawJSON) []byte {
	var names []string
	gjson.Parse(object).ForEach(func(name, _ gjson.Result) bool {
		names = append(names, name.Str)
		return true
	})
	if added := otherFields([]byte(extra), names...); added != "" {
		object = object[:len(object)-1] + "," + string(added[1:])
	}
	return []byte(object)
}

// LLMReply is what an LLM answered.
type LLMReply struct {
	Content   string     `json:"content"`
	ToolCalls []ToolCall `json:"toolCalls,omitempty"`
	// Tokens is what the request and the reply cost together. If it is 0, it is estimated.
	Tokens int `json:"tokens,omitempty"`
	// Truncated says that the reply was cut off, as by MaxTokens. Its text is then not used as a query or an answer.
	Truncated bool `json:"truncated,omitempty"`
	// Extra is an object of the provider's own fields of the message, such as DeepSeek's
	// reasoning_content. Later requests have them in that message.
	Extra RawJSON `json:"extra,omitempty"`
}

// isUnfinished reports whether the reply was cut off, or ends within the model's reasoning.
func (r LLMReply) isUnfinished() bool {
	return r.Truncated || strings.HasPrefix(strings.TrimSpace(afterThinking(r.Content)), "<think>")
}

func said(role, content string) Message { return Message{Role: role, Content: content} }

func callOf(id, name, arguments string) ToolCall {
	call := ToolCall{ID: id, Type: "function"}
	call.Function.Name, call.Function.Arguments = name, arguments
	return call
}

// afterThinking drops the reasoning that some models put before their reply.
func afterThinking(content string) string {
	if _, reply, reasoned := strings.Cut(content, "</think>"); reasoned {
		return reply
	}
	return content
}
