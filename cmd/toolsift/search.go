package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/engine"
)

const noPolicyHelp = "leave out what the index has learned"

const modeHelp = "hybrid, keyword or vector (default: hybrid if the index has a model)"

var matchAdvice = map[core.Match]string{
	core.MatchWeak: "These are weak matches, which may not do what you ask.",
	core.MatchNone: "Nothing matches. These are only the nearest.",
}

type search struct {
	loader
	options       core.SearchOptions
	queries, mode string
	where, turns  []string
	asJSON        bool
	llmFlags      llmFlags
	llm           core.LLM
}

func searchCommand(out *console) *cobra.Command {
	s := &search{loader: loader{out: out}}
	command := &cobra.Command{
		Use:   "search SOURCE... (QUERY | --queries FILE)",
		Short: "Find the tools or documents for a request",
		Example: `  toolsift search catalogs/workplace "move the budget review and tell the team" --explain
  toolsift search tools.sift "merge a pull request" --group code --deny 'delete_*' -k 3
  toolsift search tools.sift "now cancel it" --context "find the budget review meeting"
  toolsift search tools.sift --queries queries.jsonl --json`,
		Args: needs(),
		RunE: s.run,
	}
	flags, filter := command.Flags(), &s.options.Filter
	flags.IntVarP(&s.options.K, "k", "k", 5, "how many hits, at most 1000")
	flags.StringVar(&s.queries, "queries", "", queriesHelp)
	flags.StringArrayVar(&s.turns, "context", nil, "an earlier `TURN` of the conversation, oldest first (repeatable)")
	flags.BoolVar(&s.asJSON, "json", false, "print one line of JSON for each query")
	flags.BoolVar(&s.options.Explain, "explain", false, "say why each hit has its place")
	flags.StringVar(&s.mode, "mode", "", modeHelp)
	flags.IntVar(&s.options.MaxTokens, "max-tokens", 0, "a budget for the hits' definitions together")
	flags.StringVar((*string)(&filter.Kind), "kind", "", "only records of this `KIND`: tool or document")
	flags.StringArrayVar(&filter.Groups, "group", nil, "only this `GROUP` (repeatable)")
	flags.StringArrayVar(&filter.Sources, "source", nil, "only the source with this `LABEL` (repeatable)")
	flags.StringArrayVar(&filter.Allow, "allow", nil, "only this id or `NAME`; * is any text (repeatable)")
	flags.StringArrayVar(&filter.Deny, "deny", nil, "never this id or `NAME`; * is any text (repeatable)")
	flags.StringArrayVar(&s.where, "where", nil, "only records with `PATH=VALUE`, as in annotations.readOnlyHint=true (repeatable)")
	flags.Float32SliceVar(&s.options.Vector, "vector", nil, "the query's vector as `X,Y,...`, for an index of your own vectors")
	flags.Lookup("vector").DefValue = ""
	flags.BoolVar(&s.options.NoPolicy, "no-policy", false, noPolicyHelp)
	s.llmFlags.add(command, "rewrite each query")
	s.addFlags(command)
	return command
}

func (s *search) run(command *cobra.Command, args []string) error {
	if s.options.K < 1 || s.options.K > 1000 {
		return usageError(command, "-k must be from 1 to 1000")
	}
	if s.queries != "" && s.options.Vector != nil {
		return usageError(command, `with --queries, give each line a "vector" in place of --vector`)
	}
	if err := s.readWhere(); err != nil {
		return usageError(command, "%v", err)
	}
	var err error
	s.llm, err = s.llmFlags.llm()
	if err != nil {
		return err
	}
	ix, queries, err := s.loadQueries(command, args, s.queries)
	if err != nil {
		return err
	} else if s.queries == "" {
		queries[0].Vector = s.options.Vector
	}
	if err := s.checkFilter(command.Context(), ix); err != nil {
		return err
	}
	s.options.Mode = s.loader.mode(s.mode, ix)
	return s.out.eachQuery(queries, s.asJSON, func(query core.Example) error { return s.answer(command.Context(), ix, query) })
}

// checkFilter warns of a misspelt group or source, which would otherwise only find nothing.
func (s *search) checkFilter(ctx context.Context, ix engine.Index) error {
	if s.options.Filter.Groups == nil && s.options.Filter.Sources == nil {
		return nil
	}
	records, err := ix.List(ctx, 0, 0)
	groups, sources := map[string]bool{}, map[string]bool{}
	for _, record := range records {
		groups[record.Group], sources[record.Source] = true, true
	}
	check := func(kind string, asked []string, known map[string]bool) {
		for _, name := range asked {
			if !known[name] && err == nil {
				s.out.note("warning: no record has the %s %q; there are %s", kind, name, listed(known))
			}
		}
	}
	check("group", s.options.Filter.Groups, groups)
	check("source", s.options.Filter.Sources, sources)
	return err
}

// checkWhere does the same for paths and values. It reads every record, so it waits for a search that finds nothing.
func (s *search) checkWhere(ctx context.Context, ix engine.Index) error {
	records, err := ix.List(ctx, 0, 0)
	if err != nil {
		return err
	}
	for _, condition := range s.where {
		path, value, _ := strings.Cut(condition, "=")
		escaped, known := strings.ReplaceAll(gjson.Escape(path), `\.`, "."), map[string]bool{}
		for _, record := range records {
			for _, found := range gjson.Get(string(record.JSON), escaped).Array() {
				known[found.String()] = true
			}
		}
		if len(known) == 0 {
			s.out.note("warning: no record has a value at the path %q; paths are case-sensitive", path)
		} else if !known[value] {
			s.out.note("warning: no record has the %s %q; values are case-sensitive, and there are %s", path, value, listed(known))
		}
	}
	s.where = nil // once is enough
	return nil
}

func listed(names map[string]bool) string {
	return cut(oneLine(strings.Join(slices.Sorted(maps.Keys(names)), ", ")), 200)
}

func (s *search) readWhere() error {
	for _, condition := range s.where {
		path, value, found := strings.Cut(condition, "=")
		if !found {
			return fmt.Errorf("--where takes PATH=VALUE, not %q", condition)
		}
		if s.options.Filter.Fields == nil {
			s.options.Filter.Fields = map[string]any{}
		}
		values, _ := s.options.Filter.Fields[path].([]string)
		s.options.Filter.Fields[path] = append(values, value)
	}
	return nil
}

func (s *search) answer(ctx context.Context, ix engine.Index, query core.Example) error {
	s.options.Vector, s.options.Context = query.Vector, slices.Concat(s.turns, query.Context)
	result, err := ix.SearchWithLLM(ctx, s.llm, query.Query, s.options)
	if result.Rewrite != nil && result.Rewrite.Fallback != "" {
		s.out.note("warning: searched without a rewrite from the LLM: %s", result.Rewrite.Fallback)
	}
	if err == nil && len(result.Hits) == 0 && s.where != nil {
		err = s.checkWhere(ctx, ix)
	}
	switch {
	case err != nil:
		return err
	case s.asJSON:
		return s.out.json(struct {
			ID string `json:"id,omitempty"`
			core.Result
		}{query.ID, result})
	}
	s.print(result)
	return nil
}

func (s *search) print(result core.Result) {
	if result.Rewrite != nil && result.Rewrite.Fallback == "" {
		s.out.line("Rewritten: %s\n", oneLine(result.Rewrite.Text))
	}
	rows := [][]string{{"#", "SCORE", "ID", "GROUP", "DESCRIPTION"}}
	if s.options.Explain {
		rows[0][4] = "WHY"
	}
	for i, hit := range result.Hits {
		about := hit.Description()
		if hit.Explanation != nil {
			about = reasons(hit.Explanation, result.Mode)
		} else if hit.Kind == core.KindDocument && hit.Name != hit.ID {
			about = hit.Name + ": " + about
		}
		rows = append(rows, []string{strconv.Itoa(i + 1), fmt.Sprintf("%.2f", hit.Score), hit.ID, hit.Group, about})
	}
	if len(result.Hits) == 0 {
		s.out.line("No hits.")
	} else {
		s.out.table(rows, !s.options.Explain)
		if advice, isUnsure := matchAdvice[result.Match]; isUnsure {
			s.out.line("%s", advice)
		}
	}
	for _, key := range result.OverBudget {
		s.out.line("Left out, to stay within %d tokens: %s", s.options.MaxTokens, oneLine(key.ID))
	}
}

func reasons(why *core.Explanation, mode core.Mode) string {
	var parts []string
	add := func(applies bool, format string, value any) {
		if applies {
			parts = append(parts, fmt.Sprintf(format, value))
		}
	}
	add(why.Named, "%s", "named in the query")
	if why.NeededBy != nil {
		add(true, "finds an id for %s", why.NeededBy.ID)
	}
	add(why.Taught >= 0.005, "taught +%.2f", why.Taught)
	add(why.Intent != "", "for %q", cut(why.Intent, 40))
	add(len(why.Words) > 0, "has %s", strings.Join(why.Words, ", "))
	add(len(why.Fuzzy) > 0, "nearly has %s", strings.Join(why.Fuzzy, ", "))
	add(mode != core.ModeKeyword, "cosine %.2f", why.Cosine)
	return strings.Join(parts, "; ")
}
