package mcpserver

import (
	"context"
	"crypto/rand"
	"errors"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// inputTimeout ends a call whose client never comes back with the input.
	inputTimeout = 30 * time.Minute
	inputKey     = "input"
)

// conversation is one call to a server, which a stateless client sees as several requests. When the server asks for
// input, the client's request is answered with the question, and the call waits until the client repeats its request.
type conversation struct {
	cancel    context.CancelFunc
	questions chan question
	notifier  atomic.Pointer[func(mcp.Params)] // of the client's latest request
	asked     question
	expiry    *time.Timer

	done   chan struct{}
	result mcp.Result
	err    error
}

type conversationKey struct{}

type question struct {
	request mcp.InputRequest
	answer  chan mcp.InputResponse
}

// put waits for a question to be taken, and then for its answer.
func put(ctx context.Context, questions chan<- question, request mcp.InputRequest) (mcp.InputResponse, error) {
	q := question{request, make(chan mcp.InputResponse, 1)}
	for {
		select {
		case questions <- q:
			questions = nil
		case response := <-q.answer:
			if response == nil {
				return nil, errors.New("the client gave no answer")
			}
			return response, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *conversation) ask(ctx context.Context, request mcp.InputRequest) (mcp.InputResponse, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() { <-c.done; cancel() }()
	return put(ctx, c.questions, request)
}

func (c *conversation) notify(params mcp.Params) {
	if notifier := c.notifier.Load(); notifier != nil {
		(*notifier)(params)
	}
}

// converse starts or resumes a conversation, and returns its next question or its result.
func (o *owner) converse(ctx context.Context, method string, request mcp.Request, next mcp.MethodHandler) (mcp.Result, error) {
	notifier := func(params mcp.Params) { notify(ctx, request, params) }
	_, responses, state := inputOf(request)
	found, isSuspended := o.suspended.LoadAndDelete(state)
	c, _ := found.(*conversation)
	switch {
	case isSuspended:
		c.expiry.Stop()
		c.notifier.Store(&notifier)
		c.asked.answer <- responses[inputKey]
	case state != "":
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "the requestState is unknown, or has expired"}
	default:
		c = &conversation{questions: make(chan question), done: make(chan struct{})}
		c.notifier.Store(&notifier)
		lasting, cancel := context.WithCancel(context.WithValue(context.WithoutCancel(ctx), conversationKey{}, c))
		c.cancel = cancel
		go func() {
			defer close(c.done)
			defer cancel()
			defer context.AfterFunc(o.lifetime, cancel)()
			c.result, c.err = next(lasting, method, request)
		}()
	}
	defer c.notifier.Store(nil)
	select {
	case <-c.done:
		return c.result, c.err
	case <-ctx.Done():
		c.cancel()
		return nil, ctx.Err()
	case c.asked = <-c.questions:
	case c.asked = <-o.questions:
	}
	return o.suspend(c, method), nil
}

func (o *owner) suspend(c *conversation, method string) mcp.Result {
	state, requests := rand.Text(), mcp.InputRequestMap{inputKey: c.asked.request}
	c.expiry = time.AfterFunc(inputTimeout, func() {
		if _, isSuspended := o.suspended.LoadAndDelete(state); isSuspended {
			c.asked.answer <- nil
			c.cancel()
		}
	})
	o.suspended.Store(state, c)
	switch method {
	case "prompts/get":
		return &mcp.GetPromptResult{InputRequests: requests, RequestState: state}
	case "resources/read":
		return &mcp.ReadResourceResult{InputRequests: requests, RequestState: state, Cacheable: mcp.Cacheable{CacheScope: "private"}}
	}
	return &mcp.CallToolResult{InputRequests: requests, RequestState: state}
}
