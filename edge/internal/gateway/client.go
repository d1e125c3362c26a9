package gateway

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// Stateless is the first version of MCP that has no sessions, and in which a server sends no requests.
const Stateless = "2026-07-28"

// Client is the sender of one request that is forwarded.
type Client struct {
	// Identity is comparable. Clients with different identities never share a session with a server.
	Identity any
	Sees     func(server string) bool
	Meta     mcp.Meta
	Level    mcp.LoggingLevel //nolint:staticcheck // servers still log
	// Responses and State continue a request that a server answered by asking for input.
	Responses mcp.InputResponseMap
	State     string
	// Notify is given the request's progress and log messages.
	Notify func(mcp.Params)
	// Ask is nil unless the client is the Owner.
	Ask func(context.Context, mcp.InputRequest) (mcp.InputResponse, error)
	// Hold stops the request's time limit, and release starts it again from the beginning.
	Hold func() (release func())

	progress progressQueue
}

type clientKey struct{}

// WithClient returns a context for the requests that are forwarded for a client.
func WithClient(ctx context.Context, client *Client) context.Context {
	return context.WithValue(ctx, clientKey{}, client)
}

func clientOf(ctx context.Context) *Client {
	client, _ := ctx.Value(clientKey{}).(*Client)
	return client
}

// Owner is the one client of a gateway over stdio. It also gets what servers send outside of any request.
type Owner interface {
	Ask(context.Context, mcp.InputRequest) (mcp.InputResponse, error)
	Notify(mcp.Params)
	NotifyTask(*Task)
}

// ownership is set before any server is connected.
type ownership struct {
	owner        Owner
	capabilities mcp.ClientCapabilities
}

// SetOwner is called before Start. Servers are then offered the capabilities in the owner's first message.
func (g *Gateway) SetOwner(owner Owner, handshake []byte) {
	declared := gjson.GetBytes(handshake, "params.capabilities")
	if !declared.Exists() {
		declared = gjson.GetBytes(handshake, `params._meta.io\.modelcontextprotocol/clientCapabilities`)
	}
	g.owner = owner
	_ = json.Unmarshal([]byte(declared.Raw), &g.capabilities) // the SDK refuses a handshake that is malformed
	if roots := declared.Get("roots"); roots.IsObject() {
		g.capabilities.RootsV2 = &mcp.RootCapabilities{ListChanged: roots.Get("listChanged").Bool()} //nolint:staticcheck // servers still use roots
	}
}

// upstreamFor returns the client's own connection to a server, since a server keeps state, such as resources, for each
// session. The first client gets the connection that lists the tools. On a Worker each request has its own anyway.
func (g *Gateway) upstreamFor(ctx context.Context, server string) *upstream {
	shared, client := g.upstreams[server], clientOf(ctx)
	if client == nil || g.Stdio || !g.resident() {
		return shared
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if shared.byIdentity == nil {
		shared.byIdentity = map[any]*upstream{client.Identity: shared}
	} else if shared.byIdentity[client.Identity] == nil {
		shared.byIdentity[client.Identity] = &upstream{Gateway: g, name: server, server: shared.server, secrets: shared.secrets, dialling: make(chan struct{}, 1)}
	}
	return shared.byIdentity[client.Identity]
}
