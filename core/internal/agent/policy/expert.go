package policy

import (
	"math/rand/v2"
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/reward"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/internal/jsonio"
)

const (
	readingTries = 150
	enoughGood   = 12
	// The expert sometimes cites what the policy would, so that the policy also learns to go on after a mistake.
	slipChance = 0.15
	// A question with more gold documents than a look-up can cite is one to compute.
	maxLookUpGold = maxCited
)

// Lesson is a task with what is known of its answer.
type Lesson struct {
	Task
	Answer string  // JSON, or empty
	Gold   []int32 // in order
}

// Score rewards an answer to the lesson that cites some records and took some calls.
func (l *Lesson) Score(answer any, cited []int32, calls int) reward.Reward {
	return reward.Score(jsonio.String(answer), l.Answer, cited, l.Gold, calls)
}

func (l *Lesson) scoreOutcome(o *Outcome) reward.Reward {
	return l.Score(o.Answer, o.Cited, len(o.Steps))
}

type trajectory struct {
	decisions []decision
	end       *state
	logChance float64
}

// expert samples trajectories with the gold documents in sight, and keeps one only if it ends right.
type expert struct {
	*Lesson
	model  *Model
	random *rand.Rand
	guides map[*state][]float64
}

func draw(random *rand.Rand, weights []float64) int {
	sum := 0.0
	for _, weight := range weights {
		sum += weight
	}
	left := num.Mul(random.Float64(), sum)
	for i, weight := range weights {
		if left -= weight; left < 0 {
			return i
		}
	}
	return slices.Index(weights, slices.Max(weights))
}

// solve returns nil if no sample survives.
func (e *expert) solve(start *state) *trajectory {
	var best, handed *trajectory // one that computes the answer, and one that goes on to a look-up
	var most float64
	for try, good := 0, 0; try < readingTries && good < enoughGood; try++ {
		t := e.sampleReading(start)
		if t.end.actions != nil {
			if handed == nil || t.logChance > handed.logChance {
				handed = t
			}
			if len(t.decisions) == 0 {
				break
			}
		} else if r := e.scoreOutcome(&t.end.Outcome); r.Exact && t.end.Answer != nil || e.Answer == "" && r.DocumentF1 == 1 {
			if good += int(flag(r.DocumentF1 == 1)); best == nil || r.Total > most || r.Total == most && t.logChance > best.logChance {
				best, most = t, r.Total
			}
		}
	}
	switch {
	case best != nil && (most > 1.5 || e.Answer == "" || e.Answer[0] == '[' && reward.CountGold(best.end.Cited, e.Gold) == len(e.Gold)):
		return best
	case handed != nil && e.Answer == "null" && len(e.Gold) == 0:
		return handed
	case handed != nil && len(e.Gold) > 0 && len(e.Gold) <= maxLookUpGold && (e.Answer == "" || e.Answer[0] == '"'):
		return e.lookUp(handed)
	}
	return nil
}

func (e *expert) sampleReading(s *state) *trajectory {
	t := &trajectory{}
	for s.actions != nil && s.actions[0].move.verb == reads {
		chances := e.model.chances(s.actions)
		weights := slices.Clone(e.guide(s))
		for i := range weights {
			weights[i] *= chances[i] + 0.03
		}
		taken := draw(e.random, weights)
		t.decisions, t.logChance = append(t.decisions, decision{s.actions, taken}), t.logChance+num.Log(max(chances[taken], 1e-300))
		s = s.actions[taken].result()
	}
	t.end = s
	return t
}

// guide favours a condition that closes in on the gold documents, and one that loses them all least.
func (e *expert) guide(s *state) []float64 {
	if weights := e.guides[s]; weights != nil {
		return weights
	}
	before := reward.DocumentF1(s.reading.Matches(), e.Gold)
	weights := make([]float64, len(s.actions))
	for i, a := range s.actions {
		switch weights[i] = 1; {
		case len(a.reading.Unread()) > len(s.reading.Unread()) && e.Answer != "null":
			weights[i] = 0.05
		case len(e.Gold) > 0:
			if after := reward.DocumentF1(a.reading.Matches(), e.Gold); after > before {
				weights[i] = 10
			} else if after == 0 && before > 0 {
				weights[i] = 0.02
			}
		}
	}
	e.guides[s] = weights
	return weights
}

// lookUp searches first, cites the gold that it has, and hops while some is missing.
func (e *expert) lookUp(from *trajectory) *trajectory {
	t := &trajectory{decisions: slices.Clip(from.decisions), end: from.end}
	for t.end.actions != nil {
		s, weights := t.end, make([]float64, len(t.end.actions))
		missing := len(e.Gold) - reward.CountGold(s.Cited, e.Gold)
		for i, a := range s.actions {
			switch isGold := reward.CountGold([]int32{a.move.record}, e.Gold) > 0; {
			case a.move.verb == stops:
				weights[i] = 1e-9 + num.Mul(1e9, float64(flag(missing == 0)))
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
		taken := draw(e.random, weights)
		t.decisions = append(t.decisions, decision{s.actions, taken})
		if chances := e.model.chances(s.actions); s.actions[taken].move.verb == cites && len(s.Cited) < 2 && e.random.Float64() < slipChance {
			for i, a := range s.actions {
				chances[i] *= float64(flag(a.move.verb == cites && weights[i] == 0))
			}
			if slices.Max(chances) > 0 {
				taken = draw(e.random, chances)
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
	e := expert{lesson, m, rand.New(rand.NewPCG(seed, 0)), map[*state][]float64{}}
	start := begin(lesson.Task, lesson.Lexicon.NewSession())
	for range 4 {
		if t := e.solve(start); t == nil {
			break
		} else if len(t.end.Cited) <= len(lesson.Gold) || t.end.Answer != nil {
			return t.end.Outcome, true
		}
	}
	return Outcome{}, false
}
