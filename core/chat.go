package core

import (
	"context"
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/chat"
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
func (m Message) MarshalJSON() ([]byte, error) { return m.inner().MarshalJSON() }

// UnmarshalJSON keeps the fields that it doesn't know in Extra.
func (m *Message) UnmarshalJSON(data []byte) error {
	type standard Message
	m.Extra = RawJSON(chat.OtherFields(data, "role", "content", "tool_calls", "tool_call_id"))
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
func (c ToolCall) MarshalJSON() ([]byte, error) { return c.inner().MarshalJSON() }

// UnmarshalJSON keeps the fields that it doesn't know in Extra. It also takes the arguments as an
// object, which some servers send in place of its text.
func (c *ToolCall) UnmarshalJSON(data []byte) error {
	call := gjson.ParseBytes(data)
	*c = toolCallOf(chat.NewToolCall(call.Get("id").Str, call.Get("function.name").Str, call.Get("function.arguments").String()))
	c.Extra = RawJSON(chat.OtherFields(data, "id", "type", "function"))
	return nil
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

// The rest of this file converts between these types and their twins in package chat.

func (llm LLM) inner() chat.LLM {
	if llm == nil {
		return nil
	}
	return func(ctx context.Context, r chat.Request) (chat.Reply, error) {
		reply, err := llm(ctx, LLMRequest{convertAll(r.Messages, messageOf), convertAll(r.Tools, toolDefinitionOf), r.Temperature, r.MaxTokens})
		return chat.Reply{
			Content: reply.Content, ToolCalls: convertAll(reply.ToolCalls, ToolCall.inner),
			Tokens: reply.Tokens, Truncated: reply.Truncated, Extra: chat.RawJSON(reply.Extra),
		}, err
	}
}

func (m Message) inner() chat.Message {
	return chat.Message{
		Role: m.Role, Content: m.Content, ToolCalls: convertAll(m.ToolCalls, ToolCall.inner),
		ToolCallID: m.ToolCallID, Extra: chat.RawJSON(m.Extra),
	}
}

func (c ToolCall) inner() chat.ToolCall {
	return chat.ToolCall{ID: c.ID, Type: c.Type, Function: c.Function, Extra: chat.RawJSON(c.Extra)}
}

func messageOf(m chat.Message) Message {
	return Message{m.Role, m.Content, convertAll(m.ToolCalls, toolCallOf), m.ToolCallID, RawJSON(m.Extra)}
}

func toolCallOf(c chat.ToolCall) ToolCall {
	return ToolCall{c.ID, c.Type, c.Function, RawJSON(c.Extra)}
}

func toolDefinitionOf(t chat.Tool) ToolDefinition {
	return ToolDefinition{t.Name, t.Description, RawJSON(t.InputSchema)}
}

// convertAll converts each item of a list, and returns nil for an empty one.
func convertAll[From, To any](list []From, convert func(From) To) (converted []To) {
	for _, item := range list {
		converted = append(converted, convert(item))
	}
	return converted
}
