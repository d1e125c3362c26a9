package core

import (
	"context"
	"strings"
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
}

// ToolCall is an LLM's call of a tool. Its JSON is that of OpenAI's Chat Completions.
type ToolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"` // JSON
	} `json:"function"`
}

// LLMReply is what an LLM answered.
type LLMReply struct {
	Content   string     `json:"content"`
	ToolCalls []ToolCall `json:"toolCalls,omitempty"`
	// Tokens is what the request and the reply cost together. If it is 0, it is estimated.
	Tokens int `json:"tokens,omitempty"`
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
