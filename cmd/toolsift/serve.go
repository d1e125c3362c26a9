package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge"
	"github.com/toolsift/toolsift/internal/engine"
	"github.com/toolsift/toolsift/internal/load"
	"github.com/toolsift/toolsift/internal/models"
	"github.com/toolsift/toolsift/internal/threads"
)

const shutdownTime = 30 * time.Second

// server holds the flags that serve and mcp share.
type server struct {
	loader
	stdio          bool
	llm            llmFlags
	config, folder string
	address        net.Addr // nil over stdio
}

func (s *server) addFlags(command *cobra.Command) {
	command.Flags().StringVar(&s.config, "config", "", "a JSON or YAML `FILE` of settings, or an MCP client's own file of mcpServers")
	s.llm.add(command, "rewrite queries and answer questions when a request asks")
	s.loader.addFlags(command)
	s.addReaderFlag(command)
}

func (s *server) logger() *slog.Logger { return slog.New(slog.NewJSONHandler(s.out.stderr, nil)) }

// run starts a service over the sources, calls work, and closes the service.
func (s *server) run(ctx context.Context, sources []string, work func(*edge.Handler) error) (err error) {
	options := edge.Options{DataDir: s.folder, UserDir: userDir(), Address: s.address, Logger: s.logger()}
	options.LLM, err = s.llm.llm()
	if err != nil {
		return err
	}
	if s.config != "" {
		options.Config, err = load.File(s.config)
		if err != nil {
			return err
		}
	}
	if cache, err := models.CacheFolder(); err == nil {
		options.CacheDir = filepath.Join(cache, "servers")
	}
	options.ConfigPath, options.Stdio = s.config, s.stdio
	if err := s.useConfigModel(options); err != nil {
		return err
	}
	// An instance is held while its LLM answers, so there are more of them than cores.
	options.Runtime, err = s.pool(ctx, 16)
	if err != nil {
		return err
	}
	options.Index, options.Model, err = s.fileOf(ctx, sources)
	if err != nil {
		return err
	}
	options.Reader, err = s.readerModel(ctx)
	if err != nil {
		return err
	}
	handler, err := edge.New(ctx, options)
	if err != nil {
		return err
	}
	defer handler.Close()
	return work(handler)
}

// useConfigModel has the sources built with the model that the config names.
func (s *server) useConfigModel(options edge.Options) error {
	name, err := options.ConfigModel()
	if name != "" && s.model != "" && name != s.model {
		return fmt.Errorf("--model is %s and the config's embeddingModel is %s; leave one out", s.model, name)
	}
	s.model = cmp.Or(s.model, name)
	return err
}

// fileOf builds the sources natively, which gives the same bytes as the module and sooner.
func (s *server) fileOf(ctx context.Context, sources []string) ([]byte, *core.Model, error) {
	if len(sources) == 0 {
		model, err := s.modelFor(ctx, nil)
		return nil, model, err
	}
	natively := s.loader
	natively.runtime = "native"
	ix, err := natively.load(ctx, sources)
	if err != nil {
		return nil, nil, err
	}
	return ix.Bytes(), engine.Core(ix).Model(), nil
}

func serveCommand(out *console) *cobra.Command {
	s := &server{loader: loader{out: out}}
	var address string
	command := &cobra.Command{
		Use:   "serve [SOURCE...]",
		Short: "Serve REST, MCP and the playground",
		Long: `Serve indexes over REST at /v1 and MCP at /mcp, and the playground at /.

The sources and the config's MCP servers and APIs make the read-only index named default.
Other indexes are uploaded, and kept in a folder. Writes, call_tool and the LLM need
a bearer token: set $TOOLSIFT_TOKEN, or list tokens in the config. Once there is a
token, reads need one too. With none, the address must be on loopback. The config's
"reads": "public" lifts both rules.`,
		Example: `  toolsift serve catalogs/workplace
  curl localhost:8080/v1/indexes/default/search -d '{"query": "refund an invoice"}'`,
		RunE: func(command *cobra.Command, args []string) error {
			listener, err := net.Listen("tcp", address)
			if err != nil {
				return fmt.Errorf("%w; choose another address with --addr", err)
			}
			defer listener.Close()
			s.address = listener.Addr()
			return s.run(command.Context(), args, func(handler *edge.Handler) error { return s.serve(command.Context(), listener, handler) })
		},
	}
	command.Flags().StringVar(&address, "addr", "127.0.0.1:8080", "the `HOST:PORT` to listen on")
	command.Flags().StringVar(&s.folder, "data", "toolsift-data", "the `FOLDER` for uploaded indexes, which the first upload makes")
	s.addFlags(command)
	return command
}

func (s *server) serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	log := s.logger()
	service := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: 10 * time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	log.Info("listening", "url", "http://"+listener.Addr().String())
	failed := make(chan error, 1)
	go func() { failed <- service.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	log.Info("stopping, once the requests under way are answered")
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTime)
	defer cancel()
	if service.Shutdown(ctx) != nil {
		return errors.Join(fmt.Errorf("some requests were cut off after %v", shutdownTime), service.Close())
	}
	return nil
}

func mcpCommand(out *console) *cobra.Command {
	s := &server{loader: loader{out: out}, stdio: true}
	command := &cobra.Command{
		Use:   "mcp [SOURCE...]",
		Short: "Serve MCP over standard input and output",
		Long: `Serve MCP over standard input and output, for a client that starts this command.

Catalogs get search_tools and describe_tool; corpora get ask and the agent's four tools.
With a config that has mcpServers or apis it is a gateway: it indexes their tools, and
call_read_tool, call_write_tool and call_tool run them.`,
		Example: `  toolsift mcp catalogs/workplace
  toolsift mcp --config servers.json`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 && s.config == "" || slices.Contains(args, "-") || s.config == "-" {
				return usageError(command, "give a SOURCE or --config, as files")
			}
			return s.run(command.Context(), args, func(handler *edge.Handler) error {
				// Go can't interrupt the module's code, which on one thread would hold up every other call.
				if s.config != "" && s.runtime == "native" {
					defer threads.UseOne()()
				}
				return handler.ServeStdio(command.Context(), command.InOrStdin(), out.stdout)
			})
		},
	}
	s.addFlags(command)
	return command
}
