package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/engine"
)

const questionsHelp = "a JSON Lines `FILE` of {\"query\": ..., \"values\": [...]}, or with \"answer\" and \"gold\""

func trainCommand(out *console) *cobra.Command {
	e := &loader{out: out, documents: true}
	options := core.TrainOptions{OnProgress: out.progress}
	file := &output{loader: e}
	var examples string
	var asJSON bool
	command := &cobra.Command{
		Use:   "train SOURCE... --examples FILE -o OUT.sift",
		Short: "Train the agent on your own questions",
		Long: `Train the built-in policy of ask, starting from its default weights or the index's own.

Examples can teach it a new word, such as your name for a column or a value.

It imitates sampled trajectories that end right, and then reinforces by RLOO on answer F1 plus
document F1, less excess calls. It keeps the stage that earns most on the examples. Use eval
with other questions to see what it gained.`,
		Example: "  toolsift train catalogs/trails.csv catalogs/places.jsonl --examples catalogs/trails.examples.jsonl -o trails.sift",
		Args:    needs("examples", "output"),
		RunE: func(command *cobra.Command, args []string) error {
			return file.write(command.Context(), func() (engine.Index, error) {
				ix, lessons, err := file.loadToTeach(command.Context(), args, examples)
				if err != nil {
					return nil, err
				}
				options.Fresh = file.fresh
				ix, training, err := ix.Train(command.Context(), lessons, options)
				if err != nil {
					return nil, err
				}
				if asJSON {
					return ix, out.json(training)
				}
				printTraining(out, training)
				return ix, nil
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&examples, "examples", "", questionsHelp)
	file.addFlags(command, "start from the default weights, and "+freshHelp)
	flags.Uint64Var(&options.Seed, "seed", 0, "decides which trajectories are sampled")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	e.addFlags(command)
	return command
}

func printTraining(out *console, t core.Training) {
	out.line("Trained on %s; %d had a trajectory that ends right.\n", count(t.Examples, "example"), t.Trajectories)
	rows := [][]string{{"STAGE", "MEAN REWARD", ""}}
	for i, stage := range []string{"before", "supervised", "reinforced"} {
		rows = append(rows, []string{stage, fmt.Sprintf("%.3f", []float64{t.Before, t.Supervised, t.Reinforced}[i]), map[bool]string{true: "kept"}[stage == t.Kept]})
	}
	out.table(rows, false)
}

func trajectoriesCommand(out *console) *cobra.Command {
	e := &loader{out: out, documents: true}
	var options core.SampleOptions
	var examples string
	var expert llmFlags
	command := &cobra.Command{
		Use:   "trajectories SOURCE... --examples FILE",
		Short: "Print episodes that teach an LLM to use the agent's tools",
		Long: `Print an episode that ends right for each example that has one, as JSON Lines in TRL's SFT format.

The episodes are sampled from the LLM, or without --llm from the built-in policy.`,
		Example: "  toolsift trajectories catalogs/trails.csv catalogs/places.jsonl --examples catalogs/trails.examples.jsonl > sft.jsonl",
		Args:    needs("examples"),
		RunE: func(command *cobra.Command, args []string) (err error) {
			options.LLM, err = expert.llm()
			if err != nil {
				return err
			}
			ix, lessons, err := e.loadWith(command.Context(), args, examples)
			if err != nil {
				return err
			}
			return printRows(out, "trajectory", lessons, 1, func(batch []core.Example) ([]core.RawJSON, error) {
				return ix.Trajectories(command.Context(), batch, options)
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&examples, "examples", "", questionsHelp)
	flags.IntVar(&options.Tries, "tries", 4, "how many episodes of the LLM an example may take")
	flags.Uint64Var(&options.Seed, "seed", 0, "decides which episodes the built-in policy samples")
	expert.add(command, "sample the episodes")
	e.addFlags(command)
	return command
}
