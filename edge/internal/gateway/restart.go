package gateway

import (
	"context"
	"crypto/sha256"
	"time"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/problem"
)

// headStart is how long a command whose tools are known waits to start. Many that start together take every core,
// just when the client is connecting.
const headStart = 300 * time.Millisecond

// Cache keeps each server's last catalog from one start to the next. Package listcache has one.
type Cache interface {
	Load(name string, server config.Server) []byte
	Save(name string, server config.Server, catalog []byte) error
	Touch(name string, server config.Server)
}

// restore indexes the last known catalogs in one step, before any server is listed.
func (g *Gateway) restore() {
	if g.Cache == nil {
		return
	}
	catalogs := map[string][]byte{}
	for name, server := range g.Servers {
		if catalog := g.Cache.Load(name, server); catalog != nil {
			catalogs[name] = catalog
		}
	}
	if len(catalogs) == 0 {
		return
	}
	// They are marked first, since a call may find a tool as soon as it is indexed.
	g.mutex.Lock()
	for name, catalog := range catalogs {
		g.upstreams[name].remembered = catalog
	}
	g.mutex.Unlock()
	if err := g.InstallAll(g.lifetime, catalogs); err != nil {
		g.Logger.Warn("the last known tools can't be indexed", "error", err.Error())
		return
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for name, catalog := range catalogs {
		u := g.upstreams[name]
		u.digest, u.restored = sha256.Sum256(catalog), true
		about := gjson.GetBytes(catalog, "_meta")
		g.purposes.Store(name, about.Get("purpose").Str)
		u.lastInstructions = about.Get("instructions").Str
		if u.server.Command != "" {
			u.due = time.Now().Add(headStart)
		}
	}
	g.announce()
}

// remember stores a catalog that has just been indexed.
func (u *upstream) remember(catalog []byte) {
	if u.Cache == nil {
		return
	}
	if err := u.Cache.Save(u.name, u.server, catalog); err != nil {
		u.Logger.Warn("an MCP server's tools can't be kept for the next start", "server", u.name, "error", err.Error())
	}
}

// confirm takes note of the catalog that the server itself has given.
func (u *upstream) confirm(catalog []byte) {
	if u.Cache == nil {
		return
	}
	u.Cache.Touch(u.name, u.server)
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.remembered == nil {
		return
	}
	current := map[string]bool{}
	for _, tool := range gjson.GetBytes(catalog, "tools").Array() {
		current[tool.Raw] = true
	}
	u.outdated = map[string]bool{}
	for _, tool := range gjson.GetBytes(u.remembered, "tools").Array() {
		if !current[tool.Raw] {
			u.outdated[tool.Get("name").Str] = true
		}
	}
	u.remembered, u.confirmedAt = nil, time.Now()
}

type chosenAtKey struct{}

// BeforeLookup notes the time, before a call's tool is looked up. A server's first list may then arrive
// between the look-up and the call, which was approved from the remembered definition all the same.
func BeforeLookup(ctx context.Context) context.Context {
	return context.WithValue(ctx, chosenAtKey{}, time.Now())
}

// awaitConfirmed holds back a call that was chosen and approved from a remembered definition, until the server has
// given the same one. The tool may no longer be read-only, for instance.
func (u *upstream) awaitConfirmed(ctx context.Context, tool string) error {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	chosenAt, isKnown := ctx.Value(chosenAtKey{}).(time.Time)
	if u.remembered == nil && (!isKnown || chosenAt.After(u.confirmedAt)) {
		return nil
	}
	if u.remembered != nil && !u.listing {
		u.due = time.Now()
	}
	for failures := u.failures; u.remembered != nil; {
		if u.failures > failures || u.state == itself {
			return problem.Upstream.Errorf("the server %q can't be reached, so the call didn't run", u.name)
		} else if ctx.Err() != nil {
			return problem.Timeout.Errorf("the server %q is still starting, so the call didn't run", u.name)
		}
		listingEnded := u.listingEnded
		u.mutex.Unlock()
		select {
		case <-listingEnded:
		case <-ctx.Done():
		}
		u.mutex.Lock()
	}
	if u.outdated[tool] {
		return problem.Upstream.Errorf("the server %q has changed or removed %q, so the call didn't run; search for it again", u.name, tool)
	}
	return nil
}
