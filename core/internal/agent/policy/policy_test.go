package policy

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/internal/testkit"
)

func TestTheDefaultWeightsAreWhole(t *testing.T) {
	if len(inputNames) != inputCount || inputNames[linkedFromBest] != "linkedFromBest" || inputNames[cosine] != "cosine" || inputNames[cites] != "cites" {
		t.Fatalf("%d names for %d inputs, or out of order", len(inputNames), inputCount)
	}
	if stored := len(gjson.Parse(defaultFile).Map()); stored < fixedSize/2 || len(Default().Weights()) != stored {
		t.Errorf("%d of the file's %d weights are read", len(Default().Weights()), stored)
	}
}

// checkGradient compares a gradient with finite differences of its objective.
func checkGradient(t *testing.T, m *Model, gradient []float64, objective func() float64) {
	t.Helper()
	const h = 1e-6
	moved := 0
	for i := 0; i < len(m.weights); i += 1 + 6*int(indicator(i < fixedSize)) {
		was := m.weights[i]
		m.weights[i] = was + h
		above := objective()
		m.weights[i] = was - h
		slope := (above - objective()) / (2 * h)
		if m.weights[i] = was; math.Abs(slope-gradient[i]) > 1e-5*(1+math.Abs(slope)) {
			t.Errorf("%s: the gradient is %g, and the slope %g", m.names[i], gradient[i], slope)
		}
		moved += int(indicator(math.Abs(slope) > 1e-4))
	}
	if moved < 20 {
		t.Errorf("only %d weights matter", moved)
	}
}

func randomModel(random *rand.Rand) *Model {
	m := Default().clone()
	for i := range m.weights {
		m.weights[i] = random.NormFloat64() / 3
	}
	return m
}

func TestTheSupervisedGradient(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var decisions []decision
	for _, lesson := range sampleLookUps()[:6] {
		e := expert{&lesson, Default(), random}
		if found := e.solve(begin(lesson.Task, lesson.Table.NewSession())); found != nil {
			decisions = append(decisions, found.decisions...)
		}
	}
	m := randomModel(random)
	gradient := make([]float64, len(m.weights))
	for _, d := range decisions {
		gradient = m.addGradient(gradient, d, 1)
	}
	checkGradient(t, m, gradient, func() (sum float64) {
		for _, d := range decisions {
			sum += math.Log(m.probabilities(d.actions)[d.taken])
		}
		return sum
	})
}

// Over every draw of three samples, RLOO's estimate must average to the gradient of the expected reward.
func TestLeaveOneOutIsUnbiased(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	m, actions, rewards := randomModel(random), make([]action, 3), []float64{0.2, 2, -1}
	for i := range actions {
		actions[i] = action{inputs: new(inputs)}
		for j := range actions[i].inputs {
			actions[i].inputs[j] = random.Float32()
		}
	}
	probabilities, mean := m.probabilities(actions), make([]float64, len(m.weights))
	for draws := range 27 {
		a, b, c := draws%3, draws/3%3, draws/9
		samples := [][]decision{{{actions, a}}, {{actions, b}}, {{actions, c}}}
		for i, slope := range m.addRLOOGradient(make([]float64, len(m.weights)), samples, []float64{rewards[a], rewards[b], rewards[c]}) {
			mean[i] += slope * probabilities[a] * probabilities[b] * probabilities[c]
		}
	}
	checkGradient(t, m, mean, func() (expected float64) {
		for i, chance := range m.probabilities(actions) {
			expected += chance * rewards[i]
		}
		return expected
	})
}

func TestTrainingIsSeeded(t *testing.T) {
	lessons := slices.Concat(sampleLookUps()[:4], sampleLessons()[:4])
	train := func(seed uint64) []float64 {
		trainer := NewTrainer(Default(), lessons, seed, noProgress)
		testkit.Must(trainer.Supervise())
		if err := trainer.Reinforce(); err != nil {
			t.Fatal(err)
		}
		return trainer.Model.weights
	}
	if first := train(1); !slices.Equal(first, train(1)) || slices.Equal(first, train(2)) {
		t.Error("the seed alone should decide the weights")
	}
}
