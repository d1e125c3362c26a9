package gateway

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/yosida95/uritemplate/v3"
)

const maxLinks = 1000

// uriPrefix goes before a URI that two servers have.
func uriPrefix(server string) string { return "toolsift:///" + url.PathEscape(server) + "/" }

// Resources lists the resources of the client's servers.
func (g *Gateway) Resources(ctx context.Context) []*mcp.Resource {
	return merged(g.entries(ctx, resources, true), func(r *mcp.Resource, server string) { r.URI = uriPrefix(server) + r.URI })
}

// Templates lists the resource templates of the client's servers.
func (g *Gateway) Templates(ctx context.Context) []*mcp.ResourceTemplate {
	return merged(g.entries(ctx, templates, true), func(t *mcp.ResourceTemplate, server string) { t.URITemplate = uriPrefix(server) + t.URITemplate })
}

// ReadResource forwards resources/read.
func (g *Gateway) ReadResource(ctx context.Context, uri string) (*mcp.ReadResourceResult, error) {
	u, own, err := g.findResource(ctx, uri)
	if err != nil {
		return nil, err
	}
	got, err := send(ctx, u, func(session *mcp.ClientSession) (*mcp.ReadResourceResult, error) {
		return session.ReadResource(ctx, &mcp.ReadResourceParams{URI: own})
	})
	if err != nil {
		return nil, err
	}
	result := &mcp.ReadResourceResult{
		Meta: withoutHop(got.Meta), Cacheable: mcp.Cacheable{TTLMs: got.TTLMs, CacheScope: "private"}, Contents: []*mcp.ResourceContents{},
		InputRequests: got.InputRequests, RequestState: got.RequestState,
	}
	for _, contents := range got.Contents {
		if contents != nil {
			renamed := *contents
			renamed.URI = strings.TrimSuffix(uri, own) + contents.URI
			result.Contents = append(result.Contents, &renamed)
		}
	}
	return result, nil
}

// findResource returns the server of a URI or a template, and the URI there. A URI may be private, so it is never
// tried on one server after another.
func (g *Gateway) findResource(ctx context.Context, uri string) (*upstream, string, error) {
	servers := g.serversWith(ctx, resources)
	for _, server := range servers {
		if own, isQualified := strings.CutPrefix(uri, uriPrefix(server)); isQualified {
			return g.upstreamFor(ctx, server), own, nil
		}
	}
	if len(servers) > 1 {
		servers = g.serversOf(ctx, uri, servers)
	}
	if len(servers) == 0 {
		return nil, "", mcp.ResourceNotFoundError(uri)
	} else if len(servers) > 1 {
		return nil, "", invalid("several servers may have that resource; name one, as in %.300q", uriPrefix(servers[0])+uri)
	}
	return g.upstreamFor(ctx, servers[0]), uri, nil
}

// serversOf returns the servers that linked to a URI, or else list it, or else have a template for it, or else use its scheme.
func (g *Gateway) serversOf(ctx context.Context, uri string, servers []string) (found []string) {
	for _, server := range servers {
		if g.upstreamFor(ctx, server).hasLinked(uri) {
			found = append(found, server)
		}
	}
	var all []entry
	choose := func(fits func(key string) bool) {
		if len(found) > 0 {
			return
		}
		for _, e := range all {
			if !slices.Contains(found, e.server) && fits(e.key) {
				found = append(found, e.server)
			}
		}
	}
	for _, fresh := range []bool{false, true} {
		if len(found) == 0 {
			all = slices.Concat(g.entries(ctx, resources, fresh), g.entries(ctx, templates, fresh))
			choose(func(key string) bool { return key == uri })
			choose(func(key string) bool { return fitsTemplate(key, uri) })
		}
	}
	scheme, _, _ := strings.Cut(uri, ":")
	choose(func(key string) bool { return strings.HasPrefix(key, scheme+":") })
	return found
}

func fitsTemplate(text, uri string) bool {
	if !strings.Contains(text, "{") {
		return false
	}
	template, err := uritemplate.New(text)
	return err == nil && template.Regexp().MatchString(uri)
}

// rememberLinks notes the resources that a result names, since a server need not list them.
func (u *upstream) rememberLinks(result mcp.Result) {
	var contents []mcp.Content
	switch r := result.(type) {
	case *mcp.CallToolResult:
		contents = r.Content
	case *mcp.GetPromptResult:
		for _, message := range r.Messages {
			if message != nil {
				contents = append(contents, message.Content)
			}
		}
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	for _, content := range contents {
		if link, isLink := content.(*mcp.ResourceLink); isLink {
			u.links = append(u.links, link.URI)
		} else if embedded, isEmbedded := content.(*mcp.EmbeddedResource); isEmbedded && embedded.Resource != nil {
			u.links = append(u.links, embedded.Resource.URI)
		}
	}
	u.links = u.links[max(0, len(u.links)-maxLinks):]
}

func (u *upstream) hasLinked(uri string) bool {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	return slices.Contains(u.links, uri)
}
