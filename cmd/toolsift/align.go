package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/engine"
)

const examplesHelp = "a JSON Lines `FILE` of {\"query\": ..., \"gold\": [ids]}"

func alignCommand(out *console) *cobra.Command {
	e := &loader{out: out}
	options := core.AlignOptions{OnProgress: out.progress}
	file := &output{loader: e}
	var examples string
	var asJSON bool
	command := &cobra.Command{
		Use:   "align SOURCE... --examples FILE -o OUT.sift",
		Short: "Learn your way of asking from a few examples",
		Long: `Learn a policy that rewrites queries, from examples of the tools that they need.

An example's own request always finds its tools first. The policy carries that over to other
requests. The command prints cross-validated figures from before and after, and leaves the policy's
weights out if they are clearly worse. The examples are stored in the index and join any that it or
the output file already has, so feedback can be added as it comes.`,
		Example: `  toolsift align catalogs/workplace --examples catalogs/workplace.examples.jsonl -o taught.sift
  toolsift align taught.sift --examples feedback.jsonl -o taught.sift`,
		Args: needs("examples", "output"),
		RunE: func(command *cobra.Command, args []string) error {
			return file.write(command.Context(), func() (engine.Index, error) {
				ix, given, err := file.loadToTeach(command.Context(), args, examples)
				if err != nil {
					return nil, err
				}
				options.Fresh = file.fresh
				ix, alignment, err := ix.Align(command.Context(), given, options)
				if err != nil {
					return nil, err
				}
				if !asJSON {
					printAlignment(out, alignment)
				} else if err := out.json(alignment); err != nil {
					return nil, err
				}
				if alignment.Skipped > 0 {
					out.note("Skipped %s with no tool or with a \"context\"; only eval uses those.", count(alignment.Skipped, "example"))
				}
				if !alignment.Installed {
					out.note("warning: the policy did clearly worse than none on held-out examples, so its weights were not installed. " +
						"The examples are kept, and their own requests find their tools. Check the examples, or use --force.")
				}
				return ix, nil
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&examples, "examples", "", examplesHelp)
	file.addFlags(command, "forget the examples that the index has, and "+freshHelp)
	flags.Uint64Var(&options.Seed, "seed", 0, "decides which rewrites are sampled")
	flags.BoolVar(&options.Force, "force", false, "install the policy's weights even if they are clearly worse")
	flags.BoolVar(&options.Retrain, "retrain", false, "train the weights on all the examples, even if few are new")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	e.addFlags(command)
	return command
}

func printAlignment(out *console, a core.Alignment) {
	if a.SinceTraining > 0 {
		out.line("The index has %s, and each one's own request finds its tools.", count(a.Examples, "example"))
		out.line("The weights were kept, with %s since their training, so nothing was measured. --retrain trains them now.", count(a.SinceTraining, "example"))
		return
	}
	out.line("Trained on %s, with %s of rewrites.", count(a.Examples, "example"), count(a.Pairs, "pair"))
	if a.HeldOut == 0 {
		out.line("Each example's own request finds its tools. With under 5 examples there is no telling how it does on others.")
		return
	}
	out.line("Cross-validated on %s, before (with no policy) and after:\n", count(a.HeldOut, "held-out example"))
	rows := [][]string{{"", "BEFORE", "AFTER", "CHANGE"}}
	for i, before := range a.Before {
		row := func(name string, before, after float64) {
			rows = append(rows, []string{fmt.Sprintf("%s@%d", name, a.Before[i].K), percent(before), percent(after), fmt.Sprintf("%+.1f", after-before)})
		}
		row("Sufficiency", before.Sufficiency, a.After[i].Sufficiency)
		row("Recall", before.Recall, a.After[i].Recall)
		row("nDCG", before.NDCG, a.After[i].NDCG)
	}
	out.table(rows, false)
}
