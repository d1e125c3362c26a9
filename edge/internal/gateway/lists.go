package gateway

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/edge/internal/problem"
)

const (
	// briefTimeout is how long one slow server may hold up a request that goes to them all.
	briefTimeout = 5 * time.Second
	maxEntries   = 10_000
)

// listKind is one of the lists that a server has besides its tools.
type listKind int

const (
	prompts listKind = iota
	resources
	templates
	listKinds
)

// entry is a prompt, a resource or a template. Its key is its name or its URI.
type entry struct {
	server, key string
	value       any
}

func (k listKind) offeredBy(greeting *mcp.InitializeResult) bool {
	if greeting.Capabilities == nil {
		return false
	} else if k == prompts {
		return greeting.Capabilities.Prompts != nil
	}
	return greeting.Capabilities.Resources != nil
}

// serversWith names the servers that the client may see and that may have a list, in order.
func (g *Gateway) serversWith(ctx context.Context, kind listKind) []string {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g.upstreams)), func(name string) bool {
		u := g.upstreams[name]
		if u.state == off || u.state == itself || !clientOf(ctx).Sees(name) {
			return true
		} else if u.greeting == nil {
			return u.state == down
		}
		return !kind.offeredBy(u.greeting)
	})
}

// entries joins the lists of the client's servers. Unless fresh is set, a list that was read before will do.
func (g *Gateway) entries(ctx context.Context, kind listKind, fresh bool) []entry {
	ctx, cancel := context.WithTimeout(ctx, briefTimeout)
	defer cancel()
	servers := g.serversWith(ctx, kind)
	lists := make([][]entry, len(servers))
	var listing sync.WaitGroup
	for i, server := range servers {
		listing.Go(func() { lists[i] = g.upstreamFor(ctx, server).entriesOf(ctx, kind, fresh) })
	}
	listing.Wait()
	return slices.Concat(lists...)
}

// entriesOf falls back on the last list if the server doesn't answer.
func (u *upstream) entriesOf(ctx context.Context, kind listKind, fresh bool) []entry {
	u.mutex.Lock()
	known := u.lists[kind]
	u.mutex.Unlock()
	if known != nil && !fresh {
		return known
	}
	listed, err := send(ctx, u, func(session *mcp.ClientSession) ([]entry, error) {
		switch {
		case !kind.offeredBy(session.InitializeResult()):
			return nil, nil
		case kind == prompts:
			return collect(u.name, session.Prompts(ctx, nil), func(p *mcp.Prompt) string { return p.Name })
		case kind == resources:
			return collect(u.name, session.Resources(ctx, nil), func(r *mcp.Resource) string { return r.URI })
		}
		return collect(u.name, session.ResourceTemplates(ctx, nil), func(t *mcp.ResourceTemplate) string { return t.URITemplate })
	})
	if err != nil {
		listed = known
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.lists[kind] = append([]entry{}, listed...)
	return listed
}

func collect[T any](server string, all iter.Seq2[*T, error], keyOf func(*T) string) (entries []entry, _ error) {
	seen, read := map[string]bool{}, 0
	for value, err := range all {
		read++
		if err != nil || read > maxEntries {
			return entries, err
		} else if value != nil && !seen[keyOf(value)] {
			seen[keyOf(value)] = true
			entries = append(entries, entry{server, keyOf(value), value})
		}
	}
	return entries, nil
}

// listChanged forgets lists, and tells the owner if it has read them.
func (u *upstream) listChanged(kinds ...listKind) {
	wasRead := false
	u.mutex.Lock()
	for _, kind := range kinds {
		wasRead = wasRead || u.lists[kind] != nil
		u.lists[kind] = nil
	}
	u.mutex.Unlock()
	if u.owner == nil || !wasRead {
		return
	} else if kinds[0] == prompts {
		u.owner.Notify(&mcp.PromptListChangedParams{})
		return
	}
	u.owner.Notify(&mcp.ResourceListChangedParams{})
}

// merged copies the entries' values. It calls qualify on each whose key another server has too.
func merged[T any](entries []entry, qualify func(value *T, server string)) []*T {
	counts := map[string]int{}
	for _, e := range entries {
		counts[e.key]++
	}
	values := make([]*T, len(entries))
	for i, e := range entries {
		values[i] = new(*e.value.(*T))
		if counts[e.key] > 1 {
			qualify(values[i], e.server)
		}
	}
	return values
}

// send makes a request of a server. The server's own errors pass unchanged.
func send[R any](ctx context.Context, u *upstream, request func(*mcp.ClientSession) (R, error)) (result R, err error) {
	err = u.withSession(ctx, func(session *mcp.ClientSession) (err error) {
		result, err = request(session)
		return err
	})
	refusal, _ := errors.AsType[*jsonrpc.Error](err)
	told, isTold := errors.AsType[*problem.Problem](err)
	switch {
	case err == nil:
		return result, nil
	case isTold: // such as that the user must sign in
		return result, told
	case ctx.Err() != nil:
		return result, problem.Timeout.Errorf("the server %q didn't answer in time", u.name)
	case isRefusal(err):
		return result, refusal
	}
	u.Logger.Warn("a request to an MCP server failed", "server", u.name, "error", u.redacted(err))
	return result, cmp.Or(u.undecodable(err), problem.Upstream.Errorf("the server %q can't be reached, or failed during the request", u.name))
}
