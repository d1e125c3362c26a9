//go:build !js

package edge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/signin"
)

// LoginOptions shapes a sign-in. Its Open must be set, and shows the user a URL.
type LoginOptions = signin.Options

var errNoUserDir = errors.New("there is no folder for the user's files; set $TOOLSIFT_HOME, or in Go set UserDir")

// Login signs the user in to one of Config's remote servers with OAuth, and stores the tokens in UserDir.
func (o Options) Login(ctx context.Context, name string, login LoginOptions) error {
	return o.withServer(name, func(server config.Server) error { return o.tokens().Login(ctx, server, login) })
}

// Logout deletes the tokens that Login stored for a server.
func (o Options) Logout(ctx context.Context, name string) error {
	return o.withServer(name, func(server config.Server) error { return o.tokens().Logout(ctx, server.URL) })
}

func (o Options) tokens() signin.Store { return signin.Store(filepath.Join(o.UserDir, "tokens")) }

func (o Options) withServer(name string, work func(config.Server) error) error {
	settings, err := config.Read(o.Config, config.Variables(o.ConfigPath))
	if err != nil {
		return err
	}
	server, exists := settings.Servers[name]
	switch {
	case o.UserDir == "":
		return errNoUserDir
	case slices.Contains(settings.LeftOut, name):
		return errors.New(strings.Join(settings.Warnings, "; "))
	case !exists:
		return fmt.Errorf("the config has no MCP server %q that is switched on; it has %q", name, slices.Sorted(maps.Keys(settings.Servers)))
	}
	if err := work(server); err != nil {
		return fmt.Errorf("the MCP server %q: %w", name, err)
	}
	return nil
}

// useTokens has the requests to remote servers carry the user's tokens.
func (o Options) useTokens(servers map[string]config.Server) {
	for name, server := range servers {
		if o.UserDir != "" && signin.Applies(server) {
			server.Transport = &signin.Transport{Store: o.tokens(), Name: name, URL: server.URL, Base: http.DefaultTransport}
			servers[name] = server
		}
	}
}
