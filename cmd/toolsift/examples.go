package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/engine"
	"github.com/toolsift/toolsift/internal/load"
)

const queriesHelp = "a JSON Lines `FILE` of {\"query\": ...}"

// loadWith reads the examples before it builds the index, so that a mistake in them is reported at once.
func (e *loader) loadWith(ctx context.Context, args []string, path string) (engine.Index, []core.Example, error) {
	data, err := readFile(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	examples, err := core.ReadExamples(load.Label(path), data)
	if err != nil {
		return nil, nil, err
	}
	first := examples[0]
	e.documents = e.documents || first.Answer != "" && first.Type != "" || first.Values+first.Groups != ""
	ix, err := e.load(ctx, args)
	return ix, examples, err
}

// loadQueries takes the queries from a file, or else one from the last argument.
func (e *loader) loadQueries(command *cobra.Command, args []string, path string) (engine.Index, []core.Example, error) {
	if path != "" {
		return e.loadWith(command.Context(), args, path)
	} else if len(args) < 2 {
		return nil, nil, usageError(command, "give a %s after the SOURCE, or --queries FILE", map[bool]string{true: "QUESTION", false: "QUERY"}[e.documents])
	}
	ix, err := e.load(command.Context(), args[:len(args)-1])
	if errors.Is(err, fs.ErrNotExist) && len(args) > 2 {
		err = fmt.Errorf("%w (a query of several words needs quotes)", err)
	}
	return ix, []core.Example{{Query: args[len(args)-1]}}, err
}

// eachQuery runs the queries in order, with a heading for each or a progress bar. An error names the query's line.
func (c *console) eachQuery(queries []core.Example, asJSON bool, answer func(core.Example) error) error {
	for i, query := range queries {
		if asJSON {
			c.progress(core.Progress{Stage: "answering", Done: i, Total: len(queries)})
		} else if len(queries) > 1 {
			c.line("%s> %s", strings.Repeat("\n", min(i, 1)), oneLine(query.Query))
		}
		err := answer(query)
		if failure, ok := errors.AsType[*core.Error](err); ok {
			failure.Source, failure.Line = query.Source, query.Line
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// printRows prints the rows of each batch of examples as they come, so that a late failure loses none.
func printRows[Row any](out *console, noun string, examples []core.Example, batch int, rowsOf func([]core.Example) ([]Row, error)) error {
	made := 0
	for at := 0; at < len(examples); at += batch {
		out.progress(core.Progress{Stage: "sampling", Done: at, Total: len(examples)})
		rows, err := rowsOf(examples[at : at+batch])
		if err != nil {
			return err
		}
		for _, row := range rows {
			if err := out.json(row); err != nil {
				return err
			}
		}
		made += len(rows)
	}
	out.note("Made %s from %s", count(made, noun), count(len(examples), "example"))
	return nil
}
