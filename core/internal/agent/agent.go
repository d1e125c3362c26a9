// Package agent answers a question about an index's documents by calling the four tools of package
// toolbox. Either the built-in policy (package policy) or an LLM (package loop) chooses the calls.
package agent

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/toolsift/toolsift/core/internal/agent/loop"
	"github.com/toolsift/toolsift/core/internal/agent/mention"
	"github.com/toolsift/toolsift/core/internal/agent/parser"
	"github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/agent/prose"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/chat"
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/model/embed"
)

const (
	defaultSteps  = 12
	defaultTokens = 100_000
)

// Agent answers questions about one index. It is safe for concurrent use.
type Agent struct {
	// Corpus and table are made on first use, so that an index that is only searched doesn't pay for them.
	Corpus func() *toolbox.Corpus
	table  func() *parser.Table
}

// New returns the agent of an index. The model may be nil.
func New(ix *index.Index, model *embed.Model) *Agent {
	corpus := sync.OnceValue(func() *toolbox.Corpus { return toolbox.NewCorpus(ix, model) })
	return &Agent{corpus, sync.OnceValue(func() *parser.Table { return parser.NewTable(mention.NewFinder(corpus())) })}
}

// Options shapes a question. Only Policy must be set.
type Options struct {
	Policy              *policy.Model
	LLM                 chat.LLM
	Reader              prose.Reader
	MaxSteps, MaxTokens int
	Tools               []string // nil for all
	Vector              []float32
	Now                 time.Time
	Choice              int
	OnStep              func(loop.Step)
}

// Result is an answer, and how it was reached.
type Result struct {
	policy.Reply
	Reading    string
	Confidence float64
	Unread     []string
	Offers     []policy.Offer
	// Cited are the documents that meet the question's conditions or that a look-up needs, and Others its next best.
	Cited, Others []int32
	basis         []int32
	Why           map[int32]string // how each document was found
	Sentence      *prose.Sentence  // the one that best answers a look-up
	Steps         []loop.Step
	Notes         []string
	Tokens        int
	Fallback      string // why the LLM failed, and the built-in policy answered
	Unanswered    bool   // the LLM ended without any answer, not even null
}

// Basis returns the documents that the answer rests on. A top three rests on three, however many were compared.
func (r *Result) Basis() []int32 {
	if r.basis != nil {
		return r.basis
	}
	return r.Cited
}

// Evidence returns the first n documents of Basis, the rest of Cited, and Others.
func (r *Result) Evidence(n int) []int32 {
	records := slices.Clone(r.Basis()[:min(len(r.Basis()), n)])
	for _, more := range [][]int32{r.Cited, r.Others} {
		for _, record := range more {
			if len(records) < n && !slices.Contains(records, record) {
				records = append(records, record)
			}
		}
	}
	return records
}

// Ask answers a question. If the LLM fails, the built-in policy goes on with the steps that are left.
func (a *Agent) Ask(ctx context.Context, question string, options Options) (Result, error) {
	var result Result
	if options.LLM != nil && options.Choice == 0 {
		episode, err := loop.Run(ctx, a.Corpus(), question, options.forLoop())
		if ctx.Err() != nil {
			return Result{}, ctx.Err()
		}
		result = Result{Reply: policy.ReplyOf(a.Corpus(), episode.Answer, episode.Cited), Cited: episode.Cited, Steps: episode.Steps, Notes: episode.Notes, Tokens: episode.Tokens}
		if err == nil {
			result.Unanswered = !episode.Answered
			return result, nil
		}
		result.Fallback = err.Error()
	}
	task := a.Task(question, options)
	task.MaxCalls -= len(result.Steps)
	task.PrefersLookUp = func() bool { return a.proseAnswers(task, options.Policy) }
	report := func(step loop.Step) error {
		result.Steps = append(result.Steps, step)
		if options.OnStep != nil {
			options.OnStep(step)
		}
		return ctx.Err()
	}
	outcome, err := options.Policy.Ask(task, a.Corpus().NewSession(), func(made policy.Step) error {
		return report(loop.StepOf(a.Corpus(), made))
	})
	if err != nil {
		return Result{}, err
	}
	result.Reply, result.Reading, result.Confidence = outcome.Reply, outcome.Reading, outcome.Confidence
	result.Unread, result.Offers = outcome.Unread, outcome.Offers
	result.Cited, result.basis, result.Others, result.Why = outcome.Cited, outcome.Basis, outcome.Others, outcome.Why
	result.Notes = append(result.Notes, outcome.Notes...)
	if isLookUp := len(outcome.Why) > 0; isLookUp {
		a.answerFromProse(question, &result, options.Reader, report)
	}
	return result, ctx.Err()
}

// Task returns a question as the built-in policy takes it.
func (a *Agent) Task(question string, options Options) policy.Task {
	return policy.Task{
		Table: a.table(), Now: options.Now, Choice: options.Choice, Question: question, Vector: options.Vector,
		Tools: options.Tools, MaxCalls: cmp.Or(options.MaxSteps, defaultSteps),
	}
}

func (o Options) forLoop() loop.Options {
	return loop.Options{
		LLM: o.LLM, Tools: o.Tools, OnStep: o.OnStep, Now: o.Now,
		MaxSteps: cmp.Or(o.MaxSteps, defaultSteps), MaxTokens: cmp.Or(o.MaxTokens, defaultTokens),
	}
}
