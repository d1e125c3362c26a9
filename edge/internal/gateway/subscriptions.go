package gateway

import (
	"context"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Subscribe calls onUpdate whenever a resource changes, until unsubscribe is called.
func (g *Gateway) Subscribe(ctx context.Context, uri string, onUpdate func()) (unsubscribe func(), err error) {
	u, own, err := g.findResource(ctx, uri)
	if err != nil {
		return nil, err
	}
	watcher := &onUpdate
	_, err = send(ctx, u, func(session *mcp.ClientSession) (any, error) {
		u.addWatcher(own, watcher)
		return nil, session.Subscribe(ctx, &mcp.SubscribeParams{URI: own})
	})
	if err != nil {
		u.removeWatcher(own, watcher)
		return nil, err
	}
	return func() {
		if session := u.removeWatcher(own, watcher); session != nil {
			ctx, cancel := context.WithTimeout(u.lifetime, briefTimeout)
			defer cancel()
			_ = session.Unsubscribe(ctx, &mcp.UnsubscribeParams{URI: own}) // further updates reach nobody anyway
		}
	}, nil
}

func (u *upstream) addWatcher(uri string, watcher *func()) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.watchers == nil {
		u.watchers = map[string]map[*func()]bool{}
	}
	if u.watchers[uri] == nil {
		u.watchers[uri] = map[*func()]bool{}
	}
	u.watchers[uri][watcher] = true
}

// removeWatcher returns the session, if there is one and that was the resource's last watcher.
func (u *upstream) removeWatcher(uri string, watcher *func()) *mcp.ClientSession {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	delete(u.watchers[uri], watcher)
	if len(u.watchers[uri]) > 0 {
		return nil
	}
	delete(u.watchers, uri)
	return u.session
}

func (u *upstream) resourceUpdated(uri string) {
	u.mutex.Lock()
	watchers := slices.Collect(maps.Keys(u.watchers[uri]))
	u.mutex.Unlock()
	for _, onUpdate := range watchers {
		(*onUpdate)()
	}
}
