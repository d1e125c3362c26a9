package policy

import (
	"math/rand/v2"
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/parser"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/num"
)

const (
	// Each round samples again with what the last one learned.
	supervisedRounds = 3
	supervisedEpochs = 8
	supervisedRate   = 0.02
	supervisedBatch  = 16
	// The L2 penalty is on the distance from the starting weights, against the sum of all log-probabilities.
	supervisedPenalty = 2.0

	rlooEpochs  = 3
	rlooSamples = 12
	rlooRate    = 0.0006
	rlooBatch   = 16
	rlooPenalty = 1.0
)

// Trainer trains a copy of a model.
type Trainer struct {
	Model    *Model
	Lessons  []Lesson
	random   *rand.Rand
	sessions map[*parser.Table]*toolbox.Session
	computed []bool // for each lesson, whether some reading solves it
	// stage returns the progress callback of a named stage. An error from the callback stops the work.
	stage func(name string) func(done, total int) error
}

// NewTrainer starts from a model, which it leaves as it is.
func NewTrainer(from *Model, lessons []Lesson, seed uint64, stage func(string) func(int, int) error) *Trainer {
	t := &Trainer{from.clone(), lessons, rand.New(rand.NewPCG(seed, 0)), map[*parser.Table]*toolbox.Session{}, make([]bool, len(lessons)), stage}
	t.Model.initDeadUnits(t.random)
	return t
}

func (t *Trainer) session(lesson *Lesson) *toolbox.Session {
	if t.sessions[lesson.Table] == nil {
		t.sessions[lesson.Table] = lesson.Table.NewSession()
	}
	return t.sessions[lesson.Table]
}

// MeanReward is what the model's first choices earn on the lessons.
func (t *Trainer) MeanReward() (float64, error) {
	sum, step := 0.0, t.stage("measuring")
	for i := range t.Lessons {
		if err := step(i, len(t.Lessons)); err != nil {
			return 0, err
		}
		outcome, _ := t.Model.Ask(t.Lessons[i].Task, t.session(&t.Lessons[i]), nil)
		sum += t.Lessons[i].scoreOutcome(&outcome).Total
	}
	return sum / float64(len(t.Lessons)), nil
}

// Supervise imitates the readings and the look-ups that end right, and returns how many lessons had one.
func (t *Trainer) Supervise() (solved int, err error) {
	if err := t.superviseParser(); err != nil {
		return 0, err
	}
	solved, err = t.SuperviseLookUps()
	for i, isComputed := range t.computed {
		solved += int(indicator(isComputed || t.Lessons[i].Answer == "null"))
	}
	return solved, err
}

// SuperviseLookUps maximises the likelihood of the expert's trajectories, and returns how many lessons had one.
func (t *Trainer) SuperviseLookUps() (solved int, err error) {
	start := t.Model.clone()
	for round := range supervisedRounds {
		var kept [][]decision
		sampling := t.stage("sampling trajectories")
		for i := range t.Lessons {
			if err := sampling(round*len(t.Lessons)+i, supervisedRounds*len(t.Lessons)); err != nil {
				return 0, err
			}
			if t.computed[i] {
				continue
			}
			e := expert{&t.Lessons[i], t.Model, t.random}
			if found := e.solve(begin(e.Task, t.session(e.Lesson))); found != nil {
				kept = append(kept, withoutStates(found.decisions))
			}
		}
		solved = len(kept)
		o := &optimiser{model: t.Model, anchor: start.weights, penalty: supervisedPenalty, lessons: len(kept), batch: supervisedBatch}
		epochs := max(supervisedEpochs, 150*supervisedBatch/max(len(kept), supervisedBatch)/4)
		err = o.run(t.random, epochs, supervisedRate, t.stage("imitating"), func(i int) {
			for _, d := range kept[i] {
				o.gradient = t.Model.addGradient(o.gradient, d, 1)
			}
		})
		if err != nil {
			return 0, err
		}
	}
	return solved, nil
}

// withoutStates keeps only what scoring needs, so that the episode's states can be freed.
func withoutStates(decisions []decision) []decision {
	kept := make([]decision, len(decisions))
	for i, d := range decisions {
		kept[i] = decision{make([]action, len(d.actions)), d.taken}
		for j, a := range d.actions {
			kept[i].actions[j] = action{inputs: a.inputs}
		}
	}
	return kept
}

// Reinforce is RLOO: REINFORCE in which each sample's baseline is the mean reward of the others.
func (t *Trainer) Reinforce() error {
	if err := t.reinforceParser(); err != nil {
		return err
	}
	return t.ReinforceLookUps()
}

// ReinforceLookUps is RLOO for the lessons that no reading solves.
func (t *Trainer) ReinforceLookUps() error {
	o := &optimiser{model: t.Model, anchor: slices.Clone(t.Model.weights), penalty: rlooPenalty, lessons: len(t.Lessons), batch: rlooBatch}
	return o.run(t.random, rlooEpochs, rlooRate, t.stage("reinforcing"), func(i int) {
		lesson := &t.Lessons[i]
		if t.computed[i] || len(lesson.Gold) == 0 {
			return
		}
		start := begin(lesson.Task, t.session(lesson)).lookUp()
		samples, rewards := make([][]decision, rlooSamples), make([]float64, rlooSamples)
		for j := range samples {
			s := start
			for s.actions != nil {
				d := decision{s.actions, sampleIndex(t.random, t.Model.probabilities(s.actions))}
				samples[j], s = append(samples[j], d), s.actions[d.taken].result()
			}
			rewards[j] = lesson.scoreOutcome(&s.Outcome).Total
		}
		o.gradient = t.Model.addRLOOGradient(o.gradient, samples, rewards)
	})
}

// addRLOOGradient adds an unbiased estimate of the gradient of the expected reward.
func (m *Model) addRLOOGradient(gradient []float64, samples [][]decision, rewards []float64) []float64 {
	sum, n := 0.0, float64(len(rewards))
	for _, reward := range rewards {
		sum += reward
	}
	for i, sample := range samples {
		advantage := rewards[i] - (sum-rewards[i])/(n-1)
		for _, d := range sample {
			gradient = m.addGradient(gradient, d, advantage/n)
		}
	}
	return gradient
}

// optimiser does gradient ascent with Adam, at a learning rate that falls linearly to 0. An L2 penalty
// keeps the weights near the anchor.
type optimiser struct {
	model          *Model
	anchor         []float64
	penalty        float64
	lessons, batch int

	gradient []float64
	adam     num.Adam
}

// run calls addLesson for each lesson of each epoch. addLesson adds that lesson's part to o.gradient.
func (o *optimiser) run(random *rand.Rand, epochs int, rate float64, progress func(done, total int) error, addLesson func(int)) error {
	o.gradient = make([]float64, len(o.model.weights))
	o.adam = num.Adam{MeanDecay: 0.9, SquareDecay: 0.99, Epsilon: 1e-3}
	done, total := 0, epochs*o.lessons
	for range epochs {
		for batch := range slices.Chunk(random.Perm(o.lessons), o.batch) {
			for _, lesson := range batch {
				if err := progress(done, total); err != nil {
					return err
				}
				addLesson(lesson)
				done++
			}
			o.update(rate*(1-float64(done-1)/float64(total)), float64(len(batch))/float64(o.lessons))
		}
	}
	return nil
}

// update applies the gradient of one batch, which is the given share of all lessons.
func (o *optimiser) update(rate, share float64) {
	weights := o.model.weights
	for i := range weights {
		o.gradient[i] -= num.Mul(o.penalty*share, weights[i]-o.anchor[i])
	}
	o.adam.Step(o.gradient)
	for i, direction := range o.gradient {
		weights[i] += num.Mul(rate, direction)
	}
	clear(o.gradient)
}
