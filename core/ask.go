package core

import (
	"cmp"
	"context"
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/search/rank"
)

const (
	defaultSteps     = 12
	maxSteps         = 100
	defaultEvidence  = 20
	leastEvidence    = 5
	maxQuestionBytes = 2000
)

// AskOptions shapes a question. The zero value uses the built-in policy.
type AskOptions struct {
	// K is the most evidence to list, up to 1000. With 0 it lists up to 20 cited documents, and adds
	// the next best of a look-up to make 5.
	K int `json:"k,omitempty"`
	// MaxSteps is the most tool calls: 12 if it is 0, and at most 100.
	MaxSteps int `json:"maxSteps,omitempty"`
	// MaxTokens bounds what the LLM reads and writes over all its turns: 100,000 if it is 0.
	MaxTokens int `json:"maxTokens,omitempty"`
	// Tools names the tools that may be called. With nil all may.
	Tools []string `json:"tools,omitzero"`
	// Vector is the question's vector, for an index of the caller's vectors.
	Vector []float32 `json:"vector,omitempty"`
	// NoPolicy uses the default weights in place of those that the index was trained to.
	NoPolicy bool `json:"noPolicy,omitempty"`
	// LLM, if set, chooses the steps in place of the built-in policy.
	LLM LLM `json:"-"`
	// OnStep, if set, is called after each step.
	OnStep func(Step) `json:"-"`
}

// Answer is the answer to a question, and how it was reached.
type Answer struct {
	// Answer is a float64, a string, a []string of document ids in order, or nil.
	Answer any `json:"answer"`
	// Reading is how the built-in policy understood the question.
	Reading string `json:"reading,omitempty"`
	// Unread holds the words that it couldn't account for, which is why it gave no answer.
	Unread   []string   `json:"unread,omitempty"`
	Evidence []Evidence `json:"evidence"`
	// Cited is how many documents the answer rests on. Evidence starts with them.
	Cited int    `json:"cited"`
	Steps []Step `json:"steps"`
	// Notes tell of ties, missing values, spent budgets and citations that were struck out.
	Notes  []string `json:"notes,omitempty"`
	Tokens int      `json:"tokens,omitempty"` // that the LLM used
	// Fallback is why the LLM failed, and the built-in policy answered.
	Fallback string `json:"fallback,omitempty"`
}

// Evidence is a document behind an answer.
type Evidence struct {
	Key
	Name    string `json:"name"`
	Passage string `json:"passage"`
	Why     string `json:"why,omitempty"`
}

// Step is one call of a tool.
type Step struct {
	Thought   string  `json:"thought,omitempty"`
	Tool      string  `json:"tool"`
	Arguments RawJSON `json:"arguments"`
	Result    RawJSON `json:"result,omitempty"`
	Error     string  `json:"error,omitempty"`
}

// Ask answers a question about the index's documents. The built-in policy computes counts, extremes,
// orders, sums and groups exactly; for any other question its Answer is nil and its Evidence is ranked.
func (ix *Index) Ask(ctx context.Context, question string, options AskOptions) (Answer, error) {
	answer, _, _, err := ix.ask(ctx, question, options)
	return answer, err
}

// ask also returns all the cited records and then the others, and whether an LLM never gave its answer.
func (ix *Index) ask(ctx context.Context, question string, options AskOptions) (answer Answer, records []int32, silent bool, err error) {
	if err := ix.checkAsk(question, options); err != nil {
		return answer, nil, false, err
	}
	why := map[int32]string{}
	if options.LLM != nil {
		var c *conversation
		if c, err = ix.converse(ctx, question, options, 0); ctx.Err() != nil {
			return answer, nil, false, ctx.Err()
		}
		if answer, records = c.Answer, c.cited; err != nil {
			answer.Fallback = err.Error()
		}
		silent = err == nil && !c.answered
	}
	if options.LLM == nil || answer.Fallback != "" {
		task := ix.task(question, options)
		task.MaxCalls -= len(answer.Steps)
		outcome, err := ix.agentFor(options).Ask(task, ix.corpus().NewBox(), func(step policy.Step) error {
			if answer.Steps = append(answer.Steps, ix.stepOf(step)); options.OnStep != nil {
				options.OnStep(answer.Steps[len(answer.Steps)-1])
			}
			return ctx.Err()
		})
		if err != nil {
			return Answer{}, nil, false, err
		}
		answer.Answer, answer.Reading, answer.Unread, answer.Notes = outcome.Answer, outcome.Reading, outcome.Unread, append(answer.Notes, outcome.Notes...)
		answer.Cited, records, why = len(outcome.Cited), slices.Concat(outcome.Cited, outcome.Others), outcome.Why
	}
	answer.Evidence, answer.Steps = []Evidence{}, append([]Step{}, answer.Steps...)
	for _, record := range records[:min(len(records), cmp.Or(options.K, max(leastEvidence, min(answer.Cited, defaultEvidence))))] {
		passage := ix.corpus().Passage(record, question, toolbox.PassageBytes)
		answer.Evidence = append(answer.Evidence, Evidence{ix.key(int(record)), ix.index.Names.At(int(record)), passage, why[record]})
	}
	return answer, records, silent, nil
}

func (ix *Index) checkAsk(question string, options AskOptions) error {
	switch {
	case len(question) > maxQuestionBytes:
		return fault.Limit.Errorf("the question has %d bytes, over the limit of %d", len(question), maxQuestionBytes)
	case options.K > rank.MaxK || options.MaxSteps > maxSteps:
		return fault.Limit.Errorf("k is at most %d, and the steps are at most %d", rank.MaxK, maxSteps)
	case options.K < 0 || options.MaxSteps < 0 || options.MaxTokens < 0:
		return fault.Invalid.Errorf("k and the budgets can't be negative")
	case options.Vector != nil:
		if _, err := ix.modeOf(SearchOptions{Vector: options.Vector}); err != nil {
			return err
		}
	}
	return cmp.Or(checkQuery(question), ix.needDocuments(), checkTools(options.Tools))
}

func (ix *Index) agentFor(options AskOptions) *policy.Model {
	if ix.agent == nil || options.NoPolicy {
		return policy.Default()
	}
	return ix.agent
}

func (ix *Index) task(question string, options AskOptions) policy.Task {
	return policy.Task{Lexicon: ix.lexicon(), Question: question, Vector: options.Vector, Tools: options.Tools, MaxCalls: cmp.Or(options.MaxSteps, defaultSteps)}
}

func (ix *Index) stepOf(step policy.Step) Step {
	step.Args.Vector = nil
	return Step{Thought: step.Thought, Tool: step.Tool, Arguments: RawJSON(toolbox.JSON(step.Args)), Result: RawJSON(toolbox.JSON(ix.corpus().View(step.Result)))}
}
