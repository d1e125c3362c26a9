package policy

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/question"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/num"
)

const (
	// Each round samples again with what the last one learned, which weeds out lucky readings.
	supervisedRounds = 3
	supervisedEpochs = 8
	supervisedRate   = 0.02
	supervisedBatch  = 16
	signalPull       = 0.15 // toward the starting weights, against the sum of all log-probabilities
	unitPull         = 2.0

	rlooEpochs  = 3
	rlooSamples = 12
	rlooRate    = 0.0006
	rlooBatch   = 16
	rlooPull    = 1.0
)

// Trainer trains a copy of a model.
type Trainer struct {
	Model   *Model
	lessons []Lesson
	random  *rand.Rand
	boxes   map[*question.Lexicon]*toolbox.Box
	// Stage returns what to tell of a stage's progress. Its error stops the work.
	stage func(name string) func(done, total int) error
}

// NewTrainer starts from a model, which it leaves as it is.
func NewTrainer(from *Model, lessons []Lesson, seed uint64, stage func(string) func(int, int) error) *Trainer {
	t := &Trainer{from.clone(), lessons, rand.New(rand.NewPCG(seed, 0)), map[*question.Lexicon]*toolbox.Box{}, stage}
	t.Model.wake(t.random)
	return t
}

func (t *Trainer) begin(lesson *Lesson) *state {
	if t.boxes[lesson.Lexicon] == nil {
		t.boxes[lesson.Lexicon] = lesson.Lexicon.NewBox()
	}
	return begin(lesson.Task, t.boxes[lesson.Lexicon])
}

// MeanReward is what the model's first choices earn on the lessons.
func (t *Trainer) MeanReward() (float64, error) {
	sum, step := 0.0, t.stage("measuring")
	for i := range t.lessons {
		if err := step(i, len(t.lessons)); err != nil {
			return 0, err
		}
		outcome, _ := t.Model.play(t.begin(&t.lessons[i]), nil)
		sum += t.lessons[i].judge(&outcome).Total
	}
	return sum / float64(len(t.lessons)), nil
}

// Supervise maximises the likelihood of the expert's trajectories, and returns how many lessons had one.
func (t *Trainer) Supervise() (solved int, err error) {
	start := t.Model.clone()
	for round := range supervisedRounds {
		var kept [][]decision
		sampling := t.stage("sampling trajectories")
		for i := range t.lessons {
			if err := sampling(round*len(t.lessons)+i, supervisedRounds*len(t.lessons)); err != nil {
				return 0, err
			}
			// Any reading ends in null by chance, so an untrained model can't tell the right one.
			if t.lessons[i].Answer == "null" && round == 0 {
				continue
			}
			e := expert{&t.lessons[i], t.Model, t.random, map[*state][]float64{}}
			if found := e.solve(t.begin(e.Lesson)); found != nil {
				kept = append(kept, detached(found.decisions))
			}
		}
		solved = len(kept)
		o := &optimiser{model: t.Model, anchor: start.weights, signalPull: signalPull, unitPull: unitPull, lessons: len(kept), batch: supervisedBatch}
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

// detached keeps what scoring needs, so that the episode's states can be freed.
func detached(decisions []decision) []decision {
	kept := make([]decision, len(decisions))
	for i, d := range decisions {
		kept[i] = decision{make([]action, len(d.actions)), d.taken}
		for j, a := range d.actions {
			kept[i].actions[j] = action{signals: a.signals, inputs: a.inputs}
		}
	}
	return kept
}

// Reinforce is RLOO: REINFORCE in which each sample's baseline is the mean reward of the others.
func (t *Trainer) Reinforce() error {
	o := &optimiser{model: t.Model, anchor: slices.Clone(t.Model.weights), signalPull: rlooPull, unitPull: rlooPull, lessons: len(t.lessons), batch: rlooBatch}
	return o.run(t.random, rlooEpochs, rlooRate, t.stage("reinforcing"), func(i int) {
		lesson := &t.lessons[i]
		start, samples, rewards := t.begin(lesson), make([][]decision, rlooSamples), make([]float64, rlooSamples)
		for j := range samples {
			s := start
			for s.actions != nil {
				d := decision{s.actions, draw(t.random, t.Model.chances(s.actions))}
				samples[j], s = append(samples[j], d), s.actions[d.taken].result()
			}
			rewards[j] = lesson.judge(&s.Outcome).Total
		}
		o.gradient = t.Model.addLeaveOneOut(o.gradient, samples, rewards)
	})
}

// addLeaveOneOut adds an unbiased estimate of the gradient of the expected reward.
func (m *Model) addLeaveOneOut(gradient []float64, samples [][]decision, rewards []float64) []float64 {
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

// optimiser climbs by Adam, with a rate that falls to 0.
type optimiser struct {
	model                *Model
	anchor               []float64
	signalPull, unitPull float64
	lessons, batch       int

	gradient, mean, square []float64
	steps                  int
}

func (o *optimiser) run(random *rand.Rand, epochs int, rate float64, step func(done, total int) error, addLesson func(int)) error {
	o.gradient = make([]float64, len(o.model.weights))
	done, total := 0, epochs*o.lessons
	for range epochs {
		for at, lesson := range random.Perm(o.lessons) {
			if err := step(done, total); err != nil {
				return err
			}
			addLesson(lesson)
			if done++; at%o.batch == o.batch-1 || at == o.lessons-1 {
				o.climb(rate*(1-float64(done-1)/float64(total)), float64(at%o.batch+1)/float64(o.lessons))
			}
		}
	}
	return nil
}

func (o *optimiser) climb(rate, share float64) {
	const meanDecay, squareDecay = 0.9, 0.99
	weights := o.model.weights
	grown := func(values []float64) []float64 { return append(values, make([]float64, len(weights)-len(values))...) }
	o.anchor, o.gradient, o.mean, o.square = grown(o.anchor), grown(o.gradient), grown(o.mean), grown(o.square)
	o.steps++
	fill := func(decay float64) float64 { return 1 - num.Exp(num.Mul(float64(o.steps), num.Log(decay))) }
	meanFill, squareFill := fill(meanDecay), fill(squareDecay)
	for i := range weights {
		pull, pace := o.signalPull, 3.0 // a signal is met far less often than an input
		if i < fixedSize {
			pull, pace = o.unitPull, 1
		}
		slope := o.gradient[i] - num.Mul(pull*share, weights[i]-o.anchor[i])
		o.mean[i] = num.Mul(meanDecay, o.mean[i]) + num.Mul(1-meanDecay, slope)
		o.square[i] = num.Mul(squareDecay, o.square[i]) + num.Mul(1-squareDecay, slope*slope)
		weights[i] += pace * rate * o.mean[i] / meanFill / (math.Sqrt(o.square[i]/squareFill) + 1e-3)
	}
	clear(o.gradient)
}
