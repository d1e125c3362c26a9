//nolint:staticcheck // logging is deprecated, but servers still use it
package gateway

import (
	"cmp"
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// relayLog passes on a log message, which doesn't say what request it is about. So over HTTP it is dropped unless one
// request alone is waiting, on a session that other identities don't share.
func (u *upstream) relayLog(pending []pendingRequest, message *mcp.LoggingMessageParams) {
	message.Meta, message.Logger = withoutHop(message.Meta), cmp.Or(message.Logger, u.name)
	switch {
	case len(pending) == 1 && u.resident(), len(pending) > 1 && u.owner != nil:
		pending[0].Notify(message)
	case u.owner != nil:
		u.owner.Notify(message)
	}
}

// SetLevel passes the owner's log level on to the servers that are connected. The others get it with their next request.
func (g *Gateway) SetLevel(ctx context.Context, level mcp.LoggingLevel) {
	var setting sync.WaitGroup
	g.mutex.Lock()
	for _, u := range g.upstreams {
		if session := u.session; session != nil {
			setting.Go(func() { u.setLevel(ctx, session, level) })
		}
	}
	g.mutex.Unlock()
	setting.Wait()
}

func (u *upstream) setLevel(ctx context.Context, session *mcp.ClientSession, level mcp.LoggingLevel) {
	greeting := session.InitializeResult()
	keepsLevel := greeting.ProtocolVersion < Stateless && greeting.Capabilities != nil && greeting.Capabilities.Logging != nil
	if level == "" || !keepsLevel || !u.resident() {
		return
	}
	u.mutex.Lock()
	before := u.level
	u.level = level
	u.mutex.Unlock()
	if level != before {
		ctx, cancel := context.WithTimeout(ctx, briefTimeout)
		defer cancel()
		_ = session.SetLoggingLevel(ctx, &mcp.SetLoggingLevelParams{Level: level}) // the gateway filters by level too
	}
}
