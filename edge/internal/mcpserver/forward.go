//nolint:staticcheck // logging is deprecated, but servers still use it
package mcpserver

import (
	"context"
	"errors"
	"log/slog"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/gateway"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/service"
)

// offerForwarding adds what the servers have besides tools to a gateway's options.
func (s *Server) offerForwarding(options *mcp.ServerOptions) {
	offered := options.Capabilities
	offered.Prompts = &mcp.PromptCapabilities{ListChanged: s.Stdio}
	offered.Resources = &mcp.ResourceCapabilities{ListChanged: s.Stdio}
	options.CompletionHandler = func(ctx context.Context, request *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
		return run(ctx, s, request, func(ctx context.Context) (*mcp.CompleteResult, error) { return s.Gateway.Complete(ctx, request.Params) })
	}
	if s.Detach == nil {
		offered.Logging, offered.Resources.Subscribe = &mcp.LoggingCapabilities{}, true
		options.SubscribeHandler, options.UnsubscribeHandler = s.subscribe, s.unsubscribe
	}
}

// forward answers requests for prompts and resources from the servers, in place of the SDK's own fixed lists.
func (s *Server) forward(next mcp.MethodHandler) mcp.MethodHandler {
	uncached := mcp.Cacheable{CacheScope: "private"}
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		var work func(context.Context) (mcp.Result, error)
		switch r := request.(type) {
		case *mcp.ListPromptsRequest:
			work = func(ctx context.Context) (mcp.Result, error) {
				return &mcp.ListPromptsResult{Cacheable: uncached, Prompts: s.Gateway.Prompts(ctx)}, nil
			}
		case *mcp.ListResourcesRequest:
			work = func(ctx context.Context) (mcp.Result, error) {
				return &mcp.ListResourcesResult{Cacheable: uncached, Resources: s.Gateway.Resources(ctx)}, nil
			}
		case *mcp.ListResourceTemplatesRequest:
			work = func(ctx context.Context) (mcp.Result, error) {
				return &mcp.ListResourceTemplatesResult{Cacheable: uncached, ResourceTemplates: s.Gateway.Templates(ctx)}, nil
			}
		case *mcp.GetPromptRequest:
			work = func(ctx context.Context) (mcp.Result, error) { return s.Gateway.GetPrompt(ctx, r.Params) }
		case *mcp.ReadResourceRequest:
			work = func(ctx context.Context) (mcp.Result, error) { return s.Gateway.ReadResource(ctx, r.Params.URI) }
		default:
			result, err := next(ctx, method, request)
			if greeting, isGreeting := result.(*mcp.InitializeResult); isGreeting && err == nil && !s.Stdio {
				greeting.Capabilities.Resources.Subscribe = false // an older client's updates need a session
			}
			return result, err
		}
		return run(ctx, s, request, work)
	}
}

// run does the work of a request that isn't a tool's, and reports its failure as a JSON-RPC error.
func run[R any](ctx context.Context, s *Server, request mcp.Request, work func(context.Context) (R, error)) (result R, err error) {
	ctx, state, end := s.begin(ctx, request)
	defer end()
	defer func() {
		if cause := recover(); cause != nil {
			err = service.PanicError(cause)
		}
		if _, isRefusal := errors.AsType[*jsonrpc.Error](err); err != nil && !isRefusal {
			state.Failure = err
			err = &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: problem.Of(err).Error()}
		}
	}()
	return work(ctx)
}

// begin gives a request its state and its time limit, and tells the gateway who the client is.
func (s *Server) begin(ctx context.Context, request mcp.Request) (_ context.Context, _ *service.RequestState, end func()) {
	limited, cancel := withTimeLimit(ctx, s.Limits.Time.Duration())
	state := s.operatorRequest()
	end = func() { cancel(); s.Log(state, slog.String("route", "stdio")) }
	if call := httpCallOf(ctx); call != nil {
		state = call.state
		stop := context.AfterFunc(call.client, cancel)
		end = func() { stop(); cancel() }
	}
	mayCall := state.Caller.Need(config.MayCallReads, state.Index) == nil
	client := &gateway.Client{
		Identity: state.Caller.Identity(), Hold: limited.hold,
		Sees:   func(server string) bool { return mayCall && state.Caller.SeesGroup(server) },
		Notify: func(params mcp.Params) { notify(ctx, request, params) },
	}
	if gateway.TaskRequestOf(ctx) != nil { // a task's progress goes on after the answer
		client.Notify = func(params mcp.Params) { notify(context.WithoutCancel(ctx), request, params) }
	}
	client.Meta, client.Responses, client.State = inputOf(request)
	level, _ := client.Meta[mcp.MetaKeyLogLevel].(string)
	client.Level = mcp.LoggingLevel(level)
	if s.Detach != nil { // a Worker's request has a fixed deadline
		client.Hold = func() func() { return func() {} }
	}
	if s.owner != nil {
		s.owner.adopt(ctx, client)
	}
	return gateway.WithClient(limited, client), state, end
}

// inputOf returns nothing for a request during which a server can't ask for input.
func inputOf(request mcp.Request) (_ mcp.Meta, _ mcp.InputResponseMap, state string) {
	switch p := request.GetParams().(type) {
	case *mcp.CallToolParamsRaw:
		return p.Meta, p.InputResponses, p.RequestState
	case *mcp.GetPromptParams:
		return p.Meta, p.InputResponses, p.RequestState
	case *mcp.ReadResourceParams:
		return p.Meta, p.InputResponses, p.RequestState
	}
	return nil, nil, ""
}

// notify sends a request's progress or log message, if the client asked for those. One that has left needs neither.
func notify(ctx context.Context, request mcp.Request, params mcp.Params) {
	session := request.GetSession().(*mcp.ServerSession)
	meta, _, _ := inputOf(request)
	switch p := params.(type) {
	case *mcp.LoggingMessageParams:
		_ = session.Log(ctx, p)
	case *mcp.ProgressNotificationParams:
		if token := meta["progressToken"]; token != nil {
			_ = session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: p.Progress, Total: p.Total, Message: p.Message})
		}
	}
}
