package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/engine"
)

const shownEvidence = 8

const toolsHelp = "only these of the agent's `TOOLS`: semantic_search, keyword_search, filter, aggregate"

func askCommand(out *console) *cobra.Command {
	e := &loader{out: out, documents: true}
	var options core.AskOptions
	var queries string
	var asJSON bool
	var policy llmFlags
	command := &cobra.Command{
		Use:   "ask SOURCE... (QUESTION | --queries FILE)",
		Short: "Answer a question that needs many documents",
		Long: `Answer a question about a corpus, and show the steps.

With no LLM it computes counts, extremes, orders, sums and groups exactly, and says how it
read the question. If it can't account for some words it names them and gives no answer.
For any other question it shows the sentence that best answers, if the documents are likely
to hold one. With --reader it reads the answer itself out of them, or declines.`,
		Example: `  toolsift ask catalogs/trails.csv "how many easy trails under 10 km allow dogs?"
  toolsift ask notes/ "who signed off the budget?" --llm http://localhost:11434/v1 --llm-model qwen3`,
		Args: needs(),
		RunE: func(command *cobra.Command, args []string) (err error) {
			options.LLM, err = policy.llm()
			if err != nil {
				return err
			}
			options.Reader, err = e.readerModel(command.Context())
			if err != nil {
				return err
			}
			ix, questions, err := e.loadQueries(command, args, queries)
			if err != nil {
				return err
			}
			if e.mode("", ix) == core.ModeKeyword && options.Tools == nil {
				options.Tools = []string{"keyword_search", "filter", "aggregate"}
			}
			return out.eachQuery(questions, asJSON, func(question core.Example) error {
				return answerQuestion(command.Context(), out, ix, question, options, asJSON)
			})
		},
	}
	flags := command.Flags()
	flags.IntVarP(&options.K, "k", "k", 0, "how much evidence to list (default: up to 20 documents, or 5 of a look-up)")
	flags.StringVar(&queries, "queries", "", queriesHelp)
	flags.BoolVar(&asJSON, "json", false, "print one line of JSON for each question")
	flags.StringVar(&options.Now, "now", "", "the `DATE` that \"last month\" and the like count from, as 2024-05-31 (default: today)")
	flags.IntVar(&options.Reading, "reading", 0, "run reading `N` of those that were offered for this question")
	flags.IntVar(&options.MaxSteps, "max-steps", 12, "the most tool calls")
	flags.IntVar(&options.MaxTokens, "max-tokens", 100_000, "the most tokens that the LLM may read and write")
	flags.StringSliceVar(&options.Tools, "tools", nil, toolsHelp)
	flags.BoolVar(&options.NoPolicy, "no-policy", false, noPolicyHelp)
	policy.add(command, "choose the steps")
	e.addFlags(command)
	e.addReaderFlag(command)
	return command
}

func answerQuestion(ctx context.Context, out *console, ix engine.Index, question core.Example, options core.AskOptions, asJSON bool) error {
	steps := 0
	options.Vector = question.Vector
	options.Now = cmp.Or(question.Now, options.Now, time.Now().Format(time.DateOnly))
	if !asJSON {
		options.OnStep = func(step core.Step) { steps++; printStep(out, steps, step) }
	}
	answer, err := ix.Ask(ctx, question.Query, options)
	if answer.Fallback != "" {
		out.note("warning: answered without the LLM: %s", answer.Fallback)
	}
	switch {
	case err != nil:
		return err
	case asJSON:
		return out.json(struct {
			ID string `json:"id,omitempty"`
			core.Answer
		}{question.ID, answer})
	}
	shown := answer
	if ids, _ := answer.Answer.([]string); options.K == 0 {
		shown.Evidence = answer.Evidence[:min(len(answer.Evidence), cmp.Or(len(ids), shownEvidence))]
	}
	printEvidence(out, shown)
	printAnswer(out, answer)
	printReadings(out, answer.Readings)
	return nil
}

func printStep(out *console, n int, step core.Step) {
	result := gjson.Parse(string(step.Result))
	outcome := count(int(result.Get("count").Int()), "document")
	switch value := result.Get("value"); {
	case step.Error != "":
		outcome = "error: " + step.Error
	case result.Get("groups").Exists():
		outcome = count(int(result.Get("groupCount").Int()), "group")
	case result.Get("set").Exists():
		outcome = result.Get("set").Str + ", " + outcome
	case value.Exists():
		outcome = value.String()
	}
	width, _ := terminalWidth(out.stdout)
	if step.Thought != "" {
		out.line("%2d. %s", n, cut(oneLine(step.Thought), 2*width))
		out.line("    %s %s", oneLine(step.Tool), cut(oneLine(string(step.Arguments)), 2*width))
	} else {
		out.line("%2d. %s %s", n, oneLine(step.Tool), cut(oneLine(string(step.Arguments)), 2*width))
	}
	out.line("    → %s", oneLine(outcome))
}

func printEvidence(out *console, answer core.Answer) {
	rows := [][]string{{"#", "ID", "TITLE", "SOURCE", "PASSAGE"}}
	for i, evidence := range answer.Evidence {
		place := strconv.Itoa(i + 1)
		if i >= answer.Cited {
			place = "(" + place + ")"
		}
		rows = append(rows, []string{place, cut(evidence.ID, 32), cut(evidence.Name, 40), cut(evidence.Source, 24), evidence.Passage})
	}
	if mixed := slices.ContainsFunc(answer.Evidence, func(e core.Evidence) bool { return e.Source != answer.Evidence[0].Source }); !mixed {
		for i := range rows {
			rows[i] = slices.Delete(rows[i], 3, 4)
		}
	}
	if hasTitles := slices.ContainsFunc(answer.Evidence, func(e core.Evidence) bool { return e.Name != e.ID }); !hasTitles {
		for i := range rows {
			rows[i] = slices.Delete(rows[i], 2, 3)
		}
	}
	if len(rows) > 1 {
		out.line("")
		out.table(rows, true)
	}
	if more := answer.Cited - len(answer.Evidence); more > 0 {
		out.line("… and %d more that the answer rests on; -k lists them.", more)
	}
}

func printAnswer(out *console, answer core.Answer) {
	out.line("")
	if answer.Reading != "" && answer.Answer != nil {
		out.line("Read as: %s", oneLine(answer.Reading))
	}
	for _, note := range answer.Notes {
		out.line("Note: %s", oneLine(note))
	}
	switch answer.Answer.(type) {
	case float64, string, []string:
		printValues(out, answer)
	default:
		switch {
		case answer.Sentence != nil:
			out.line("Best sentence, from %s: %s", oneLine(answer.Sentence.Name), oneLine(answer.Sentence.Passage))
		case answer.Unread != nil:
			out.line("No exact answer: it couldn't account for %s. The documents above are the nearest.", oneLine(strings.Trim(fmt.Sprintf("%q", answer.Unread), "[]")))
		case answer.Notes != nil || answer.Tokens > 0:
			out.line("No answer.")
		case len(answer.Readings) > 0:
			out.line("No answer: it isn't sure what the question means.")
		default:
			out.line("No answer: it found nothing to compute, and no document is likely to hold the answer.")
		}
	}
}
