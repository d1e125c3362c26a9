package main

import (
	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/core"
)

func pairsCommand(out *console) *cobra.Command {
	e := &engine{out: out}
	options := core.PairOptions{OnProgress: out.progress}
	var examples string
	var sampler llmFlags
	command := &cobra.Command{
		Use:   "pairs SOURCE... --examples FILE",
		Short: "Print preference pairs that train an LLM to rewrite queries",
		Long: `Print preference pairs, as JSON Lines in TRL's DPO format.

Each try ranks two sampled rewrites and the original query, and prefers the best to the
worst. The rewrites are the LLM's, or without --llm the built-in policy's, put into words.`,
		Example: "  toolsift pairs tools.sift --examples examples.jsonl --llm http://localhost:8000/v1 > pairs.jsonl",
		Args:    needs("examples"),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if options.LLM, err = sampler.llm(); err != nil {
				return err
			}
			ix, lessons, err := e.loadWith(command.Context(), args, examples)
			if err != nil {
				return err
			}
			// With an LLM each example's pairs are printed as they come, so that a late failure loses none.
			made, batch := 0, len(lessons)
			if options.LLM != nil {
				batch, options.OnProgress = 1, nil
			}
			for at := 0; at < len(lessons); at += batch {
				out.progress(core.Progress{Stage: "sampling", Done: at, Total: len(lessons)})
				pairs, err := ix.Pairs(command.Context(), lessons[at:at+batch], options)
				if err != nil {
					return err
				}
				for _, pair := range pairs {
					if err := out.json(pair); err != nil {
						return err
					}
				}
				made += len(pairs)
			}
			out.note("Made %s from %s", count(made, "pair"), count(len(lessons), "example"))
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&examples, "examples", "", examplesHelp)
	flags.IntVar(&options.Tries, "tries", 8, "how often to sample two rewrites of each example")
	flags.Uint64Var(&options.Seed, "seed", 0, "decides which rewrites the built-in policy samples")
	sampler.add(command, "sample the rewrites")
	e.addFlags(command)
	return command
}
