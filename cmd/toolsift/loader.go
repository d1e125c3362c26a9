package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/engine"
	"github.com/toolsift/toolsift/internal/engine/hosted"
	"github.com/toolsift/toolsift/internal/load"
	"github.com/toolsift/toolsift/internal/models"
	"github.com/toolsift/toolsift/wasm"
)

// loader holds the flags that say how sources become an index.
type loader struct {
	out                  *console
	model, runtime, kind string
	reader               string
	fields               []string
	documents            bool // records that could be either are documents
	rebuild              bool // a lone .sift file is built again, not opened
	frugal               bool // the process only builds, so it may set the collector's pace
	skipModel            bool // a lone .sift file is opened without its model

	loaded *core.Model // the model of the last index loaded
}

func (e *loader) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&e.model, "model", "", "fast, precise, none, a hub name such as intfloat/e5-small-v2, a folder or a model file (default: the index's own, else fast)")
	flags.StringVar(&e.runtime, "runtime", "native", "native, or wasm to run the WebAssembly module")
	flags.StringVar(&e.kind, "as", "", "read records as this `KIND`, tool or document, where they could be either")
	flags.StringArrayVar(&e.fields, "field", nil, "give a field its type, as `NAME=TYPE`: number[:point|:comma], date[:dmy|:mdy|:serial], boolean, keyword, list[:SEPARATOR] or text (repeatable)")
}

// mode returns the search mode that the flags imply: --model none on an index with a model means keywords.
func (e *loader) mode(asked string, ix engine.Index) core.Mode {
	if asked == "" && e.model == models.None && ix.Info().Model != nil {
		return core.ModeKeyword
	}
	return core.Mode(asked)
}

func (e *loader) load(ctx context.Context, args []string) (engine.Index, error) {
	sources, err := readSources(ctx, args)
	if err != nil {
		return nil, err
	}
	if err := e.describe(sources); err != nil {
		return nil, err
	}
	opening := len(sources) == 1 && core.IsIndex(sources[0].Data) && !e.rebuild
	var model *core.Model
	if !opening || !e.skipModel {
		model, err = e.modelFor(ctx, sources)
		if err != nil {
			return nil, err
		}
	}
	label := "" // it is taken now, so that the sources can be freed once they are read
	if opening {
		label = sources[0].Label
	}
	ix, err := e.start(ctx, opening, core.BuildOptions{Sources: sources, Model: model, OnProgress: e.progress})
	if opening {
		err = inFile(label, err)
	}
	if err != nil {
		return nil, inFlags(err)
	}
	// Records with a name and a description look like tools, but questions can only be asked of documents.
	if e.documents && e.kind == "" && !opening && ix.Info().Documents == 0 && !slices.Contains(args, "-") {
		e.kind = string(core.KindDocument)
		return e.load(ctx, args)
	}
	e.loaded = model
	e.out.warn(ix)
	if opening && len(ix.Info().Warnings) > 0 {
		e.out.note("To do that only once, save it: toolsift build FILE.sift -o FILE.sift")
	}
	return ix, nil
}

func (e *loader) progress(p core.Progress) {
	e.out.progress(p)
	if e.frugal {
		saveMemory(p)
	}
}

func (e *loader) describe(sources []core.Source) error {
	types, err := load.FieldTypes(e.fields)
	if err != nil {
		return fmt.Errorf("--field: %w", err)
	} else if len(types) > 0 && !slices.ContainsFunc(sources, func(s core.Source) bool { return !core.IsIndex(s.Data) }) {
		return errors.New("--field is for a corpus; an index keeps the types that it was built with")
	}
	for i, source := range sources {
		if e.kind == "" && !core.IsIndex(source.Data) && gjson.GetBytes(source.Data, "mcpServers").IsObject() {
			return fmt.Errorf("%s: it has mcpServers, so it lists servers and not their tools; give it to toolsift mcp or serve as --config FILE", source.Label)
		}
		sources[i].Kind, sources[i].Types = cmp.Or(source.Kind, core.Kind(e.kind)), types
	}
	return nil
}

// withFlag adds to an error the command-line syntax for setting a field's type or a label.
func withFlag(message string) string {
	if strings.Contains(message, "the type ") && strings.Contains(message, "give ") {
		return message + " (--field NAME=TYPE)"
	} else if strings.HasPrefix(message, "two sources have the label") {
		return message + " (LABEL=FILE)"
	}
	return message
}

func inFlags(err error) error {
	if failure, ok := errors.AsType[*core.Error](err); ok {
		failure.Message = withFlag(failure.Message)
	}
	return err
}

// inFile names the file that an error of the engine is about, unless it names one.
func inFile(label string, err error) error {
	if failure, ok := errors.AsType[*core.Error](err); ok && failure.Source == "" {
		failure.Source = label
	}
	return err
}

func (c *console) models() models.Store {
	return models.Store{OnProgress: c.progress, OnWarning: func(err error) { c.note("warning: %v", err) }}
}

func (c *console) warn(ix engine.Index) {
	for _, warning := range ix.Info().Warnings {
		c.note("warning: %s", withFlag(warning))
	}
}

func (e *loader) modelFor(ctx context.Context, sources []core.Source) (*core.Model, error) {
	store := e.out.models()
	if e.model != "" {
		return store.Get(ctx, e.model)
	}
	for _, source := range sources {
		if source.Vectors != nil {
			return store.Get(ctx, models.None)
		}
		// A file that doesn't open is reported by the step that follows.
		if wanted, err := core.ModelOf(source.Data); err == nil {
			return store.For(wanted)
		}
	}
	return store.Get(ctx, models.Fast)
}

func (e *loader) start(ctx context.Context, opening bool, options core.BuildOptions) (engine.Index, error) {
	pool, err := e.pool(ctx, 1)
	if err != nil {
		return nil, err
	} else if opening {
		return hosted.In(pool).Open(ctx, options.Sources[0].Data, options.Model)
	}
	return hosted.In(pool).Build(ctx, options)
}

// pool returns nil for the native runtime.
func (e *loader) pool(ctx context.Context, instances int) (*wasm.Runtime, error) {
	if e.runtime == "native" {
		return nil, nil
	} else if e.runtime != "wasm" {
		return nil, fmt.Errorf("--runtime is native or wasm, not %q", e.runtime)
	}
	settings := wasm.Options{Instances: instances, MaxMemory: 1 << 32}
	if folder, err := models.CacheFolder(); err == nil {
		settings.CacheDir = filepath.Join(folder, "compiled")
	}
	compile := func() (*wasm.Runtime, error) { return wasm.New(ctx, settings) }
	pool, err := unlessInterrupted(ctx, compile)
	if err != nil && ctx.Err() == nil && settings.CacheDir != "" {
		e.out.note("warning: going on without a cache: %v", err)
		settings.CacheDir = ""
		return unlessInterrupted(ctx, compile)
	}
	return pool, err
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
