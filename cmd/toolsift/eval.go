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
of gold records in the top k, and nDCG also rewards ranking them early. Hit is the share
with at least one right record in the top k. All are percentages.

A line may have "any" in place of "gold": ids of which one is enough. An empty list says that
no record serves the query. "steps" has such a list for each step, "context" has earlier
turns, and queries with a "style" are also scored for each style.

Where the queries have "values", "groups" or an "answer" they are also asked, and each is right,
wrong or declined. The shares are given for each "type". "values": null says that the question
should be declined, and "now" is the date on which it is asked.`,
		Example: "  toolsift eval catalogs/workplace --queries catalogs/workplace.queries.jsonl -k 1,5,10",
		Args:    needs("queries"),
		RunE: func(command *cobra.Command, args []string) (err error) {
			options.LLM, err = rewriter.llm()
			if err != nil {
				return err
			}
			options.Reader, err = e.readerModel(command.Context())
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
			printEvaluation(out, evaluation, slices.ContainsFunc(examples, hasGold))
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
	e.addReaderFlag(command)
	return command
}

func hasGold(e core.Example) bool { return len(e.Gold)+len(e.Any)+len(e.Steps) > 0 }

func printEvaluation(out *console, e core.Evaluation, withGold bool) {
	if e.Answers != nil {
		printAnswerMetrics(out, e, withGold)
		if !withGold {
			return
		}
		out.line("\nOne search, for comparison:")
	}
	printSearchMetrics(out, e)
}

func printSearchMetrics(out *console, e core.Evaluation) {
	rows := [][]string{{"K", "SUFFICIENCY", "RECALL", "NDCG", "HIT"}}
	for _, m := range e.Metrics {
		rows = append(rows, []string{strconv.Itoa(m.K), percent(m.Sufficiency), percent(m.Recall), percent(m.NDCG), percent(m.Hit)})
	}
	served := e.Queries - e.Unserved
	if served > 0 {
		out.table(rows, false)
		out.line("")
	}
	out.line("Queries: %d. With no credible match: %s%%.", e.Queries, percent(e.NoMatch))
	if served > 0 {
		out.line("Where a record serves, the first hit is right for %s%%, and noMatch fires for %s%%.", percent(e.First), percent(e.FalseNoMatch))
	}
	if e.Unserved > 0 {
		out.line("Where none does (%d of the queries), noMatch stays silent for %s%%.", e.Unserved, percent(e.MissedNoMatch))
	}
	if len(e.Styles) > 0 {
		out.line("")
		printStyles(out, e)
	}
}

func printStyles(out *console, e core.Evaluation) {
	header := []string{"STYLE", "QUERIES", "FIRST"}
	for _, m := range e.Metrics {
		header = append(header, fmt.Sprintf("HIT@%d", m.K))
	}
	rows := [][]string{append(header, "FALSE NOMATCH", "MISSED NOMATCH")}
	for _, style := range e.Styles {
		served := style.Queries - style.Unserved
		row := []string{oneLine(style.Style), strconv.Itoa(style.Queries), shareOf(style.First, served)}
		for _, m := range style.Metrics {
			row = append(row, shareOf(m.Hit, served))
		}
		rows = append(rows, append(row, shareOf(style.FalseNoMatch, served), shareOf(style.MissedNoMatch, style.Unserved)))
	}
	out.table(rows, false)
}

// shareOf shows a dash for a share of no queries.
func shareOf(value float64, queries int) string {
	if queries == 0 {
		return "-"
	}
	return percent(value)
}

func printAnswerMetrics(out *console, e core.Evaluation, withGold bool) {
	rows := [][]string{{"TYPE", "QUESTIONS", "RIGHT", "WRONG", "DECLINED", "ANSWER F1", "DOCUMENT F1@20"}}
	for _, m := range e.Metrics {
		rows[0] = append(rows[0], fmt.Sprintf("RECALL@%d", m.K))
	}
	rows[0] = append(rows[0], "CALLS", "REWARD")
	for _, m := range e.Answers {
		row := []string{m.Type, strconv.Itoa(m.Questions)}
		for _, figure := range slices.Concat([]float64{m.Exact, m.Wrong, m.Declined, m.AnswerF1, m.DocumentF1}, m.Recall, []float64{m.Calls}) {
			row = append(row, percent(figure))
		}
		rows = append(rows, append(row, fmt.Sprintf("%.3f", m.Reward)))
	}
	if !withGold { // the other measures need gold documents
		for i := range rows {
			rows[i] = rows[i][:slices.Index(rows[0], "DECLINED")+1]
		}
	}
	out.table(rows, false)
}

func percent(value float64) string { return fmt.Sprintf("%.1f", value) }
