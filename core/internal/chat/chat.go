// Package chat holds the messages that the engine exchanges with an LLM. Package core has a public
// twin of each type, with the same JSON, and documents their fields.
package chat

import (
	"context"
	"strings"

	"github.com/toolsift/toolsift/internal/jsonio"
)

// LLM answers a chat.
type LLM func(context.Context, Request) (Reply, error)

// Request is a chat to complete.
type Request struct {
	Messages    []Message `json:"messages"`
	Tools       []Tool    `json:"tools,omitempty"`
	Temperature float64   `json:"temperature"`
	MaxTokens   int       `json:"maxTokens"`
}

// Tool tells an LLM of a tool that it may call.
type Tool struct {
	Name        string  `json:"name"`
	Description string  `json:"description"`
	InputSchema RawJSON `json:"inputSchema"`
}

// Message is one turn of a chat.
type Message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	ToolCalls  []ToolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	Extra      RawJSON    `json:"-"`
}

// System returns a message of instructions.
func System(content string) Message { return Message{Role: "system", Content: content} }

// User returns a message from the user.
func User(content string) Message { return Message{Role: "user", Content: content} }

// Assistant returns a message from the LLM.
func Assistant(content string, calls ...ToolCall) Message {
	return Message{Role: "assistant", Content: content, ToolCalls: calls}
}

// ToolResult returns the message that answers a tool call.
func ToolResult(callID, content string) Message {
	return Message{Role: "tool", Content: content, ToolCallID: callID}
}

// ToolCall is an LLM's call of a tool.
type ToolCall struct {
	ID       string   `json:"id"`
	Type     string   `json:"type"`
	Function Function `json:"function"`
	Extra    RawJSON  `json:"-"`
}

// Function names the tool that is called, and holds its arguments as JSON text.
type Function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// NewToolCall returns a call of a function.
func NewToolCall(id, name, arguments string) ToolCall {
	return ToolCall{ID: id, Type: "function", Function: Function{name, arguments}}
}

// Reply is what an LLM answered.
type Reply struct {
	Content   string     `json:"content"`
	ToolCalls []ToolCall `json:"toolCalls,omitempty"`
	Tokens    int        `json:"tokens,omitempty"`
	Truncated bool       `json:"truncated,omitempty"`
	Extra     RawJSON    `json:"extra,omitempty"`
}

// IsUnfinished reports whether the reply was cut off, or ends within the model's reasoning.
func (r Reply) IsUnfinished() bool {
	return r.Truncated || strings.HasPrefix(strings.TrimSpace(StripReasoning(r.Content)), "<think>")
}

// StripReasoning drops the reasoning that some models put before their reply.
func StripReasoning(content string) string {
	if _, reply, found := strings.Cut(content, "</think>"); found {
		return reply
	}
	return content
}

// OneLine collapses white space, so that a text can't pass for further lines of a prompt.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// EstimateTokens counts a token for every four bytes of a request's or a reply's JSON.
func EstimateTokens(value any) int { return (len(jsonio.String(value)) + 3) / 4 }
