package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/load"
	"github.com/toolsift/toolsift/internal/models"
	"github.com/toolsift/toolsift/wasm"
)

// index is an index in either runtime.
type index interface {
	Search(context.Context, string, core.SearchOptions) (core.Result, error)
	Evaluate(context.Context, []core.Example, core.EvalOptions) (core.Evaluation, error)
	Get(context.Context, core.Key) (core.Record, error)
	List(ctx context.Context, offset, limit int) ([]core.Record, error)
	Info() core.Info
	Bytes() []byte
}

type native struct{ *core.Index }

func (n native) Search(ctx context.Context, query string, options core.SearchOptions) (core.Result, error) {
	if err := ctx.Err(); err != nil {
		return core.Result{}, err
	}
	return n.Index.Search(query, options)
}

func (n native) Get(_ context.Context, key core.Key) (core.Record, error) { return n.Index.Get(key) }

func (n native) List(_ context.Context, offset, limit int) ([]core.Record, error) {
	return n.Index.List(offset, limit)
}

func update(ctx context.Context, ix index, change core.Change) (index, error) {
	if inModule, ok := ix.(*wasm.Index); ok {
		return inModule.Update(ctx, change)
	}
	updated, err := ix.(native).Update(ctx, change)
	return native{updated}, err
}

// engine holds the flags that say how sources become an index.
type engine struct {
	out                  *console
	model, runtime, kind string
	rebuild              bool // a lone .sift file is built again, not opened
	skipModel            bool // a lone .sift file is opened without its model
}

func (e *engine) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&e.model, "model", "", "fast, none, a hub name such as intfloat/e5-small-v2, a folder or a model file (default: the index's own, else fast)")
	flags.StringVar(&e.runtime, "runtime", "native", "native, or wasm to run the WebAssembly module")
	flags.StringVar(&e.kind, "kind", "", "tool or document, where a list of records could be either")
}

// mode returns the search mode that the flags imply: --model none on an index with a model means keywords.
func (e *engine) mode(asked string, ix index) core.Mode {
	if asked == "" && e.model == models.None && ix.Info().Model != nil {
		return core.ModeKeyword
	}
	return core.Mode(asked)
}

func (e *engine) load(ctx context.Context, args []string) (index, error) {
	if e.runtime != "native" && e.runtime != "wasm" {
		return nil, fmt.Errorf("--runtime is native or wasm, not %q", e.runtime)
	}
	sources, err := load.Sources(args)
	if err != nil {
		return nil, err
	}
	for i := range sources {
		sources[i].Kind = core.Kind(e.kind)
	}
	opening := len(sources) == 1 && core.IsIndex(sources[0].Data) && !e.rebuild
	var model *core.Model
	if !opening || !e.skipModel {
		if model, err = e.modelFor(ctx, sources); err != nil {
			return nil, err
		}
	}
	ix, err := e.start(ctx, opening, core.BuildOptions{Sources: sources, Model: model, OnProgress: e.out.progress})
	if failure, ok := errors.AsType[*core.Error](err); ok && opening && failure.Source == "" {
		failure.Source = sources[0].Label
	}
	if err != nil {
		return nil, err
	}
	e.out.warn(ix)
	return ix, nil
}

func (c *console) models() models.Store {
	return models.Store{OnProgress: c.progress, OnWarning: func(err error) { c.note("warning: %v", err) }}
}

func (c *console) warn(ix index) {
	for _, warning := range ix.Info().Warnings {
		c.note("warning: %s", warning)
	}
}

func (e *engine) modelFor(ctx context.Context, sources []core.Source) (*core.Model, error) {
	store := e.out.models()
	if e.model != "" {
		return store.Get(ctx, e.model)
	}
	for _, source := range sources {
		// A file that doesn't open is reported by the step that follows.
		if stored, err := core.Open(source.Data, nil); err == nil {
			return store.For(stored.Info().Model)
		}
	}
	return store.Get(ctx, models.Fast)
}

func (e *engine) start(ctx context.Context, opening bool, options core.BuildOptions) (index, error) {
	if e.runtime == "native" && opening {
		ix, err := core.Open(options.Sources[0].Data, options.Model)
		return native{ix}, err
	}
	if e.runtime == "native" {
		ix, err := core.Build(ctx, options)
		return native{ix}, err
	}
	settings := wasm.Options{Instances: 1, MaxMemory: 1 << 32}
	if folder, err := models.CacheFolder(); err == nil {
		settings.CacheDir = filepath.Join(folder, "compiled")
	}
	runtime, err := wasm.New(ctx, settings)
	if err != nil && settings.CacheDir != "" {
		e.out.note("warning: going on without a cache: %v", err)
		settings.CacheDir = ""
		runtime, err = wasm.New(ctx, settings)
	}
	if err != nil {
		return nil, err
	}
	if opening {
		return runtime.Open(ctx, options.Sources[0].Data, options.Model)
	}
	return runtime.Build(ctx, options)
}

func readExamples(path string) ([]core.Example, error) {
	data, err := load.File(path)
	if err != nil {
		return nil, err
	}
	return core.ReadExamples(load.Label(path), data)
}

// needs checks that a command has a source and each of the named flags.
func needs(flags ...string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return usageError(command, "a SOURCE is missing")
		}
		for _, name := range flags {
			if command.Flags().Lookup(name).Value.String() == "" {
				return usageError(command, "--%s is missing", name)
			}
		}
		return nil
	}
}
