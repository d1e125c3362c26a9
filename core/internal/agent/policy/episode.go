// Package policy is the built-in policy. At each state of an episode it lists the actions that the
// question, the corpus and the evidence suggest, and a small model chooses one.
package policy

import (
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/question"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
)

// Task is a question to answer.
type Task struct {
	Lexicon  *question.Lexicon
	Question string
	Vector   []float32 // the question's vector, if the caller gave one
	Tools    []string  // nil for all
	MaxCalls int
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
	Answer  any // a float64, a string, a []string or nil
	Reading string
	Unread  []string
	Notes   []string
	Steps   []Step
	// Cited are the documents that the answer rests on, and Others are the best that a look-up retrieved but didn't cite.
	Cited, Others []int32
	Why           map[int32]string
}

// state is a point in an episode. States never change, so samples of one episode share them.
type state struct {
	*episode
	Outcome
	session toolbox.Session
	actions []action // none at the end

	reading question.Reading
	pool    []*document // what a look-up has retrieved
	tried   []move      // no move is made twice
}

type episode struct {
	Task
	question *question.Question
	evidence *evidence
}

type action struct {
	signals question.Signals
	inputs  *inputs
	move    move
	reading *question.Reading // the reading that the action leads to
	take    func() *state
	next    *state
}

func (a *action) result() *state {
	if a.next == nil {
		a.next = a.take()
	}
	return a.next
}

func begin(task Task, session *toolbox.Session) *state {
	e := &episode{Task: task, question: task.Lexicon.Parse(task.Question)}
	return state{episode: e, session: *session}.read(e.question.Read())
}

// read returns the state that offers a reading's next choices. If none are left, it computes the answer or starts a look-up.
func (s state) read(reading question.Reading) *state {
	choices, reading := reading.Choices()
	s.reading, s.actions = reading, nil
	if choices == nil {
		s.Unread = reading.Unread()
		if reading.Work != nil && s.Unread == nil {
			if computed, ok := s.compute(); ok {
				return computed
			}
		}
		return s.lookUp()
	}
	actions := make([]action, len(choices))
	for i := range choices {
		actions[i] = action{signals: choices[i].Signals, reading: &choices[i].Reading, take: func() *state { return s.read(choices[i].Reading) }}
	}
	s.actions = actions
	return &s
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
	return m.runGreedy(begin(task, session), onStep)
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
