package gateway

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// discoverTimeout is how long server/discover may go unanswered before initialize is sent. Tests shorten it.
var discoverTimeout = 3 * time.Second

// handshake is a way to open a session.
type handshake int

const (
	discoverFirst  handshake = iota // server/discover, and initialize if that is refused or ignored
	discoverSlowly                  // the same, for a server that is slow to start and has no initialize
	initializeOnly                  // for a server that server/discover ends
	overSSE                         // initialize, over the older HTTP transport
)

// attempt is one try at a handshake, and what was seen of the server during it.
type attempt struct {
	handshake
	discoverFailed, discoverIgnored bool
	status                          atomic.Int32 // of the last POST
}

// dial opens a session with the handshake that last worked, and then with each other one that the failures point to.
func (u *upstream) dial(ctx context.Context, onChange func(context.Context, *mcp.ToolListChangedRequest)) (_ *mcp.ClientSession, disconnect func(), _ error) {
	u.mutex.Lock()
	next := u.handshake
	u.mutex.Unlock()
	if u.server.Type == "sse" {
		next = overSSE
	}
	var first error
	for tried := []handshake{}; !slices.Contains(tried, next); {
		tried = append(tried, next)
		a := &attempt{handshake: next}
		session, disconnect, err := u.connect(ctx, a, onChange)
		if err != nil {
			next = u.handshakeAfter(a, err)
		}
		u.mutex.Lock()
		u.handshake = next
		u.mutex.Unlock()
		if err == nil || errors.Is(err, errItself) {
			return session, disconnect, err
		}
		if first == nil {
			first = err
		}
		if ctx.Err() != nil || errors.Is(err, errSilent) {
			break
		}
	}
	return nil, nil, first
}

// handshakeAfter says what to try after a failed attempt.
func (u *upstream) handshakeAfter(a *attempt, err error) handshake {
	noEndpoint := slices.Contains([]int32{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, a.status.Load())
	switch {
	case u.server.Type == "sse":
		return overSSE
	case a.handshake == overSSE:
		return discoverFirst
	case a.discoverIgnored && isRefusal(err):
		return discoverSlowly
	case noEndpoint && u.server.Type == "":
		return overSSE
	case a.discoverFailed && u.server.Command != "":
		return initializeOnly
	}
	return discoverFirst
}

// isRefusal reports whether the server answered with an error.
func isRefusal(err error) bool {
	rpcError, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && !isTransportError(rpcError) && !errors.Is(err, mcp.ErrConnectionClosed)
}

func (a *attempt) options() *mcp.ClientSessionOptions {
	if a.handshake == initializeOnly || a.handshake == overSSE {
		return &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"}
	}
	return nil
}

// watchDiscover limits the wait for server/discover, after which the SDK sends initialize.
func (a *attempt) watchDiscover(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method != "server/discover" {
			return next(ctx, method, request)
		}
		if a.handshake == discoverFirst {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, discoverTimeout)
			defer cancel()
		}
		result, err := next(ctx, method, request)
		a.discoverFailed = err != nil
		a.discoverIgnored = err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded)
		return result, err
	}
}
