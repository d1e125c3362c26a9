package core

import (
	"cmp"
	"context"
	"time"

	"github.com/toolsift/toolsift/core/internal/agent"
	"github.com/toolsift/toolsift/core/internal/agent/display"
	"github.com/toolsift/toolsift/core/internal/agent/loop"
	"github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/search/rank"
)

const (
	maxSteps         = 100
	defaultEvidence  = 20
	minEvidence      = 5
	maxQuestionBytes = 2000
)

// AskOptions shapes a question. The zero value uses the built-in policy.
type AskOptions struct {
	// K is the most evidence to list, up to 1000. With 0 it lists up to 20 documents that meet the
	// question's conditions, and adds the next best of a look-up to make 5.
	K int `json:"k,omitempty"`
	// Keys asks for the key of every cited document, however many there are.
	Keys bool `json:"keys,omitempty"`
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
	// Now is the date today, as 2024-05-31 or in RFC 3339. Without it, "last month" and the like can't be read.
	Now string `json:"now,omitempty"`
	// Reading runs one of the Readings that the same question was offered, counted from 1. No LLM is asked then.
	Reading int `json:"reading,omitempty"`
	// LLM, if set, chooses the steps in place of the built-in policy.
	LLM LLM `json:"-"`
	// Reader, if set, is an extractive model that reads the answer out of the documents that a look-up cites.
	// Its passes are steps named "read", which don't count toward MaxSteps.
	Reader *Model `json:"-"`
	// OnStep, if set, is called after each step.
	OnStep func(Step) `json:"-"`
}

// Answer is the answer to a question, and how it was reached.
type Answer struct {
	// Answer is a float64, a string, a []string of document ids in order, or nil.
	Answer any `json:"answer"`
	// Values is the answer as a person would be told it: numbers and strings, with names in place of ids. A
	// percentage is from 0 to 100, and a date is ISO. It is nil if Answer is.
	Values []any `json:"values,omitzero"`
	// Groups has a figure for each group, if the answer is of that kind. Months are written as 2024-03.
	Groups map[string]any `json:"groups,omitempty"`
	// Text is the values for a person to read, one to a line, with long fractions rounded. With Groups it is a
	// table: each line has a key, a tab and a figure.
	Text string `json:"text,omitempty"`
	// Confidence is the built-in policy's probability that its likeliest reading is right, or the reader's for its answer.
	Confidence float64 `json:"confidence,omitempty"`
	// Readings are what the question may mean, where the policy was too unsure to answer. [AskOptions] can run one.
	Readings []Reading `json:"readings,omitempty"`
	// Reading is how the built-in policy understood the question.
	Reading string `json:"reading,omitempty"`
	// Unread holds the words that it couldn't account for, which is why it gave no answer.
	Unread   []string   `json:"unread,omitempty"`
	Evidence []Evidence `json:"evidence"`
	// Sentence has, as its Passage, the whole sentence that best answers a look-up. It is nil, and Cited is 0,
	// if the documents are unlikely to hold an answer.
	Sentence *Evidence `json:"sentence,omitempty"`
	// Cited is how many documents the answer rests on. Evidence starts with them, and an Answer of ids has their order.
	// A top three rests on three, and a sum on the documents that have its field.
	Cited int `json:"cited"`
	// Keys has all the cited documents in that order, if [AskOptions] asks for them.
	Keys  []Key  `json:"keys,omitempty"`
	Steps []Step `json:"steps"`
	// Notes tell of ties, missing values, spent budgets and citations that were struck out.
	Notes  []string `json:"notes,omitempty"`
	Tokens int      `json:"tokens,omitempty"` // that the LLM used
	// Fallback is why the LLM failed, and the built-in policy answered.
	Fallback string `json:"fallback,omitempty"`
}

// Reading is one thing that a question may mean.
type Reading struct {
	Reading     string  `json:"reading"`
	Probability float64 `json:"probability"`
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
// orders, sums, shares and groups exactly. Where it is unsure, its Answer is nil and its Evidence is ranked.
func (ix *Index) Ask(ctx context.Context, question string, options AskOptions) (Answer, error) {
	if err := ix.checkAsk(question, options); err != nil {
		return Answer{}, err
	}
	result, err := ix.asker.Ask(ctx, question, ix.agentOptions(options))
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{
		Answer: result.Answer, Values: result.Values, Groups: result.Groups, Confidence: result.Confidence,
		Text:     display.Text(result.Values, result.Groups),
		Readings: convertAll(result.Offers, func(o policy.Offer) Reading { return Reading(o) }),
		Reading:  result.Reading, Unread: result.Unread, Evidence: []Evidence{}, Cited: len(result.Basis()),
		Steps: append([]Step{}, convertAll(result.Steps, stepOf)...), Notes: result.Notes, Tokens: result.Tokens, Fallback: result.Fallback,
	}
	if s := result.Sentence; s != nil {
		answer.Sentence = &Evidence{ix.key(int(s.Record)), ix.index.Names.At(int(s.Record)), s.Text, result.Why[s.Record]}
	}
	if options.Keys {
		for _, record := range result.Basis() {
			answer.Keys = append(answer.Keys, ix.key(int(record)))
		}
	}
	k := cmp.Or(options.K, max(minEvidence, min(len(result.Cited), defaultEvidence)))
	for _, record := range result.Evidence(k) {
		passage := ix.asker.Corpus().Passage(record, question, toolbox.PassageBytes)
		if passage == "" {
			passage = ix.asker.Corpus().Cells(record)
		}
		answer.Evidence = append(answer.Evidence, Evidence{ix.key(int(record)), ix.index.Names.At(int(record)), passage, result.Why[record]})
	}
	return answer, nil
}

func (ix *Index) checkAsk(question string, options AskOptions) error {
	switch {
	case len(question) > maxQuestionBytes:
		return fault.Limit.Errorf("the question has %d bytes, over the limit of %d", len(question), maxQuestionBytes)
	case options.K > rank.MaxK || options.MaxSteps > maxSteps:
		return fault.Limit.Errorf("k is at most %d, and the steps are at most %d", rank.MaxK, maxSteps)
	case options.K < 0 || options.MaxSteps < 0 || options.MaxTokens < 0:
		return fault.Invalid.Errorf("k and the budgets can't be negative")
	case options.Reading < 0:
		return fault.Invalid.Errorf("readings are counted from 1")
	case options.Now != "" && dayOf(options.Now).IsZero():
		return fault.Invalid.Errorf("now must be a date such as 2024-05-31, and is %.40q", options.Now)
	case options.Vector != nil:
		if _, err := ix.modeOf(SearchOptions{Vector: options.Vector}); err != nil {
			return err
		}
	}
	return cmp.Or(checkQuery(question), options.Reader.checkReads(), ix.needDocuments(), toolbox.CheckNames(options.Tools))
}

// agentPolicy returns the weights that the index was trained to, or else the default ones.
func (ix *Index) agentPolicy(useDefault bool) *policy.Model {
	if ix.agent == nil || useDefault {
		return policy.Default()
	}
	return ix.agent
}

func (ix *Index) agentOptions(options AskOptions) agent.Options {
	converted := agent.Options{
		Policy: ix.agentPolicy(options.NoPolicy), LLM: options.LLM.inner(),
		MaxSteps: options.MaxSteps, MaxTokens: options.MaxTokens, Tools: options.Tools, Vector: options.Vector,
		Now: dayOf(options.Now), Choice: options.Reading,
	}
	if reader := options.Reader.inner(); reader != nil {
		converted.Reader = reader.Read
	}
	if options.OnStep != nil {
		converted.OnStep = func(step loop.Step) { options.OnStep(stepOf(step)) }
	}
	return converted
}

// dayOf returns the day that a date or a time is in where it was written, or else the zero time.
func dayOf(now string) time.Time {
	day, _ := time.Parse(time.DateOnly, now[:min(len(now), len(time.DateOnly))])
	return day
}

func stepOf(s loop.Step) Step {
	return Step{s.Thought, s.Tool, RawJSON(s.Arguments), RawJSON(s.Result), s.Error}
}
