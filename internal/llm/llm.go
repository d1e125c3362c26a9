// Package llm is a client of OpenAI-compatible chat endpoints.
package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/retry"
)

const (
	maxReplyBytes  = 4 << 20
	shortestSecret = 8
	completions    = "/chat/completions"
)

// Client calls one model. It is safe for concurrent use.
type Client struct {
	Model     string
	Key       string
	Timeout   time.Duration // for an answer; a time-out isn't retried
	Retry     retry.Policy
	Transport http.RoundTripper // nil for the default

	address string
	query   url.Values
	fields  map[string]json.RawMessage
	// Reasoning models refuse a temperature and max_tokens, and need far more tokens than a reply has.
	plain atomic.Bool
	// Some models take tools only with their reasoning turned off.
	noReasoning atomic.Bool
}

// New returns a client of a base URL such as http://localhost:11434/v1. Each request has the
// given fields, which replace the client's own. One that is null is left out.
func New(base string, fields map[string]json.RawMessage) (*Client, error) {
	for _, name := range []string{"messages", "tools", "stream"} {
		if fields[name] != nil {
			return nil, fmt.Errorf("the LLM's request field %q can't be set", name)
		}
	}
	address, err := url.Parse(base)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("the LLM's address must be an http or https URL, such as http://localhost:11434/v1")
	}
	address.Path = cmp.Or(strings.TrimSuffix(strings.TrimRight(address.Path, "/"), completions), "/v1") + completions
	policy := retry.Policy{Attempts: 3, FirstWait: 500 * time.Millisecond, MaxWait: 30 * time.Second}
	return &Client{address: address.String(), query: address.Query(), fields: fields, Timeout: 30 * time.Second, Retry: policy}, nil
}

// Chat is a core.LLM.
func (c *Client) Chat(ctx context.Context, request core.LLMRequest) (reply core.LLMReply, err error) {
	err = c.Retry.Do(ctx, func(ctx context.Context) error {
		reply, err = c.attempt(ctx, request)
		return err
	})
	return reply, err
}

// attempt repeats a request in another form, if the reply shows that the model needs that.
func (c *Client) attempt(ctx context.Context, chat core.LLMRequest) (core.LLMReply, error) {
	plain, noReasoning := c.plain.Load(), c.noReasoning.Load()
	response, body, err := c.post(ctx, c.bodyOf(chat, plain, noReasoning)) //nolint:bodyclose // post has read and closed it
	if err != nil {
		return core.LLMReply{}, err
	}
	if response.StatusCode == http.StatusOK && gjson.GetBytes(body, "choices.0.message").IsObject() {
		limit := chat.MaxTokens
		if plain {
			limit = 0
		}
		reply, spentOnReasoning, err := readCompletion(body, limit)
		if !spentOnReasoning {
			return reply, err
		}
		c.plain.Store(true)
		return c.attempt(ctx, chat)
	}
	said := reasonIn(body)
	refuses := func(field string) bool {
		return response.StatusCode == http.StatusBadRequest && strings.Contains(said, field) && c.fields[field] == nil
	}
	switch {
	case !plain && (refuses("max_tokens") || refuses("temperature")):
		c.plain.Store(true)
		return c.attempt(ctx, chat)
	case !noReasoning && len(chat.Tools) > 0 && refuses("reasoning_effort"):
		c.noReasoning.Store(true)
		return c.attempt(ctx, chat)
	}
	return core.LLMReply{}, retry.ForStatus(response, explainAnswer(response, c.withoutSecrets(said)))
}

// withoutSecrets hides the key, and whatever in the URL's query is long enough to be one.
func (c *Client) withoutSecrets(text string) string {
	if c.Key != "" {
		text = strings.ReplaceAll(text, c.Key, "(the key)")
	}
	for _, values := range c.query {
		for _, value := range values {
			if len(value) >= shortestSecret {
				text = strings.NewReplacer(value, "(the key)", url.QueryEscape(value), "(the key)").Replace(text)
			}
		}
	}
	return text
}

func (c *Client) bodyOf(chat core.LLMRequest, plain, noReasoning bool) map[string]any {
	fields := map[string]any{"messages": chat.Messages}
	if c.Model != "" {
		fields["model"] = c.Model
	}
	var tools []any
	for _, tool := range chat.Tools {
		tools = append(tools, map[string]any{"type": "function", "function": map[string]any{"name": tool.Name, "description": tool.Description, "parameters": tool.InputSchema}})
		fields["tools"] = tools
	}
	if !plain {
		fields["temperature"], fields["max_tokens"] = chat.Temperature, chat.MaxTokens
	}
	if noReasoning && tools != nil {
		fields["reasoning_effort"] = "none"
	}
	for name, value := range c.fields {
		fields[name] = value
		if string(value) == "null" {
			delete(fields, name)
		}
	}
	return fields
}

func (c *Client) post(ctx context.Context, fields map[string]any) (*http.Response, []byte, error) {
	encoded, err := json.Marshal(fields)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.address, bytes.NewReader(encoded))
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.Key)
	}
	client := http.Client{Transport: c.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	var body []byte
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	}
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err // the URL may hold a secret
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		// A server that is stuck or too slow would be so again, so this isn't retried.
		return nil, nil, fmt.Errorf("the LLM didn't answer within %v; %s", c.Timeout, checkStuck)
	case err != nil:
		return nil, nil, retry.Transient(fmt.Errorf("the LLM can't be reached: %w; %s", err, checkServer))
	case len(body) > maxReplyBytes:
		return nil, nil, errors.New("the LLM's answer is over the limit of 4 MiB")
	}
	return response, body, nil
}
