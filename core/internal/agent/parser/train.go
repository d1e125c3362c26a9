package parser

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/program"
	"github.com/toolsift/toolsift/core/internal/num"
)

const (
	// With only an answer to go by, the search must be wider to come upon a right reading.
	answerWidening = 3
	leastImitated  = 1e-4
	leastGradient  = 0.01
	rlooSamples    = 12
	// Adagrad starts each weight as if it had seen this much gradient, which tames the first step.
	initialSquares = 1
)

var stageWeights = [len(stages{})]float64{0.5, 0.3, 1}

// Learner trains a model in place, by Adagrad, one question at a time.
type Learner struct {
	Model *Model
	Rate  float32

	sharedPace        float32
	squares, gradient Weights
}

// NewLearner returns a Learner that changes model.
func NewLearner(model *Model, rate float32) *Learner {
	return &Learner{Model: model, Rate: rate}
}

func (l *Learner) addPart(p *part, weight float32) {
	for _, f := range p.features {
		l.gradient.Add(f.at, num.Mul(weight, f.value))
	}
}

// addDerivation adds weight times every feature of a derivation to the gradient.
func (l *Learner) addDerivation(q *Question, h *hypothesis, weight float32) {
	if max(weight, -weight) < leastGradient/10 {
		return
	}
	for i := range h.used.tokens {
		l.addPart(q.tokens[i].used, weight)
	}
	for ; h.previous != nil; h = h.previous {
		for _, p := range h.parts {
			if p != nil {
				l.addPart(p, weight)
			}
		}
		for _, votes := range h.bags {
			for i := range (span(0, len(q.tokens)) &^ h.previous.valued).tokens {
				l.addPart(&votes.parts[i], weight)
			}
		}
	}
}

func (l *Learner) step() {
	for at, g := range l.gradient.All {
		if max(g, -g) >= leastGradient {
			squares := l.squares.Add(at, num.Mul(g, g))
			l.Model.Weights.Add(at, l.rateAt(at)*g/float32(math.Sqrt(float64(squares+initialSquares))))
		}
	}
	l.gradient.clear()
}

// favour adds the gradient of the log-probability of the right derivations, among them and the wrong ones.
func (l *Learner) favour(q *Question, right, wrong []*hypothesis, weight float64) {
	all := slices.Concat(right, wrong)
	wanted := probabilitiesOf(right)
	for i, probability := range probabilitiesOf(all) {
		slope := -probability
		if i < len(right) {
			slope += wanted[i]
		}
		l.addDerivation(q, all[i], float32(num.Mul(slope, weight)))
	}
}

// Imitate learns that a question means a program, and reports false if no derivation leads to it. Every
// stage of the search learns, or the beam would drop the right reading before it could win.
func (l *Learner) Imitate(q *Question, known *program.Program) bool {
	guide := q.newGuide(known)
	right := q.search(1, guide)
	if len(right[whole]) == 0 {
		return false
	}
	for stage, found := range q.search(1, nil) {
		wrong := slices.DeleteFunc(slices.Clone(found), func(h *hypothesis) bool { return guide.allows(h, stage) })
		l.favour(q, right[stage], wrong, stageWeights[stage])
	}
	l.step()
	return true
}

// FirstRight searches widely, and returns the likeliest reading that ends right, or nil. A reading that
// is right though very unlikely is most often right by chance.
func (q *Question) FirstRight(isRight func(*program.Result) bool) *Reading {
	for _, r := range q.readingsOf(q.search(answerWidening, nil)[whole]) {
		if r.Probability >= leastImitated && isRight(r.Result()) {
			return r
		}
	}
	return nil
}

// ImitateRight imitates the likeliest reading that ends right, and reports whether there was one.
func (l *Learner) ImitateRight(q *Question, isRight func(*program.Result) bool) bool {
	found := q.FirstRight(isRight)
	return found != nil && l.Imitate(q, &found.Program)
}

// Reinforce is RLOO: it samples readings, and moves toward each by how far its reward is over the mean of the others.
func (l *Learner) Reinforce(q *Question, random *rand.Rand, rewardOf func(*program.Result) float64) {
	readings := q.Readings()
	if len(readings) == 0 {
		return
	}
	var samples [rlooSamples]*Reading
	var rewards [rlooSamples]float64
	total := 0.0
	for i := range samples {
		at := 0
		for left := float64(random.Float64()) - readings[0].Probability; left > 0 && at+1 < len(readings); left -= readings[at].Probability {
			at++
		}
		samples[i], rewards[i] = readings[at], rewardOf(readings[at].Result())
		total += rewards[i]
	}
	// The advantages sum to 0, so the part of each gradient that is the same for every reading drops out.
	for i, r := range samples {
		advantage := (rewards[i] - (total-rewards[i])/(rlooSamples-1)) / rlooSamples
		for at, share := range probabilitiesOf(r.derivations) {
			l.addDerivation(q, r.derivations[at], float32(num.Mul(advantage, share)))
		}
	}
	l.step()
}

// Calibrate learns whether a judged reading was right. The judgement may have been made with other weights.
func (l *Learner) Calibrate(j Judgement, wasRight bool, weight float32) {
	if j.ceiling < 1 {
		return
	}
	l.addPart(j.evidence, weight*(float32(flag(wasRight))-float32(l.Model.Rejudge(j))))
	l.step()
}

// Rejudge returns the confidence that this model has in a judgement's evidence.
func (m *Model) Rejudge(j Judgement) float64 {
	var score float32
	for _, f := range j.evidence.features {
		score += num.Mul(m.Weights.Get(f.at), f.value)
	}
	return min(num.Sigmoid(float64(score)), j.ceiling)
}
