//nolint:staticcheck // roots, sampling and logging are deprecated, but servers still use them
package mcpserver

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/edge/internal/gateway"
)

// owner is the one client over stdio, which gets all that the servers send.
type owner struct {
	gateway  *gateway.Gateway
	server   *mcp.Server
	lifetime context.Context

	transport *taskTransport
	finished  finishedTasks

	meet    sync.Once
	met     chan struct{} // closed once session is set, after the handshake
	session *mcp.ServerSession
	level   atomic.Value

	// These are for a stateless client, which can be asked only in the result of a request.
	suspended sync.Map      // a conversation for each requestState
	questions chan question // that wait for any request
	rootsTurn chan struct{} // guards roots
	roots     mcp.InputResponse
}

func newOwner(ctx context.Context, g *gateway.Gateway, server *mcp.Server, transport mcp.Transport) *owner {
	o := &owner{gateway: g, server: server, lifetime: ctx, met: make(chan struct{}), questions: make(chan question), rootsTurn: make(chan struct{}, 1)}
	o.transport = &taskTransport{Transport: transport}
	server.AddReceivingMiddleware(o.offerTasks, o.receive)
	server.AddSendingMiddleware(restoreSchema)
	return o
}

func (o *owner) receive(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		session := request.GetSession().(*mcp.ServerSession)
		if method != "initialize" && method != "server/discover" && session.InitializeParams() != nil {
			o.meet.Do(func() {
				if !isStateless(session) { // until the client sets a level, each server's default applies
					_, _ = next(ctx, "logging/setLevel", &mcp.ServerRequest[*mcp.SetLoggingLevelParams]{Session: session, Params: &mcp.SetLoggingLevelParams{Level: "debug"}})
				}
				o.session = session
				close(o.met)
			})
		}
		switch params := request.GetParams().(type) {
		case *mcp.SetLoggingLevelParams:
			o.level.Store(params.Level)
			o.gateway.SetLevel(ctx, params.Level)
		case *mcp.CallToolParamsRaw, *mcp.GetPromptParams, *mcp.ReadResourceParams:
			if isStateless(session) {
				return o.converse(ctx, method, request, next)
			}
		}
		if method == "notifications/roots/list_changed" {
			o.gateway.RootsChanged()
		}
		return next(ctx, method, request)
	}
}

// adopt lets the servers ask the client of a request for input.
func (o *owner) adopt(ctx context.Context, client *gateway.Client) {
	client.Ask = o.Ask
	if c, isStateless := ctx.Value(conversationKey{}).(*conversation); isStateless {
		client.Ask, client.Notify = c.ask, c.notify
	} else {
		client.Level, _ = o.level.Load().(mcp.LoggingLevel)
	}
}

// Ask implements gateway.Owner.
func (o *owner) Ask(ctx context.Context, request mcp.InputRequest) (mcp.InputResponse, error) {
	select {
	case <-o.met:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if isStateless(o.session) {
		return o.askWithNextRequest(ctx, request)
	}
	switch params := request.(type) {
	case *mcp.ElicitParams:
		bare := *params
		bare.RequestedSchema = nil
		return o.session.Elicit(context.WithValue(ctx, schemaKey{}, params.RequestedSchema), &bare)
	case *mcp.CreateMessageWithToolsParams:
		return o.session.CreateMessageWithTools(ctx, params)
	case *mcp.ListRootsParams:
		return o.session.ListRoots(ctx, params)
	}
	return nil, errors.New("the request can't be forwarded")
}

type schemaKey struct{}

// restoreSchema puts back the form's schema that Ask kept from the SDK, which would add defaults to the user's answer.
func restoreSchema(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if params, isElicitation := request.GetParams().(*mcp.ElicitParams); isElicitation {
			whole := *params
			whole.RequestedSchema = ctx.Value(schemaKey{})
			request = &mcp.ServerRequest[*mcp.ElicitParams]{Session: request.GetSession().(*mcp.ServerSession), Params: &whole}
		}
		return next(ctx, method, request)
	}
}

// askWithNextRequest asks for the roots only once, since many servers want them as they start.
func (o *owner) askWithNextRequest(ctx context.Context, request mcp.InputRequest) (_ mcp.InputResponse, err error) {
	if _, isRoots := request.(*mcp.ListRootsParams); !isRoots {
		return put(ctx, o.questions, request)
	}
	select {
	case o.rootsTurn <- struct{}{}:
		defer func() { <-o.rootsTurn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if o.roots == nil {
		o.roots, err = put(ctx, o.questions, request)
	}
	return o.roots, err
}

// Notify implements gateway.Owner. A notice that can't be sent is dropped.
func (o *owner) Notify(params mcp.Params) {
	select {
	case <-o.met:
	default:
		return
	}
	switch p := params.(type) {
	case *mcp.LoggingMessageParams:
		_ = o.session.Log(o.lifetime, p)
	case *mcp.ResourceUpdatedNotificationParams:
		_ = o.server.ResourceUpdated(o.lifetime, p)
	case *mcp.ElicitationCompleteParams:
		_ = o.session.NotifyElicitationComplete(o.lifetime, p)
	case *mcp.PromptListChangedParams:
		// Only a change to its own lists makes the SDK tell clients of both versions. forward answers in place of those.
		o.server.AddPrompt(&mcp.Prompt{Name: "changed"}, nil)
	case *mcp.ResourceListChangedParams:
		o.server.AddResource(&mcp.Resource{Name: "changed", URI: "toolsift:changed"}, nil)
	}
}
