//go:build !js

package signin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/problem"
)

const requestTimeout = 20 * time.Second

var errEnded = errors.New("its sign-in has ended")

// Applies reports whether a server is remote, and has no Authorization header in the config.
func Applies(server config.Server) bool {
	for name := range server.Headers {
		if http.CanonicalHeaderKey(name) == "Authorization" {
			return false
		}
	}
	return server.URL != ""
}

// Transport adds the user's token to the requests for one server. The gateway sends it none for another origin.
// It reads the store each time, so that a sign-in or another process's refresh counts at once.
type Transport struct {
	Store     Store
	Name, URL string
	Base      http.RoundTripper
}

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	g, err := t.Store.read(t.URL)
	if g != nil && !g.Token.Valid() {
		g, err = t.refresh(request.Context(), g)
	}
	if err != nil {
		return nil, t.explained(err)
	}
	response, err := t.send(request, g)
	if !errors.Is(err, errEnded) {
		return response, err
	} else if g == nil {
		return nil, t.needsLogin("it asks you to sign in, or for a key in its headers")
	}
	// A server that answers 401 hasn't run the request, so it is safe to repeat.
	again := request.Clone(request.Context())
	g, err = t.refresh(request.Context(), g)
	if err == nil && request.GetBody != nil {
		again.Body, err = request.GetBody()
	}
	if err != nil {
		return nil, t.explained(err)
	}
	response, err = t.send(again, g)
	return response, t.explained(err)
}

// send turns a 401 into errEnded.
func (t *Transport) send(request *http.Request, g *grant) (*http.Response, error) {
	if g != nil {
		request = request.Clone(request.Context())
		g.Token.SetAuthHeader(request)
	}
	response, err := t.Base.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		_ = response.Body.Close()
		return nil, errEnded
	}
	return response, err
}

func (t *Transport) explained(err error) error {
	if errors.Is(err, errEnded) || errors.Is(err, errDamaged) {
		return t.needsLogin(err.Error())
	}
	return err
}

func (t *Transport) needsLogin(why string) error {
	return problem.Upstream.Errorf("%s; run: toolsift login %q --config FILE", why, t.Name)
}

// refresh replaces a stale token, unless another request or process has. A refresh token may be good for one use only.
func (t *Transport) refresh(ctx context.Context, stale *grant) (g *grant, err error) {
	err = t.Store.locked(ctx, t.URL, func() error {
		g, err = t.Store.read(t.URL)
		switch {
		case g == nil:
			return cmp.Or(err, errEnded)
		case g.Token.AccessToken != stale.Token.AccessToken:
			return nil
		case g.Token.RefreshToken == "":
			return errEnded
		}
		if err := g.renew(ctx, t.Base); err != nil {
			return err
		}
		return t.Store.write(t.URL, g)
	})
	return g, err
}

func (g *grant) renew(ctx context.Context, base http.RoundTripper) error {
	// If the caller's leaving cut this off, the new refresh token would be lost with the old one spent.
	ctx = context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, directClient(base))
	// MCP wants the resource in each token request, and oauth2's own refresh can't add it.
	request := clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.TokenURL, AuthStyle: g.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.Token.RefreshToken}, "resource": {g.Resource}},
	}
	token, err := request.Token(ctx)
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		if status := refusal.Response.StatusCode; status < http.StatusInternalServerError && status != http.StatusTooManyRequests {
			return errEnded
		}
		err = errors.New(refusal.Response.Status) // the body could quote a token
	}
	if err != nil {
		return fmt.Errorf("its token can't be refreshed just now: %w", err)
	}
	g.Token = *token
	return nil
}

// directClient follows no redirect, which would take a secret to another address.
func directClient(base http.RoundTripper) *http.Client {
	return &http.Client{Transport: base, Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}
