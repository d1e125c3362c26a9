// Package policy is the built-in policy. It computes the answer where package parser is sure of a reading.
// Otherwise it looks for documents: at each state it lists the possible actions, and a small model chooses one.
package policy

import (
	"slices"
	"time"

	"github.com/toolsift/toolsift/core/internal/agent/mention"
	"github.com/toolsift/toolsift/core/internal/agent/parser"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/text"
)

// Task is a question to answer.
type Task struct {
	Table    *parser.Table
	Question string
	Vector   []float32 // the question's vector, if the caller gave one
	Tools    []string  // nil for all
	MaxCalls int
	Now      time.Time // zero if it isn't known
	Choice   int       // the offered reading to run, from 1, or 0 to leave it to the policy
	// PrefersLookUp, if set, is asked before a reading is run, and can turn the question into a look-up.
	PrefersLookUp func() bool
}

func (t *Task) allows(tool string) bool { return t.Tools == nil || slices.Contains(t.Tools, tool) }

// Step is one call of a tool.
type Step struct {
	Thought string
	Tool    string
	Args    toolbox.Args
	Result  *toolbox.Result
}

// Outcome is how an episode ended.
type Outcome struct {
	Reply
	Reading    string
	Confidence float64 // that the likeliest reading is right
	Unread     []string
	Offers     []Offer
	Notes      []string
	Steps      []Step
	// Cited are the documents that meet the conditions or that a look-up needs, and Others are the best that it didn't cite.
	Cited, Others []int32
	// Basis, if it isn't nil, is the part of Cited that a computed answer names or counts, in the order to show it.
	Basis []int32
	Why   map[int32]string
}

// state is a point in an episode. States never change, so samples of one episode share them.
type state struct {
	*episode
	Outcome
	session toolbox.Session
	actions []action // none at the end

	pool  []*document // what a look-up has retrieved
	tried []move      // no move is made twice
}

type episode struct {
	Task
	question *question
	evidence *evidence
}

type action struct {
	inputs *inputs
	move   move
	take   func() *state
	next   *state
}

func (a *action) result() *state {
	if a.next == nil {
		a.next = a.take()
	}
	return a.next
}

// question is a question as a look-up reads it.
type question struct {
	*mention.Finder
	Text   string // folded
	Tokens []mention.Token
	Named  []mention.Naming
}

func begin(task Task, session *toolbox.Session) *state {
	return &state{episode: &episode{Task: task}, session: *session}
}

func (e *episode) readForLookUp() {
	q := &question{Finder: e.Table.Finder, Text: text.Fold(e.Question)}
	q.Tokens = mention.Tokenize(q.Text)
	q.Named = q.Namings(q.Tokens)
	e.question = q
	e.evidence = newEvidence(e)
}

// call runs a tool and records the step. It reports false if the tool isn't allowed, the budget is spent or the call fails.
func (s *state) call(thought, tool string, args toolbox.Args) (*toolbox.Result, bool) {
	if !s.allows(tool) || len(s.Steps) >= s.MaxCalls {
		return nil, false
	}
	result, err := s.session.Run(tool, args)
	if err == nil {
		s.Steps = append(slices.Clip(s.Steps), Step{thought, tool, args, result})
	}
	return result, err == nil
}

// Ask runs an episode, always taking the model's first choice. An error from onStep ends it.
func (m *Model) Ask(task Task, session *toolbox.Session, onStep func(Step) error) (Outcome, error) {
	s := begin(task, session)
	if reading := s.parse(m.parser()); reading != nil {
		if computed, ok := s.compute(reading); ok {
			return m.runGreedy(computed, onStep)
		}
	}
	return m.runGreedy(s.lookUp(), onStep)
}

func (m *Model) runGreedy(s *state, onStep func(Step) error) (Outcome, error) {
	citeChance, reported := map[int32]float64{}, 0
	for {
		for ; reported < len(s.Steps) && onStep != nil; reported++ {
			if err := onStep(s.Steps[reported]); err != nil {
				return Outcome{}, err
			}
		}
		if s.actions == nil {
			break
		}
		probabilities := m.probabilities(s.actions)
		s.trackUncited(probabilities, citeChance)
		s = s.actions[slices.Index(probabilities, slices.Max(probabilities))].result()
	}
	outcome := s.Outcome
	outcome.Others, outcome.Why = s.rankUncited(citeChance)
	return outcome, nil
}
