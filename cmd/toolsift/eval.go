package main

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/core"
)

func evalCommand(out *console) *cobra.Command {
	e := &loader{out: out}
	options := core.EvaluateOptions{OnProgress: out.progress}
	var queries, mode string
	var asJSON bool
	var rewriter llmFlags
	command := &cobra.Command{
		Use:   "eval SOURCE... --queries FILE",
		Short: "Measure search and the agent against labelled queries",
		Long: `Measure search against labelled queries, one {"query": ..., "gold": [ids]} a line.

Sufficiency is the share of queries whose top k holds every gold record, Recall the share
of gold records in the top k, and nDCG also rewards ranking them early. All are percentages.

Where the queries have an "answer" they are also asked, and scored for each "type".`,
		Example: "  toolsift eval catalogs/workplace --queries catalogs/workplace.queries.jsonl -k 1,5,10",
		Args:    needs("queries"),
		RunE: func(command *cobra.Command, args []string) (err error) {
			options.LLM, err = rewriter.llm()
			if err != nil {
				return err
			}
			ix, examples, err := e.loadWith(command.Context(), args, queries)
			if err != nil {
				return err
			}
			options.Mode = e.mode(mode, ix)
			evaluation, err := ix.Evaluate(command.Context(), examples, options)
			if err != nil {
				return err
			}
			if evaluation.Fallbacks > 0 {
				out.note("warning: the LLM failed on %d of the queries, which were answered without it; search or ask with --llm shows why", evaluation.Fallbacks)
			}
			if asJSON {
				return out.json(evaluation)
			}
			if evaluation.Answers != nil {
				printAnswerMetrics(out, evaluation)
			}
			rows := [][]string{{"K", "SUFFICIENCY", "RECALL", "NDCG"}}
			for _, m := range evaluation.Metrics {
				rows = append(rows, []string{strconv.Itoa(m.K), percent(m.Sufficiency), percent(m.Recall), percent(m.NDCG)})
			}
			out.table(rows, false)
			out.line("\nQueries: %d. With no credible match: %s%%.", evaluation.Queries, percent(evaluation.NoMatch))
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&queries, "queries", "", "the JSON Lines `FILE` of labelled queries")
	flags.IntSliceVarP(&options.K, "k", "k", []int{5, 10}, "the depths to score at")
	flags.StringVar(&mode, "mode", "", modeHelp)
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	flags.BoolVar(&options.NoPolicy, "no-policy", false, noPolicyHelp)
	flags.StringSliceVar(&options.Tools, "tools", nil, toolsHelp)
	rewriter.add(command, "rewrite each query, or answer it if it has an answer")
	e.addFlags(command)
	return command
}

func printAnswerMetrics(out *console, e core.Evaluation) {
	rows := [][]string{{"TYPE", "QUESTIONS", "EXACT", "WRONG", "ANSWER F1", "DOCUMENT F1@20"}}
	for _, m := range e.Metrics {
		rows[0] = append(rows[0], fmt.Sprintf("RECALL@%d", m.K))
	}
	rows[0] = append(rows[0], "CALLS", "REWARD")
	for _, m := range e.Answers {
		row := []string{m.Type, strconv.Itoa(m.Questions)}
		for _, figure := range slices.Concat([]float64{m.Exact, m.Wrong, m.AnswerF1, m.DocumentF1}, m.Recall, []float64{m.Calls}) {
			row = append(row, percent(figure))
		}
		rows = append(rows, append(row, fmt.Sprintf("%.3f", m.Reward)))
	}
	out.table(rows, false)
	out.line("\nOne search, for comparison:")
}

func percent(value float64) string { return fmt.Sprintf("%.1f", value) }
