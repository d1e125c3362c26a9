package gateway

import (
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// changePatience is how long requests wait for the new list, after a server says that its tools have changed.
const changePatience = 2 * time.Second

func (u *upstream) toolsChanged(context.Context, *mcp.ToolListChangedRequest) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.changedAt, u.due = time.Now(), time.Now()
}

// AwaitChanges waits a moment for the new list of a server that has just reported a change, or with "" of each such
// server. It reports whether there was one, in which case a definition that was read before may be out of date.
func (g *Gateway) AwaitChanges(ctx context.Context, server string) (changed bool) {
	for name, u := range g.upstreams {
		if server == "" || server == name {
			changed = u.awaitChange(ctx) || changed
		}
	}
	return changed
}

func (u *upstream) awaitChange(ctx context.Context) (changed bool) {
	u.mutex.Lock()
	changedAt := u.changedAt
	u.mutex.Unlock()
	if time.Since(changedAt) > changePatience {
		return false
	}
	ctx, cancel := context.WithDeadline(ctx, changedAt.Add(changePatience))
	defer cancel()
	for {
		u.mutex.Lock()
		isListed, listingEnded := u.listedAsOf.After(changedAt), u.listingEnded
		u.mutex.Unlock()
		if isListed {
			return true
		}
		select {
		case <-listingEnded:
		case <-ctx.Done():
			return true
		}
	}
}
