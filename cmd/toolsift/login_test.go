package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"github.com/toolsift/toolsift/edge"
	"github.com/toolsift/toolsift/internal/testkit"
)

// toolServer serves tools that say that they ran. Each is given as "name: description", and one named broken fails.
func toolServer(tools ...string) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "upstream"}, nil)
	for _, tool := range tools {
		name, description, _ := strings.Cut(tool, ": ")
		mcp.AddTool(server, &mcp.Tool{Name: name, Description: description}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{IsError: name == "broken", Content: []mcp.Content{&mcp.TextContent{Text: "ran " + name}}}, nil, nil
		})
	}
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
}

// gatewayClient is an MCP client of a gateway over stdio.
type gatewayClient struct {
	t       *testing.T
	session *mcp.ClientSession
	stop    func()
}

func startGateway(t *testing.T, config string, index []byte) gatewayClient {
	options := testkit.Must(gatewayOptions(nil, config))
	options.Index, options.Stdio, options.Logger = index, true, (&server{loader: loader{out: &console{stderr: io.Discard}}}).logger()
	handler := testkit.Must(edge.New(t.Context(), options))
	requests, toServer := io.Pipe()
	replies, toClient := io.Pipe()
	go func() { _ = handler.ServeStdio(t.Context(), requests, toClient); _ = toClient.Close() }()
	session := testkit.Must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.IOTransport{Reader: replies, Writer: toServer}, nil))
	stop := sync.OnceFunc(func() { _ = session.Close(); handler.Close() })
	t.Cleanup(stop)
	return gatewayClient{t, session, stop}
}

func (g gatewayClient) use(tool string, arguments map[string]any) string {
	result := testkit.Must(g.session.CallTool(g.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments}))
	return result.Content[0].(*mcp.TextContent).Text
}

func (g gatewayClient) call(id string) string { return g.use("call_tool", map[string]any{"id": id}) }

// authority is an authorization server and the MCP server that it guards. It checks PKCE and the resource, and each
// refresh token is good for one use.
type authority struct {
	sync.Mutex
	url             string
	asked           url.Values
	access, refresh string
	lifetime        int
	refreshes       int
	denies, isDown  bool
	strays          int // tokens that were sent to another path
}

func newAuthority(t *testing.T) *authority {
	a, routes, tools := &authority{lifetime: 3600}, http.NewServeMux(), toolServer("open_ticket: Open a ticket")
	issuer, resource := httptest.NewServer(routes), httptest.NewServer(routes)
	t.Cleanup(issuer.Close)
	t.Cleanup(resource.Close)
	a.url = resource.URL + "/mcp"
	handle := func(pattern string, answer func(*http.Request) (int, map[string]any)) {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			a.Lock()
			defer a.Unlock()
			status, body := answer(r)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(body)
		})
	}
	handle("/metadata", func(*http.Request) (int, map[string]any) {
		return 200, map[string]any{"resource": a.url, "authorization_servers": []string{issuer.URL}, "scopes_supported": []string{"tickets"}}
	})
	handle("/.well-known/oauth-authorization-server", func(*http.Request) (int, map[string]any) {
		return 200, map[string]any{
			"issuer": issuer.URL, "authorization_endpoint": issuer.URL + "/authorize", "token_endpoint": issuer.URL + "/token",
			"registration_endpoint": issuer.URL + "/register", "code_challenge_methods_supported": []string{"S256"},
		}
	})
	handle("POST /register", func(*http.Request) (int, map[string]any) {
		return 201, map[string]any{"client_id": "registered", "token_endpoint_auth_method": "none"}
	})
	handle("POST /token", a.token)
	handle("/other", func(r *http.Request) (int, map[string]any) {
		a.strays += len(r.Header.Values("Authorization"))
		return 401, nil
	})
	routes.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		a.Lock()
		defer a.Unlock()
		a.asked = r.URL.Query()
		answer := map[bool]string{false: "code=granted", true: "error=access_denied"}[a.denies]
		http.Redirect(w, r, a.asked.Get("redirect_uri")+"?"+answer+"&state="+a.asked.Get("state"), http.StatusFound)
	})
	routes.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		a.Lock()
		allowed := a.access != "" && r.Header.Get("Authorization") == "Bearer "+a.access
		a.Unlock()
		if allowed {
			tools.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="`+resource.URL+`/metadata"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	return a
}

func (a *authority) token(r *http.Request) (int, map[string]any) {
	valid := r.FormValue("code") == "granted" && oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == a.asked.Get("code_challenge")
	if r.FormValue("grant_type") == "refresh_token" {
		valid = r.FormValue("refresh_token") == a.refresh
		a.refreshes++
	}
	client, secret, _ := r.BasicAuth()
	known := r.FormValue("client_id") == "registered" || client == "mine" && secret == "hush"
	if a.isDown {
		return 503, nil
	} else if !valid || !known || r.FormValue("resource") != a.url {
		return 400, map[string]any{"error": "invalid_grant"}
	}
	a.access, a.refresh = rand.Text(), rand.Text()
	return 200, map[string]any{"access_token": a.access, "refresh_token": a.refresh, "token_type": "Bearer", "expires_in": a.lifetime}
}

func (a *authority) with(work func()) {
	a.Lock()
	defer a.Unlock()
	work()
}

// visitor stands for the user, who opens the page that the command prints. A stray request comes back first.
type visitor struct{ strings.Builder }

func (v *visitor) Write(p []byte) (int, error) {
	if page := regexp.MustCompile(`http://\S+/authorize\S+`).Find(p); page != nil {
		stray := testkit.Must(url.Parse(string(page))).Query().Get("redirect_uri") + "?code=stray&state=other"
		for _, address := range []string{stray, string(page)} {
			if response, err := http.Get(address); err == nil {
				_ = response.Body.Close()
			}
		}
	}
	return v.Builder.Write(p)
}

func signIn(t *testing.T, config string, flags ...string) string {
	var output visitor
	run(t.Context(), append([]string{"login", "tracker", "--config", config, "--no-browser"}, flags...), &output, &output)
	return output.String()
}

func trackerConfig(t *testing.T, address string) string {
	return write(t, "servers.json", fmt.Sprintf(`{"mcpServers":{"tracker":{"url":%q}}}`, address))
}

func TestLoginRefreshAndLogout(t *testing.T) {
	home := filepath.Join(t.TempDir(), "home")
	t.Setenv("TOOLSIFT_HOME", home)
	t.Setenv("TOOLSIFT_CACHE", t.TempDir())
	a := newAuthority(t)
	config := trackerConfig(t, a.url)
	wantText(t, signIn(t, config), "Signed in to tracker.", "scope=tickets")
	stored := testkit.Must(filepath.Glob(filepath.Join(home, "tokens", "*")))
	for _, path := range []string{home, filepath.Dir(stored[0]), stored[0]} {
		if mode := testkit.Must(os.Stat(path)).Mode(); mode&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %v", path, mode)
		}
	}
	gateways := []gatewayClient{startGateway(t, config, nil), startGateway(t, config, nil)}
	for _, g := range gateways {
		wantText(t, g.call("open_ticket"), "ran open_ticket")
	}

	a.with(func() { a.access = "" })
	var calls sync.WaitGroup
	for i := range 8 {
		calls.Go(func() { wantText(t, gateways[i%2].call("open_ticket"), "ran open_ticket") })
	}
	calls.Wait()
	a.with(func() {
		if a.refreshes != 1 {
			t.Errorf("two gateways refreshed one token %d times", a.refreshes)
		}
	})
	gateways[1].stop()
	g := gateways[0]

	a.with(func() { a.access, a.isDown = "", true })
	if text := g.call("open_ticket"); strings.Contains(text, "ran open") || strings.Contains(text, "toolsift login") {
		t.Errorf("with the authorization server down: %s", text)
	}
	a.with(func() { a.isDown = false })
	wantText(t, g.call("open_ticket"), "ran open_ticket")

	startGateway(t, trackerConfig(t, strings.Replace(a.url, "/mcp", "/other", 1)), nil).call("open_ticket")
	a.with(func() {
		if a.strays > 0 {
			t.Error("the token went to another URL with the same server name")
		}
		a.access, a.refresh = "", "revoked"
	})
	wantText(t, g.call("open_ticket"), "toolsift login")
	wantText(t, signIn(t, config), "Signed in")
	wantText(t, g.call("open_ticket"), "ran open_ticket")

	succeed(t, "logout", "tracker", "--config", config)
	wantText(t, g.call("open_ticket"), "toolsift login")
	fail(t, "aren't signed in", "logout", "tracker", "--config", config)
}

func TestLoginWithOwnClientAndAnExpiredToken(t *testing.T) {
	t.Setenv("TOOLSIFT_HOME", t.TempDir())
	t.Setenv("TOOLSIFT_CACHE", t.TempDir())
	t.Setenv("TOOLSIFT_CLIENT_SECRET", "hush")
	a := newAuthority(t)
	config := trackerConfig(t, a.url)
	a.with(func() { a.lifetime = 1 })
	wantText(t, signIn(t, config, "--client-id", "mine", "--scope", "read"), "Signed in", "client_id=mine", "scope=read")
	a.with(func() { a.lifetime, a.denies = 3600, true })
	wantText(t, signIn(t, config), "refused: access_denied")
	wantText(t, startGateway(t, config, nil).call("open_ticket"), "ran open_ticket")
	a.with(func() {
		if a.refreshes != 1 {
			t.Errorf("the expired token was refreshed %d times", a.refreshes)
		}
	})
}

func TestLoginMistakes(t *testing.T) {
	t.Setenv("TOOLSIFT_HOME", t.TempDir())
	t.Setenv("TOOLSIFT_CACHE", t.TempDir())
	open := httptest.NewServer(http.NotFoundHandler())
	defer open.Close()
	config := write(t, "servers.json", fmt.Sprintf(`{"mcpServers":{"open":{"url":%[1]q},"local":{"command":"x"},"keyed":{"url":%[1]q,"headers":{"authorization":"k"}}}}`, open.URL))
	for name, phrase := range map[string]string{"open": "seems to offer none", "local": "local command", "keyed": "Authorization header", "opne": `"open"`} {
		fail(t, phrase, "login", name, "--config", config, "--no-browser")
	}
	fail(t, "--config", "login", "open")
}
