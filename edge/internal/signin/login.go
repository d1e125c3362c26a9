//go:build !js

package signin

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/toolsift/toolsift/edge/internal/config"
)

// Options shapes a sign-in.
type Options struct {
	// Open sends the user to the authorization server's page. It must be set, and must not wait for them.
	Open func(url string)
	// ClientID and ClientSecret are those of a client that the user registered. Without them Toolsift registers itself.
	ClientID, ClientSecret string
	// Scopes, if set, are asked for in place of those that the server names.
	Scopes []string
	// Port is where the browser comes back to, on 127.0.0.1. With 0 it is any that is free.
	Port int
}

// Login runs OAuth's authorization code flow for a server, and stores the tokens. If it fails, any earlier ones are kept.
func (s Store) Login(ctx context.Context, server config.Server, options Options) error {
	if err := checkServer(server); err != nil {
		return err
	}
	request, challenge, err := provoke(ctx, server)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", options.Port))
	if err != nil {
		return err
	}
	defer listener.Close()

	var g grant
	settings := options.handlerConfig("http://" + listener.Addr().String() + callbackPath)
	settings.AuthorizationCodeFetcher = func(ctx context.Context, page *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		address, err := url.Parse(page.URL)
		if err != nil {
			return nil, err
		}
		g.Resource = address.Query().Get("resource")
		return awaitCode(ctx, listener, address.Query().Get("state"), func() { options.Open(page.URL) })
	}
	settings.NewTokenSource = func(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		g.ClientID, g.ClientSecret, g.Token = client.ClientID, client.ClientSecret, *token
		g.TokenURL, g.AuthStyle = client.Endpoint.TokenURL, client.Endpoint.AuthStyle
		return oauth2.StaticTokenSource(token), nil
	}
	handler, err := auth.NewAuthorizationCodeHandler(settings)
	if err != nil {
		return err
	}
	// Some servers ask only when a tool is called, so the flow starts whatever the answer was.
	err = handler.Authorize(ctx, request, &http.Response{StatusCode: http.StatusUnauthorized, Header: challenge, Body: http.NoBody})
	switch {
	case err == nil:
		return s.locked(ctx, server.URL, func() error { return s.write(server.URL, &g) })
	case g.Resource == "" && challenge == nil:
		return fmt.Errorf("it didn't ask for a sign-in, and seems to offer none: %w", err)
	case g.Resource == "" && options.ClientID == "":
		return fmt.Errorf("%w; if the server takes only clients that you register, pass --client-id", err)
	}
	return err
}

func checkServer(server config.Server) error {
	address, err := url.Parse(server.URL)
	switch {
	case server.URL == "" || err != nil:
		return errors.New(`it is a local command, which takes its keys from its "env"`)
	case !Applies(server):
		return errors.New("the config gives it an Authorization header, which would be sent in place of your token; remove that first")
	case address.Scheme != "https" && address.Hostname() != "localhost" && !net.ParseIP(address.Hostname()).IsLoopback():
		return errors.New("its url must start with https://, or your token would cross the network unencrypted")
	}
	return nil
}

// provoke sends a request with no token. If the answer is 401 it returns its header, which says where to sign in.
func provoke(ctx context.Context, server config.Server) (*http.Request, http.Header, error) {
	method, body := http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	if server.Type == "sse" {
		method, body = http.MethodGet, ""
	}
	request, err := http.NewRequestWithContext(ctx, method, server.URL, strings.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	for name, value := range server.Headers {
		request.Header.Set(name, value)
	}
	response, err := directClient(http.DefaultTransport).Do(request)
	if err != nil {
		return nil, nil, fmt.Errorf("it can't be reached: %w", errors.Unwrap(err)) // without the URL, which may hold a key
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusUnauthorized {
		return request, nil, nil
	}
	return request, response.Header, nil
}

func (o Options) handlerConfig(redirect string) *auth.AuthorizationCodeHandlerConfig {
	settings := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: redirect, RequestRefreshToken: true, AcceptUnadvertisedIss: true, Client: &http.Client{Timeout: requestTimeout},
	}
	if len(o.Scopes) > 0 {
		settings.ScopeFilter = func([]string) []string { return o.Scopes }
	}
	if o.ClientID == "" {
		settings.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Toolsift", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
		return settings
	}
	settings.PreregisteredClient = &oauthex.ClientCredentials{ClientID: o.ClientID}
	if o.ClientSecret != "" {
		settings.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: o.ClientSecret}
	}
	return settings
}
