package mcpserver

import (
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/edge/internal/gateway"
)

type subscription struct {
	session *mcp.ServerSession
	uri     string
}

// subscriptions holds what ends each subscription. A stateless client may listen to one resource several times.
type subscriptions struct {
	mutex  sync.Mutex
	counts map[subscription]int
	ends   map[subscription]func()
}

func isStateless(session *mcp.ServerSession) bool {
	params := session.InitializeParams()
	return params != nil && params.ProtocolVersion >= gateway.Stateless
}

func (s *Server) subscribe(ctx context.Context, request *mcp.SubscribeRequest) error {
	key := subscription{request.Session, request.Params.URI}
	if !s.Stdio && !isStateless(key.session) {
		return &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "over HTTP, subscriptions need MCP " + gateway.Stateless}
	}
	onUpdate := func() {
		ctx, update := context.Background(), &mcp.ResourceUpdatedNotificationParams{URI: key.uri}
		if isStateless(key.session) {
			_ = key.session.NotifyResourceUpdated(ctx, update) // a client that has left needs no notice
		} else {
			s.owner.Notify(update)
		}
	}
	end, err := run(ctx, s, request, func(ctx context.Context) (func(), error) { return s.Gateway.Subscribe(ctx, key.uri, onUpdate) })
	if err == nil {
		s.subscriptions.add(key, end)()
	}
	return err
}

func (s *Server) unsubscribe(_ context.Context, request *mcp.UnsubscribeRequest) error {
	s.subscriptions.remove(subscription{request.Session, request.Params.URI})()
	return nil
}

// add returns the end of the subscription that the new one replaces.
func (s *subscriptions) add(key subscription, end func()) (endReplaced func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.ends == nil {
		s.counts, s.ends = map[subscription]int{}, map[subscription]func(){}
	}
	endReplaced, s.ends[key] = s.ends[key], end
	s.counts[key]++
	if endReplaced == nil {
		return func() {}
	}
	return endReplaced
}

func (s *subscriptions) remove(key subscription) (end func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	end = s.ends[key]
	if end == nil {
		return func() {}
	} else if s.counts[key] > 1 && isStateless(key.session) {
		s.counts[key]--
		return func() {}
	}
	delete(s.counts, key)
	delete(s.ends, key)
	return end
}
