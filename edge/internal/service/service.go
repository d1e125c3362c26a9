// Package service is the one http.Handler: REST and MCP over a library of indexes. It runs natively and on Workers.
package service

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/edge/internal/access"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/gateway"
	"github.com/toolsift/toolsift/edge/internal/library"
	"github.com/toolsift/toolsift/edge/internal/store"
	"github.com/toolsift/toolsift/internal/engine"
	"github.com/toolsift/toolsift/internal/llm"
)

var self = &mcp.Implementation{Name: "toolsift", Title: "Toolsift", Version: "0.1.0"}

// Options is what a host gives the service.
type Options struct {
	Config *config.Config
	Store  store.Store // nil for none
	// Index is a .sift file to serve as the default index, or nil.
	Index []byte
	// Model embeds uploads; nil is for keywords only. Files that were built with it or with fast are served.
	Model     *core.Model
	Runtime   engine.Runtime
	Transport http.RoundTripper
	LLM       core.LLM // in place of the config's
	Logger    *slog.Logger
	Site      http.Handler // the playground, unless the platform serves it
	// IsLocal tells whether a request reached the service on loopback.
	IsLocal func(*http.Request) bool
	// MemoryBytes tells what the whole process holds.
	MemoryBytes func() int64
	// ConfigID and Stdio are those of gateway.Options.
	ConfigID string
	Stdio    bool
	// Recheck is that of library.Options, and Detach that of gateway.Options.
	Recheck time.Duration
	Detach  func(context.Context) (context.Context, func())
}

// Service is safe for concurrent use.
type Service struct {
	Options
	limits  config.Limits
	guard   *access.Guard
	library *library.Library
	gateway *gateway.Gateway
	routes  *http.ServeMux
	mcp     http.Handler
	servers sync.Map // an MCP server for each offer
}

// New returns a Service. It reads nothing from the store.
func New(ctx context.Context, options Options) (*Service, error) {
	s := &Service{Options: options, limits: options.Config.Limits, guard: access.NewGuard(options.Config)}
	for _, warning := range s.Config.Warnings {
		s.Logger.Warn(warning)
	}
	if endpoint := s.Config.LLM; s.LLM == nil && endpoint != nil {
		client, err := llm.New(endpoint.URL, endpoint.Fields)
		if err != nil {
			return nil, fmt.Errorf("the config: %w", err)
		}
		client.Model, client.Key, client.Transport = endpoint.Model, endpoint.Key, s.Transport
		s.LLM = client.Chat
	}
	s.library = library.New(library.Options{Store: s.Store, Runtime: s.Runtime, ModelFor: s.modelFor, Budget: s.limits.MemoryBytes, Recheck: s.Recheck})
	if err := s.fixDefault(ctx); err != nil {
		return nil, err
	}
	s.gateway = gateway.New(gateway.Options{
		Servers: s.Config.Servers, Self: self, Transport: s.Transport, Logger: s.Logger,
		Refresh: s.Config.Refresh.Duration(), Install: s.library.ReplaceFixedSource, Detach: s.Detach,
		LeftOut: s.Config.LeftOut, ConfigID: s.ConfigID, Stdio: s.Stdio,
	})
	s.routes, s.mcp = s.newRoutes(), s.newMCPHandler()
	s.Index = nil
	return s, nil
}

// fixDefault makes the index that the operator's sources and the upstream servers share.
func (s *Service) fixDefault(ctx context.Context) error {
	if s.Index == nil && len(s.Config.Servers)+len(s.Config.LeftOut) > 0 {
		empty, err := core.Build(ctx, core.BuildOptions{Model: s.Model})
		if err != nil {
			return err
		}
		s.Index = empty.Bytes()
	}
	if s.Index == nil {
		return nil
	}
	if err := s.library.Fix(ctx, s.Index); err != nil {
		return err
	}
	ix, err := s.library.Open(ctx, library.Default, nil)
	if err != nil {
		return err
	}
	defer ix.Release()
	for name := range s.Config.Servers {
		if slices.ContainsFunc(ix.Info().Sources, func(source core.SourceInfo) bool { return source.Label == name }) {
			return fmt.Errorf("the MCP server %q has the label of a source of the index; rename one", name)
		}
	}
	return nil
}

func (s *Service) modelFor(wanted *core.ModelInfo) (*core.Model, error) {
	switch {
	case wanted == nil:
		return nil, nil
	case s.Model != nil && s.Model.Info().Fingerprint == wanted.Fingerprint:
		return s.Model, nil
	case wanted.Name == fastmodel.Model().Info().Name:
		return fastmodel.Model(), nil
	}
	return nil, core.ErrMismatch.Errorf("the index was built with the model %q, which the service wasn't started with", wanted.Name)
}

// Close ends the gateway's connections and frees the indexes, after the last request.
func (s *Service) Close() {
	s.gateway.Close()
	s.library.Close()
}
