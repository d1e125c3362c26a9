package policy

import (
	"math/rand/v2"
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/reward"
	"github.com/toolsift/toolsift/core/internal/num"
)

const (
	// The expert sometimes cites what the policy would, so that the policy also learns to go on after a mistake.
	mistakeChance = 0.15
	// A question with more gold documents than a look-up can cite must be computed from fields.
	maxLookUpGold = maxCited
)

type trajectory struct {
	decisions []decision
	end       *state
}

// expert makes trajectories to imitate, by rejection sampling. It knows the gold documents, steers
// toward them, and keeps a trajectory only if it ends right.
type expert struct {
	*Lesson
	model  *Model
	random *rand.Rand
}

func sampleIndex(random *rand.Rand, weights []float64) int {
	sum := 0.0
	for _, weight := range weights {
		sum += weight
	}
	left := num.Mul(random.Float64(), sum)
	for i, weight := range weights {
		left -= weight
		if left < 0 {
			return i
		}
	}
	return slices.Index(weights, slices.Max(weights))
}

// solve returns a look-up that cites every gold document, or nil if the lesson isn't one or it finds none.
func (e *expert) solve(start *state) *trajectory {
	if !e.IsLookUp() {
		return nil
	}
	return e.lookUp(start.lookUp())
}

// lookUp searches first, cites the gold documents that it has found, and follows links while some are missing.
func (e *expert) lookUp(from *state) *trajectory {
	t := &trajectory{end: from}
	for t.end.actions != nil {
		s, weights := t.end, make([]float64, len(t.end.actions))
		missing := len(e.Gold) - reward.CountGold(s.Cited, e.Gold)
		for i, a := range s.actions {
			switch isGold := reward.CountGold([]int32{a.move.record}, e.Gold) > 0; {
			case a.move.verb == stops:
				weights[i] = 1e-9 + num.Mul(1e9, float64(indicator(missing == 0)))
			case a.move.verb <= searchesMeaning:
				weights[i] = 1e6
			case a.move.verb == follows:
				weights[i] = 1e3
			case a.move.verb == searchesOn:
				weights[i] = 1e-3
			case isGold:
				weights[i] = 1
			}
		}
		taken := sampleIndex(e.random, weights)
		t.decisions = append(t.decisions, decision{s.actions, taken})
		mayErr := s.actions[taken].move.verb == cites && len(s.Cited) < 2
		if mayErr && e.random.Float64() < mistakeChance {
			probabilities := e.model.probabilities(s.actions)
			for i, a := range s.actions {
				probabilities[i] *= float64(indicator(a.move.verb == cites && weights[i] == 0))
			}
			if slices.Max(probabilities) > 0 {
				taken = sampleIndex(e.random, probabilities)
			}
		}
		t.end = s.actions[taken].result()
	}
	if reward.CountGold(t.end.Cited, e.Gold) < len(e.Gold) {
		return nil
	}
	return t
}

// Demonstrate returns a lesson's outcome that survived rejection sampling, if there is one.
func (m *Model) Demonstrate(lesson *Lesson, seed uint64) (Outcome, bool) {
	e := expert{lesson, m, rand.New(rand.NewPCG(seed, 0))}
	start := begin(lesson.Task, lesson.Table.NewSession())
	if q := lesson.Table.Read(m.parser(), lesson.Question, lesson.Now, false); q != nil {
		if reading := q.FirstRight(lesson.isSolvedBy); reading != nil {
			computed, ok := start.compute(reading)
			return computed.Outcome, ok
		}
	}
	for range 4 {
		if t := e.solve(start); t == nil {
			break
		} else if len(t.end.Cited) <= len(lesson.Gold) {
			return t.end.Outcome, true
		}
	}
	return Outcome{}, false
}
