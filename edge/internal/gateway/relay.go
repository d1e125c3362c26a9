//nolint:staticcheck // roots, sampling and logging are deprecated, but servers still use them
package gateway

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const protocolPrefix = "io.modelcontextprotocol/"

// forwarding is what an upstream keeps in order to forward more than calls. The Gateway's mutex guards it.
type forwarding struct {
	taskTools  sync.Map // the taskSupport of each tool that can run as a task
	byIdentity map[any]*upstream
	client     *mcp.Client           // of the latest connection
	greeting   *mcp.InitializeResult // likewise
	level      mcp.LoggingLevel      // that the session was last set to
	pending    []pendingRequest
	lists      [listKinds][]entry
	links      []string // the latest resource links in its results
	watchers   map[string]map[*func()]bool

	// tasks has the owner's tasks by the server's ids, each with the call that started it until it is seen to end.
	tasks         map[string]pendingRequest
	retiredTasks  map[string]int // how many had each id before
	startingTasks atomic.Int64   // the owner's calls that may be about to add one
}

// pendingRequest is one that the server has yet to answer.
type pendingRequest struct {
	*Client
	progressToken string
}

// newClient returns an MCP client that relays what the server sends.
func (u *upstream) newClient(options *mcp.ClientOptions) *mcp.Client {
	offered := options.Capabilities
	offered.RootsV2, offered.Sampling, offered.Elicitation = u.capabilities.RootsV2, u.capabilities.Sampling, u.capabilities.Elicitation
	// Over HTTP a request for input goes back as the result, so that nothing is kept between a client's requests.
	options.MultiRoundTrip = &mcp.MultiRoundTripOptions{Disabled: u.owner == nil}
	if u.owner != nil {
		options.PromptListChangedHandler = func(context.Context, *mcp.PromptListChangedRequest) { u.listChanged(prompts) }
		options.ResourceListChangedHandler = func(context.Context, *mcp.ResourceListChangedRequest) { u.listChanged(resources, templates) }
	}
	client := mcp.NewClient(u.Self, options)
	client.AddSendingMiddleware(u.onBehalf, u.asTask)
	addTaskMethods(client)
	client.AddReceivingMiddleware(u.relay)
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.client = client
	return client
}

// connected brings a new session to the state of the one before it.
func (u *upstream) connected(ctx context.Context, session *mcp.ClientSession) {
	u.mutex.Lock()
	u.greeting, u.level = session.InitializeResult(), ""
	watched := slices.Collect(maps.Keys(u.watchers))
	u.mutex.Unlock()
	ctx, cancel := context.WithTimeout(ctx, briefTimeout)
	defer cancel()
	for _, uri := range watched {
		_ = session.Subscribe(ctx, &mcp.SubscribeParams{URI: uri}) // the resource may be gone
	}
	if prompts.offeredBy(session.InitializeResult()) {
		u.listChanged(prompts)
	}
	if resources.offeredBy(session.InitializeResult()) {
		u.listChanged(resources, templates)
	}
}

// onBehalf adds the client's part to a request, and keeps the client at hand until the server answers.
func (u *upstream) onBehalf(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		client := clientOf(ctx)
		if client == nil || !client.addInput(request.GetParams()) {
			return next(ctx, method, request)
		}
		session := request.GetSession().(*mcp.ClientSession)
		pending := pendingRequest{client, rand.Text()}
		request.GetParams().SetMeta(u.metaFor(pending, session, request.GetParams().GetMeta()))
		u.setLevel(ctx, session, client.Level)
		u.mutex.Lock()
		u.pending = append(u.pending, pending)
		u.mutex.Unlock()
		defer client.sendProgress()
		defer func() {
			u.mutex.Lock()
			defer u.mutex.Unlock()
			u.pending = slices.DeleteFunc(u.pending, func(other pendingRequest) bool { return other == pending })
		}()
		result, err := next(ctx, method, request)
		if err == nil {
			u.rememberLinks(result)
		}
		return result, err
	}
}

// addInput reports whether a request is one during which a server may report progress or ask for input.
func (c *Client) addInput(params mcp.Params) bool {
	switch p := params.(type) {
	case *mcp.CallToolParams:
		p.InputResponses, p.RequestState = c.Responses, c.State
	case *mcp.GetPromptParams:
		p.InputResponses, p.RequestState = c.Responses, c.State
	case *mcp.ReadResourceParams:
		p.InputResponses, p.RequestState = c.Responses, c.State
	default:
		return false
	}
	return true
}

// metaFor always asks for progress, since that is what extends the time limit.
func (u *upstream) metaFor(request pendingRequest, session *mcp.ClientSession, own mcp.Meta) mcp.Meta {
	meta := mcp.Meta{}
	maps.Copy(meta, withoutHop(request.Meta))
	maps.Copy(meta, own)
	meta["progressToken"] = request.progressToken
	if session.InitializeResult().ProtocolVersion < Stateless {
		return meta
	}
	if request.Level != "" {
		meta[mcp.MetaKeyLogLevel] = request.Level
	} else if request.Meta[mcp.MetaKeyProtocolVersion] == nil { // an older client gets logs without asking
		meta[mcp.MetaKeyLogLevel] = "info"
	}
	if declared, isSet := request.Meta[mcp.MetaKeyClientCapabilities]; isSet && u.owner == nil {
		meta[mcp.MetaKeyClientCapabilities] = declared
	}
	return meta
}

// withoutHop leaves out the protocol's own keys, which describe one hop only.
func withoutHop(meta mcp.Meta) mcp.Meta {
	meta = maps.Clone(meta)
	maps.DeleteFunc(meta, func(key string, _ any) bool { return strings.HasPrefix(key, protocolPrefix) })
	return meta
}

// relay passes a server's requests and notifications on to the client that they are for.
func (u *upstream) relay(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		u.mutex.Lock()
		pending := slices.Clone(u.pending)
		u.mutex.Unlock()
		if method == "roots/list" { // it may have no params
			return u.ask(ctx, pending, &mcp.ListRootsParams{})
		}
		switch params := request.GetParams().(type) {
		case mcp.InputRequest:
			u.renameRelatedTask(request.GetParams().GetMeta())
			return u.ask(ctx, pending, params)
		case *mcp.ProgressNotificationParams:
			u.relayProgress(params)
		case *mcp.LoggingMessageParams:
			u.relayLog(pending, params)
		case *mcp.ResourceUpdatedNotificationParams:
			u.resourceUpdated(params.URI)
		case *mcp.ElicitationCompleteParams:
			if u.owner != nil {
				u.owner.Notify(params)
			}
		}
		return next(ctx, method, request)
	}
}

// ask puts a server's request to the owner. No call to that server runs out of time meanwhile.
func (u *upstream) ask(ctx context.Context, pending []pendingRequest, request mcp.InputRequest) (mcp.Result, error) {
	if u.owner == nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "the client takes no requests"}
	}
	ask := u.owner.Ask
	for _, waiting := range pending {
		defer waiting.Hold()()
		ask = waiting.Ask
	}
	if client := clientOf(ctx); client != nil {
		ask = client.Ask
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(u.lifetime, cancel)()
	response, err := ask(ctx, request)
	if _, isRoots := request.(*mcp.ListRootsParams); isRoots && errors.Is(err, context.Canceled) && ctx.Err() == nil {
		response, err = u.owner.Ask(ctx, request) // the call has ended, but the server still wants them
	}
	if refusal, isError := errors.AsType[*jsonrpc.Error](err); isError {
		return nil, refusal
	} else if err != nil {
		return nil, err
	}
	return response.(mcp.Result), nil
}

// RootsChanged tells the servers that the owner's roots have changed.
func (g *Gateway) RootsChanged() {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for _, u := range g.upstreams {
		if client := u.client; u.session != nil && u.session.InitializeResult().ProtocolVersion < Stateless {
			// Only a change to its own roots makes the SDK send the notice. relay answers in place of those.
			go client.AddRoots(&mcp.Root{URI: "file:///"})
		}
	}
}

// Instructions returns what a server says about how to use it.
func (g *Gateway) Instructions(server string) string {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	u := g.upstreams[server]
	switch {
	case u == nil:
		return ""
	case u.greeting == nil:
		return u.lastInstructions
	}
	return u.greeting.Instructions
}

// IsForClient reports whether a server's error asks the client, and not the model, to do something.
func IsForClient(err error) bool { return forClient(err) != nil }

func forClient(err error) *jsonrpc.Error {
	refusal, isError := errors.AsType[*jsonrpc.Error](err)
	if isError && (refusal.Code == mcp.CodeURLElicitationRequired || refusal.Code == mcp.CodeMissingRequiredClientCapabilities) {
		return refusal
	}
	return nil
}
