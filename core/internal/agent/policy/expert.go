package policy

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/reward"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/internal/jsonio"
)

const (
	readingTries  = 150
	enoughPerfect = 12
	// An exact answer earns 1, so this also asks for a document F1 over a half, which rules out lucky answers.
	minComputedReward = 1.5
	// The expert sometimes cites what the policy would, so that the policy also learns to go on after a mistake.
	mistakeChance = 0.15
	// A question with more gold documents than a look-up can cite must be computed from fields.
	maxLookUpGold = maxCited
)

// Lesson is a task with what is known of its answer.
type Lesson struct {
	Task
	Answer string  // JSON, or empty
	Gold   []int32 // sorted
}

// Score rewards an answer to the lesson that cites some records and took some calls.
func (l *Lesson) Score(answer any, cited []int32, calls int) reward.Reward {
	return reward.Score(jsonio.String(answer), l.Answer, cited, l.Gold, calls)
}

func (l *Lesson) scoreOutcome(o *Outcome) reward.Reward {
	return l.Score(o.Answer, o.Cited, len(o.Steps))
}

type trajectory struct {
	decisions      []decision
	end            *state
	logProbability float64
}

// expert makes trajectories to imitate, by rejection sampling. It knows the gold documents, steers
// toward them, and keeps a trajectory only if it ends right.
type expert struct {
	*Lesson
	model  *Model
	random *rand.Rand
	biases map[*state][]float64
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

// solve returns the best sampled trajectory that ends right, or nil if there is none.
func (e *expert) solve(start *state) *trajectory {
	var computed, toLookUp *trajectory // the best that computes the answer, and the likeliest that leads to a look-up
	var bestReward float64
	perfect := 0
	for try := 0; try < readingTries && perfect < enoughPerfect; try++ {
		t := e.sampleReading(start)
		if t.end.actions != nil {
			if toLookUp == nil || t.logProbability > toLookUp.logProbability {
				toLookUp = t
			}
			if len(t.decisions) == 0 {
				break // there was nothing to choose, so every sample would be the same
			}
			continue
		}
		r := e.scoreOutcome(&t.end.Outcome)
		isRight := r.Exact && t.end.Answer != nil || e.Answer == "" && r.DocumentF1 == 1
		if !isRight {
			continue
		}
		if r.DocumentF1 == 1 {
			perfect++
		}
		if computed == nil || r.Total > bestReward || r.Total == bestReward && t.logProbability > computed.logProbability {
			computed, bestReward = t, r.Total
		}
	}
	if computed != nil {
		listsAllGold := strings.HasPrefix(e.Answer, "[") && reward.CountGold(computed.end.Cited, e.Gold) == len(e.Gold)
		if bestReward > minComputedReward || e.Answer == "" || listsAllGold {
			return computed
		}
	}
	switch {
	case toLookUp == nil:
		return nil
	case e.Answer == "null" && len(e.Gold) == 0:
		return toLookUp
	case len(e.Gold) > 0 && len(e.Gold) <= maxLookUpGold && (e.Answer == "" || e.Answer[0] == '"'):
		return e.lookUp(toLookUp)
	}
	return nil
}

func (e *expert) sampleReading(s *state) *trajectory {
	t := &trajectory{}
	for s.actions != nil && s.actions[0].move.verb == reads {
		probabilities := e.model.probabilities(s.actions)
		weights := slices.Clone(e.readingBias(s))
		for i := range weights {
			weights[i] *= probabilities[i] + 0.03
		}
		taken := sampleIndex(e.random, weights)
		t.decisions, t.logProbability = append(t.decisions, decision{s.actions, taken}), t.logProbability+num.Log(max(probabilities[taken], 1e-300))
		s = s.actions[taken].result()
	}
	t.end = s
	return t
}

// readingBias weighs the choices of a reading. A condition whose matches come closer to the gold
// documents gets a high weight, and one that loses them all or leaves more words unread gets a low one.
func (e *expert) readingBias(s *state) []float64 {
	if weights := e.biases[s]; weights != nil {
		return weights
	}
	before := reward.DocumentF1(s.reading.Matches(), e.Gold)
	weights := make([]float64, len(s.actions))
	for i, a := range s.actions {
		weights[i] = 1
		switch {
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
	e.biases[s] = weights
	return weights
}

// lookUp searches first, cites the gold documents that it has found, and follows links while some are missing.
func (e *expert) lookUp(from *trajectory) *trajectory {
	t := &trajectory{decisions: slices.Clip(from.decisions), end: from.end}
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
