package main

import (
	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/core"
)

func pairsCommand(out *console) *cobra.Command {
	e := &loader{out: out}
	options := core.SampleOptions{OnProgress: out.progress}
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
			options.LLM, err = sampler.llm()
			if err != nil {
				return err
			}
			ix, lessons, err := e.loadWith(command.Context(), args, examples)
			if err != nil {
				return err
			}
			batch := len(lessons)
			if options.LLM != nil {
				batch, options.OnProgress = 1, nil
			}
			return printRows(out, "pair", lessons, batch, func(batch []core.Example) ([]core.Pair, error) {
				return ix.Pairs(command.Context(), batch, options)
			})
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
