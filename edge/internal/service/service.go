// Package service holds the operations that REST and MCP share. Each shows a caller only the groups that its token may see.
package service

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/access"
	"github.com/toolsift/toolsift/edge/internal/apis"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/gateway"
	"github.com/toolsift/toolsift/edge/internal/indexes"
	"github.com/toolsift/toolsift/edge/internal/store"
	"github.com/toolsift/toolsift/internal/engine"
	"github.com/toolsift/toolsift/internal/llm"
)

// Implementation is how the service names itself to MCP clients and servers.
var Implementation = &mcp.Implementation{Name: "toolsift", Title: "Toolsift", Version: "0.1.0"}

// Options is what a host gives the service.
type Options struct {
	Config *config.Config
	Store  store.Store // nil for none
	// Index is a .sift file to serve as the default index, or nil.
	Index []byte
	// Model embeds uploads; nil is for keywords only. Files that were built with it or with one of BuiltIn are served.
	Model *core.Model
	// BuiltIn has the models that are compiled into the host, by name. ModelAdvice tells how to add another.
	BuiltIn     map[string]func() *core.Model
	ModelAdvice string
	// Reader reads answers out of prose. ReaderAdvice tells how to add one.
	Reader       *core.Model
	ReaderAdvice string
	Runtime      engine.Runtime
	Transport    http.RoundTripper
	LLM          core.LLM // in place of the config's
	Logger       *slog.Logger
	Site         http.Handler // the playground, unless the platform serves it
	// IsLocal tells whether a request reached the service on loopback.
	IsLocal func(*http.Request) bool
	// MemoryBytes tells what the whole process holds.
	MemoryBytes func() int64
	// ConfigID, Stdio and Cache are passed to gateway.Options.
	ConfigID string
	Stdio    bool
	Cache    gateway.Cache
	// Recheck is passed to indexes.Options, and Detach to gateway.Options.
	Recheck time.Duration
	Detach  func(context.Context) (context.Context, func())
}

// Service holds the indexes, the access rules and the gateway. It is safe for concurrent use.
type Service struct {
	Options
	Limits  config.Limits
	Guard   *access.Guard
	Indexes *indexes.Registry
	Gateway *gateway.Gateway
	APIs    apis.Client
	// Learner is nil unless the host sets it, before any request.
	Learner Learner
}

// New returns a Service. It reads nothing from the store.
func New(ctx context.Context, options Options) (*Service, error) {
	s := &Service{Options: options, Limits: options.Config.Limits, Guard: access.NewGuard(options.Config)}
	for _, warning := range s.Config.Warnings {
		s.Logger.Warn(warning)
	}
	if s.Config.Learn && s.Detach != nil {
		s.Logger.Warn(`"learn" is ignored, since a Worker has no folder for the examples`)
	}
	if s.Reader != nil && !s.Reader.Info().Reader {
		return nil, core.ErrInvalid.Errorf("the reader, %s, makes embeddings and can't answer questions", s.Reader.Info().Name)
	}
	if s.Config.Model != "" {
		var err error
		if s.Model, err = s.ModelNamed(s.Config.Model); err != nil {
			return nil, fmt.Errorf("the config: %w", err)
		}
	}
	if endpoint := s.Config.LLM; s.LLM == nil && endpoint != nil {
		client, err := llm.New(endpoint.URL, endpoint.Fields)
		if err != nil {
			return nil, fmt.Errorf("the config: %w", err)
		}
		client.Model, client.Key, client.Transport = endpoint.Model, endpoint.Key, s.Transport
		s.LLM = client.Chat
	}
	s.Indexes = indexes.New(indexes.Options{Store: s.Store, Runtime: s.Runtime, ModelFor: s.modelFor, Budget: s.Limits.MemoryBytes, Recheck: s.Recheck})
	if err := s.openDefault(ctx); err != nil {
		return nil, err
	}
	if err := s.openAPIs(ctx); err != nil {
		return nil, err
	}
	s.Gateway = gateway.New(gateway.Options{
		Servers: s.Config.Servers, Self: Implementation, Transport: s.Transport, Logger: s.Logger,
		Refresh: s.Config.Refresh.Duration(), Install: s.Indexes.ReplaceDefaultSource, Detach: s.Detach,
		LeftOut: s.Config.LeftOut, ConfigID: s.ConfigID, Stdio: s.Stdio, Cache: s.Cache, InstallAll: s.Indexes.ReplaceDefaultSources,
	})
	s.Index = nil
	return s, nil
}

// openDefault makes the index that the operator's sources and the upstream servers share.
func (s *Service) openDefault(ctx context.Context) error {
	if s.Index == nil && len(s.Config.Servers)+len(s.Config.LeftOut)+len(s.Config.APIs) > 0 {
		empty, err := core.Build(ctx, core.BuildOptions{Model: s.Model})
		if err != nil {
			return err
		}
		s.Index = empty.Bytes()
	}
	if s.Index == nil {
		return nil
	}
	if err := s.Indexes.SetDefault(ctx, s.Index); err != nil {
		return err
	}
	ix, err := s.Indexes.Open(ctx, indexes.Default, nil)
	if err != nil {
		return err
	}
	defer ix.Release()
	return s.dropServersSources(ctx, ix.Info().Sources)
}

// Close ends the gateway's connections and frees the indexes, after the last request.
func (s *Service) Close() {
	if s.Learner != nil {
		s.Learner.Close()
	}
	s.Gateway.Close()
	s.Indexes.Close()
}
