package access

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/edge/internal/problem"
)

// CheckBrowser refuses a request from a page that isn't allowed, and sets the CORS headers for one that is.
func (g *Guard) CheckBrowser(w http.ResponseWriter, r *http.Request) error {
	if g.isRebound(r) {
		return problem.Forbidden.Errorf(`the host %.100q isn't among the config's "hosts"`, hostname(r.Host))
	}
	header, origin := w.Header(), r.Header.Get("Origin")
	header.Add("Vary", "Origin")
	if origin == "" {
		return nil
	}
	page, err := url.Parse(origin)
	own := err == nil && page.Host != "" && strings.EqualFold(page.Host, r.Host)
	if !own && !slices.Contains(g.config.Origins, "*") && !slices.Contains(g.config.Origins, origin) {
		return problem.Forbidden.Errorf(`the origin %.100q isn't among the config's "origins"`, origin)
	}
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Expose-Headers", "ETag, Retry-After, Server-Timing, WWW-Authenticate")
	header.Set("Timing-Allow-Origin", origin)
	if r.Method == http.MethodOptions {
		header.Set("Access-Control-Allow-Methods", "GET, POST, PUT, DELETE")
		header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
		header.Set("Access-Control-Max-Age", "7200")
	}
	return nil
}

func hostname(address string) string { return (&url.URL{Host: address}).Hostname() }

func isLoopback(address string) bool {
	name := strings.ToLower(hostname(address))
	ip, err := netip.ParseAddr(name)
	return name == "localhost" || strings.HasSuffix(name, ".localhost") || err == nil && (ip.IsLoopback() || ip.IsUnspecified())
}

// isRebound detects DNS rebinding, in which a page points its own name at this machine to pass as the same origin.
func (g *Guard) isRebound(r *http.Request) bool {
	local, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	if !ok || !isLoopback(local.String()) || isLoopback(r.Host) {
		return false
	}
	isRequested := func(host string) bool { return strings.EqualFold(hostname(host), hostname(r.Host)) }
	return !slices.ContainsFunc(g.config.Hosts, isRequested)
}

// NamesLoopback reports whether a request's host is this machine. Cloudflare routes no such request to a Worker.
func NamesLoopback(r *http.Request) bool { return isLoopback(r.URL.Host) }
