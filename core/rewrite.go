package core

import (
	"cmp"
	"context"
	"fmt"

	"github.com/toolsift/toolsift/core/internal/chat"
	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/search/align"
	"github.com/toolsift/toolsift/core/internal/search/rewrite"
	"github.com/toolsift/toolsift/core/internal/text"
)

// SearchWithLLM has an LLM rewrite the query, given a few of the index's tools, and searches for
// the rewrite in place of using the policy. If the LLM fails, it searches as Search does and
// says why in the result's Rewrite. With a nil LLM, or for the request of an example that the index
// was taught, it is Search.
func (ix *Index) SearchWithLLM(ctx context.Context, llm LLM, query string, options SearchOptions) (Result, error) {
	plain, err := ix.Search(query, options)
	if err != nil || llm == nil || ix.isTaught(query, options) {
		return plain, err
	}
	prompt, err := ix.rewritePrompt(query, options)
	if err != nil {
		return Result{}, err
	}
	rewritten, err := rewrite.Ask(ctx, llm.inner(), prompt, 0)
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	} else if err != nil {
		plain.Rewrite = &Rewrite{Text: query, Fallback: err.Error()}
		return plain, nil //nolint:nilerr // the result reports it
	}
	options.NoPolicy = true
	result, err := ix.Search(rewritten, options)
	// An LLM can word anything as the tools are worded, so only the user's words can show a match.
	result.Rewrite, result.Match = &Rewrite{Text: rewritten}, plain.Match
	if len(result.Hits) == 0 {
		result.Match = MatchNone
	}
	result.NoMatch = result.Match != MatchStrong
	return result, err
}

// isTaught reports whether a search would pin the tools of an example.
func (ix *Index) isTaught(query string, options SearchOptions) bool {
	s, err := ix.searcher(query, options)
	if err != nil {
		return false
	}
	defer ix.searchers.Put(s)
	return s.usesPolicy(options) && len(s.rewriter.OwnTools(query)) > 0
}

// rewritePrompt shows the LLM some of the query's best hits.
func (ix *Index) rewritePrompt(query string, options SearchOptions) ([]chat.Message, error) {
	options.K, options.MaxTokens = rewrite.Candidates, 0
	options.NoPolicy, options.Explain = true, false
	best, err := ix.Search(query, options)
	return rewrite.Prompt(withTurns(query, options.Context), convertAll(best.Hits, func(hit Hit) string { return hit.Name + ": " + hit.Description() })), err
}

// maxPromptTurnsBytes is how much of the end of earlier turns an LLM is shown.
const maxPromptTurnsBytes = 2000

// withTurns adds earlier turns to a request, so that its rewrite can name what "it" is.
func withTurns(query string, turns Turns) string {
	earlier := text.Tail(chat.OneLine(turns.text()), maxPromptTurnsBytes)
	if earlier == "" {
		return query
	}
	return query + "\n\nWhat the user said before, only to show what the request refers to: " + earlier
}

// SampleOptions shapes the making of data to train an LLM on, by [Index.Pairs] and [Index.Trajectories].
type SampleOptions struct {
	// LLM is what the rewrites or the episodes are sampled from. With nil it is the built-in policy.
	LLM LLM `json:"-"`
	// Tries is how often an example is sampled, at most 1000. If it is 0, Pairs samples two rewrites
	// 8 times, and Trajectories up to 4 episodes of the LLM.
	Tries int    `json:"tries,omitempty"`
	Seed  uint64 `json:"seed,omitempty"` // for the built-in policy
	// OnProgress, if set, is called between bounded steps of the work.
	OnProgress func(Progress) `json:"-"`
}

// Pair is one row of a preference data set, in TRL's conversational DPO format.
type Pair struct {
	Prompt   []Message `json:"prompt"`
	Chosen   []Message `json:"chosen"`
	Rejected []Message `json:"rejected"`
}

const (
	defaultPairTries    = 8
	defaultEpisodeTries = 4
	maxTries            = 1000
)

// Pairs makes the data that trains an LLM to rewrite. Each try ranks two sampled rewrites and the
// original query; the best of the three is chosen and the worst rejected. Ties and repeats give no pair.
func (ix *Index) Pairs(ctx context.Context, examples []Example, options SampleOptions) ([]Pair, error) {
	checked, err := ix.checkedExamples(examples)
	if err != nil {
		return nil, err
	}
	tries := cmp.Or(options.Tries, defaultPairTries)
	if tries < 0 || tries > maxTries {
		return nil, fault.Limit.Errorf("tries must be from 1 to %d", maxTries)
	}
	var builtIn func(int) string
	if options.LLM == nil && len(checked) > 0 {
		if builtIn, err = target(ctx, ix.index, ix.model, options.OnProgress).Sampler(checked, options.Seed); err != nil {
			return nil, err
		}
	}
	pairs, step := []Pair{}, stepper(ctx, "sampling", options.OnProgress)
	for i, example := range checked {
		own, err := ix.pairsOf(example, tries, func(prompt []chat.Message, try int) (string, error) {
			if err := step(i*tries+try, len(checked)*tries); err != nil {
				return "", err
			} else if builtIn != nil {
				return builtIn(i), nil
			}
			return rewrite.Ask(ctx, options.LLM.inner(), prompt, 1)
		})
		if err != nil {
			return nil, fmt.Errorf("sampling rewrites of %.60q: %w", example.Query, err)
		}
		pairs = append(pairs, own...)
	}
	return pairs, nil
}

func (ix *Index) pairsOf(example align.Example, tries int, sample func(prompt []chat.Message, try int) (string, error)) ([]Pair, error) {
	options := SearchOptions{K: align.Depth, NoPolicy: true, Vector: example.Vector}
	prompt, err := ix.rewritePrompt(example.Query, options)
	if err != nil {
		return nil, err
	}
	reward := func(query string) float64 {
		result, _ := ix.Search(query, options) // a rewrite that can't be searched finds nothing
		return align.Reward(neededOf(result.Hits, example.Gold), len(example.Gold))
	}
	pairs, err := rewrite.Pairs(example.Query, tries, func(try int) (string, error) { return sample(prompt, try) }, reward)
	reply := func(text string) []Message { return []Message{messageOf(chat.Assistant(text))} }
	return convertAll(pairs, func(p rewrite.Pair) Pair {
		return Pair{convertAll(prompt, messageOf), reply(p.Chosen), reply(p.Rejected)}
	}), err
}
