package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/atomicfile"
	"github.com/toolsift/toolsift/internal/engine"
	"github.com/toolsift/toolsift/internal/load"
)

const freshHelp = "discard what the output file was taught"

// output is the index file that a command writes. Every such command goes through it, so that none
// loses what the file was taught or another command's write.
type output struct {
	loader *loader
	path   string
	fresh  bool

	before   fs.FileInfo    // nil if there was no file
	teaching *core.Teaching // the file's, if it has any
}

func (o *output) addFlags(command *cobra.Command, fresh string) {
	command.Flags().StringVarP(&o.path, "output", "o", "", "the index `FILE` to write")
	command.Flags().BoolVar(&o.fresh, "fresh", false, fresh)
}

// write saves the index that work makes. It holds the file's lock from before work reads any source,
// since the file may itself be a source.
func (o *output) write(ctx context.Context, work func() (engine.Index, error)) error {
	out := o.loader.out
	if err := checkOutput(o.path, ".sift"); err != nil {
		return err
	}
	if info, err := os.Stat(o.path); err != nil || info.Mode().IsRegular() {
		unlock, err := atomicfile.Lock(ctx, o.path, func() { out.note("Waiting for another command that is writing %s", o.path) })
		if err != nil {
			return err
		}
		defer unlock()
	}
	if err := o.readTeaching(); err != nil && !o.fresh {
		return fmt.Errorf("can't tell what %s was taught: %w; choose another name for the output, or write over it with --fresh", o.path, err)
	}
	ix, err := work()
	if err != nil {
		return err
	}
	if o.changed() {
		return fmt.Errorf("another program changed %s meanwhile, so it wasn't written; run the command again", o.path)
	}
	if err := atomicfile.WriteContext(ctx, o.path, ix.Bytes()); err != nil {
		return err
	}
	info := ix.Info()
	out.note("Wrote %s: %s from %s, model %s, %s", o.path, contents(info), count(len(info.Sources), "source"), modelOf(info), size(info.Bytes))
	if info.Policy != nil || info.Trained {
		out.note("Its policy has %s", policyOf(info))
	}
	return nil
}

func (o *output) readTeaching() error {
	info, err := os.Stat(o.path)
	if err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // writing the file reports it
	}
	o.before = info
	if info.Size() == 0 {
		return nil
	}
	data, err := os.ReadFile(o.path)
	if err == nil {
		o.teaching, err = core.ReadTeaching(data)
	}
	return err
}

// changed reports a write by a program that doesn't take the lock.
func (o *output) changed() bool {
	now, err := os.Stat(o.path)
	if err != nil || !now.Mode().IsRegular() {
		return false
	}
	if o.before == nil || !os.SameFile(now, o.before) {
		return true
	}
	return now.Size() != o.before.Size() || !now.ModTime().Equal(o.before.ModTime())
}

// isAmong reports whether the file is one of a command's sources.
func (o *output) isAmong(sources []string) bool {
	return slices.ContainsFunc(sources, func(source string) bool {
		info, err := os.Stat(source)
		return err == nil && o.before != nil && os.SameFile(info, o.before)
	})
}

// keepTeaching adds what the file was taught to the index that will replace it.
func (o *output) keepTeaching(ctx context.Context, ix engine.Index) (engine.Index, error) {
	if o.teaching == nil {
		return ix, nil
	}
	e := o.loader
	own, err := core.Open(ix.Bytes(), e.loaded)
	switch {
	case err != nil:
		return nil, err
	case own.HasTeaching(o.teaching):
		return ix, nil
	case o.fresh:
		e.out.note("Discarding what %s was taught", o.path)
		return ix, nil
	}
	taught, err := own.AddTeaching(ctx, o.teaching, core.ApplyOptions{OnProgress: e.out.progress})
	if err != nil {
		return nil, fmt.Errorf("can't keep what %s was taught: %w; choose another name for the output, or discard it with --fresh", o.path, err)
	}
	e.out.note("Keeping what %s was taught; --fresh discards it", o.path)
	return e.start(ctx, true, core.BuildOptions{Sources: []core.Source{{Data: taught.Bytes()}}, Model: e.loaded})
}

// loadToTeach returns the sources' index, with what the output file was already taught, and the examples.
func (o *output) loadToTeach(ctx context.Context, sources []string, path string) (engine.Index, []core.Example, error) {
	ix, examples, err := o.loader.loadWith(ctx, sources, path)
	if err == nil {
		ix, err = o.keepTeaching(ctx, ix)
	}
	return ix, examples, err
}

// checkOutput keeps a mistake such as `-o *.json` from writing over a catalog, or a model over an index.
func checkOutput(path, extension string) error {
	if path == "-" {
		return errors.New("the output must be a file, not -")
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil //nolint:nilerr // writing the file reports it
	}
	wantsIndex, named := extension == ".sift", strings.HasSuffix(path, extension)
	if wantsIndex && named {
		return nil
	}
	data, err := load.File(path)
	isIndex := err == nil && core.IsIndex(data)
	if wantsIndex && isIndex || named && !isIndex {
		return nil
	}
	return fmt.Errorf("%s exists and is not a %s file; choose another name for the output", path, extension)
}
