package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/atomicfile"
	"github.com/toolsift/toolsift/internal/engine"
	"github.com/toolsift/toolsift/internal/load"
)

const outputHelp = "the index `FILE` to write"

func buildCommand(out *console) *cobra.Command {
	e := &loader{out: out, rebuild: true}
	var output string
	var upsert, remove []string
	change := core.Change{OnProgress: out.progress}
	command := &cobra.Command{
		Use:   "build SOURCE... -o OUT.sift",
		Short: "Build an index, or update one",
		Long: `Build one index from catalogs, corpora and other indexes.

To update an index, give it as a source. A catalog replaces the index's source of the
same label, and only new or changed records are embedded.`,
		Example: `  toolsift build github.json slack.yaml -o tools.sift
  toolsift build tools.sift github.json -o tools.sift
  toolsift build tools.sift --remove delete_repo --remove-source slack.yaml -o tools.sift`,
		Args: needs("output"),
		RunE: func(command *cobra.Command, args []string) error {
			if err := checkOutput(output, ".sift"); err != nil {
				return err
			}
			ix, err := e.load(command.Context(), args)
			if err != nil {
				return err
			}
			if change.Upsert, err = load.Sources(upsert); err != nil {
				return err
			}
			for _, id := range remove {
				change.Remove = append(change.Remove, keyOf(ix, id))
			}
			if len(change.Upsert)+len(change.Remove)+len(change.RemoveSources) > 0 {
				if ix, err = ix.Update(command.Context(), change); err != nil {
					return err
				}
				out.warn(ix)
			}
			return save(out, ix, output)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&output, "output", "o", "", outputHelp)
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

// checkOutput keeps a slip such as `-o *.json` from writing over a catalog.
func checkOutput(path, extension string) error {
	if path == "-" {
		return errors.New("the output must be a file, not -")
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 || strings.HasSuffix(path, extension) {
		return nil //nolint:nilerr // writing the file reports it
	}
	if data, err := load.File(path); err != nil || !core.IsIndex(data) || extension != ".sift" {
		return fmt.Errorf("%s exists and is not a %s file; choose another name for the output", path, extension)
	}
	return nil
}

func save(out *console, ix engine.Index, path string) error {
	if err := atomicfile.Write(path, ix.Bytes()); err != nil {
		return err
	}
	info := ix.Info()
	out.note("Wrote %s: %s from %s, model %s, %s", path, contents(info), count(len(info.Sources), "source"), modelOf(info), size(info.Bytes))
	if info.Policy != nil || info.Trained {
		out.note("Its policy has %s", policyOf(info))
	}
	return nil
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
