package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/engine"
)

func buildCommand(out *console) *cobra.Command {
	e := &loader{out: out, rebuild: true, frugal: true}
	file := &output{loader: e}
	var upsert, remove []string
	change := core.Change{OnProgress: e.progress}
	build := func(ctx context.Context, sources []string) (engine.Index, error) {
		ix, err := e.load(ctx, sources)
		if err != nil {
			return nil, err
		}
		change.Upsert, err = readSources(ctx, upsert)
		if err != nil {
			return nil, err
		}
		for _, id := range remove {
			change.Remove = append(change.Remove, keyOf(ix, id))
		}
		if len(change.Upsert)+len(change.Remove)+len(change.RemoveSources) > 0 {
			ix, err = ix.Update(ctx, change)
			if err != nil {
				return nil, err
			}
			out.warn(ix)
		}
		if file.fresh && file.teaching != nil && file.isAmong(sources) {
			ix, err = ix.WithPolicy(ctx, nil, nil)
			if err != nil {
				return nil, err
			}
		}
		return file.keepTeaching(ctx, ix)
	}
	command := &cobra.Command{
		Use:   "build SOURCE... -o OUT.sift",
		Short: "Build an index, or update one",
		Long: `Build one index from catalogs, corpora and other indexes.

To update an index, give it as a source. A catalog replaces the index's source of the
same label, and only new or changed records are embedded. An index that is written
over keeps what it was taught, unless you pass --fresh.`,
		Example: `  toolsift build github.json slack.yaml -o tools.sift
  toolsift build tools.sift github.json -o tools.sift
  toolsift build tools.sift --remove delete_repo --remove-source slack.yaml -o tools.sift`,
		Args: needs("output"),
		RunE: func(command *cobra.Command, args []string) error {
			return file.write(command.Context(), func() (engine.Index, error) { return build(command.Context(), args) })
		},
	}
	flags := command.Flags()
	file.addFlags(command, freshHelp)
	flags.StringArrayVar(&upsert, "upsert", nil, "add or replace the records of `LABEL=FILE` within the source LABEL")
	flags.StringArrayVar(&remove, "remove", nil, "remove the record `ID`, or LABEL=ID")
	flags.StringArrayVar(&change.RemoveSources, "remove-source", nil, "remove the source `LABEL`")
	e.addFlags(command)
	return command
}

// keyOf reads ID or LABEL=ID.
func keyOf(ix engine.Index, arg string) core.Key {
	for _, source := range ix.Info().Sources {
		if id, labelled := strings.CutPrefix(arg, source.Label+"="); labelled {
			return core.Key{ID: id, Source: source.Label}
		}
	}
	return core.Key{ID: arg}
}

func contents(info core.Info) string {
	switch {
	case info.Documents == 0:
		return count(info.Tools, "tool")
	case info.Tools == 0:
		return count(info.Documents, "document")
	}
	return count(info.Tools, "tool") + " and " + count(info.Documents, "document")
}

func modelOf(info core.Info) string {
	switch {
	case info.Model != nil:
		return info.Model.Name
	case info.Dims > 0:
		return fmt.Sprintf("none (your vectors of %d values)", info.Dims)
	}
	return "none"
}
