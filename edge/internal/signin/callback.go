//go:build !js

package signin

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
)

const callbackPath = "/callback"

// awaitCode calls open, and waits for the browser to come back. It ignores a request without this sign-in's state.
func awaitCode(ctx context.Context, listener net.Listener, state string, open func()) (*auth.AuthorizationResult, error) {
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: requestTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != callbackPath || r.URL.Query().Get("state") != state {
			http.Error(w, "This isn't the sign-in that Toolsift is waiting for.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "Toolsift has the answer. You can close this page, and go back to the terminal.")
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	go func() { _ = server.Serve(listener) }()
	defer func() {
		ctx, cancel := context.WithTimeout(ctx, time.Second) // for the page to reach the browser
		defer cancel()
		_ = server.Shutdown(ctx)
	}()
	open()
	select {
	case answer := <-answers:
		if answer.Get("code") == "" {
			reason := strings.TrimSpace(answer.Get("error") + " " + answer.Get("error_description"))
			return nil, fmt.Errorf("the sign-in was refused: %.300s", reason)
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: state, Iss: answer.Get("iss")}, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("the browser didn't come back: %w", ctx.Err())
	}
}
