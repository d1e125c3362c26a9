package policy

import (
	_ "embed" // for the default weights
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/agent/parser"
	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/order"
)

// An action of a look-up scores a weighted sum of its inputs and of one layer of rectified units. The
// weights lie in that order. Stored weights of any other name come after them, and are only kept.
const (
	hiddenUnits = 16
	unitSize    = inputCount + 1 // its inputs' weights, then its own
	fixedSize   = inputCount + hiddenUnits*unitSize
	maxWeight   = 1000
	maxWeights  = 50_000
)

// Model scores actions. It is safe for concurrent use, unless it is being trained.
type Model struct {
	weights   []float64
	names     []string
	positions map[string]int

	parserChanges map[int]float32
	parser        func() *parser.Model
}

func (m *Model) setParser(changes map[int]float32) {
	m.parserChanges, m.parser = changes, sync.OnceValue(func() *parser.Model { return parserWith(changes) })
}

//go:embed default.json
var defaultFile string

// Default returns the weights that come with the engine.
var Default = sync.OnceValue(func() *Model {
	named := map[string]float32{}
	for name, value := range gjson.Parse(defaultFile).ForEach {
		named[name.Str] = float32(value.Num)
	}
	m, _ := New(named) // a test checks the file
	return m
})

// New returns a model with named weights. Those that it lacks are 0.
func New(named map[string]float32) (*Model, error) {
	m := &Model{positions: map[string]int{}}
	m.setParser(map[int]float32{})
	for _, input := range inputNames {
		m.positionOf("input." + input)
	}
	for unit := range hiddenUnits {
		for _, input := range append(slices.Clip(inputNames), "output") {
			m.positionOf("unit" + strconv.Itoa(unit) + "." + input)
		}
	}
	for _, name := range order.Keys(named) {
		if value := named[name]; !(value >= -maxWeight && value <= maxWeight) || len(named) > maxWeights {
			return nil, fault.Invalid.Errorf("the agent's weight %.80q is out of range, or there are over %d", name, maxWeights)
		}
		if at, isParsers := parserPlace(name); isParsers {
			m.parserChanges[at] = named[name]
			continue
		}
		at := m.positionOf(name)
		m.weights[at] = float64(named[name])
	}
	return m, nil
}

// positionOf returns where a named weight is, and adds it if it is new.
func (m *Model) positionOf(name string) int {
	at, known := m.positions[name]
	if !known {
		at = len(m.weights)
		m.positions[name], m.names, m.weights = at, append(m.names, name), append(m.weights, 0)
	}
	return at
}

// Weights returns the weights that aren't 0, by name and rounded to four decimals.
func (m *Model) Weights() map[string]float32 {
	named := map[string]float32{}
	add := func(name string, value float64) {
		if rounded := math.Round(value*1e4) / 1e4; rounded != 0 {
			named[name] = float32(max(-maxWeight, min(rounded, maxWeight)))
		}
	}
	for i, value := range m.weights {
		add(m.names[i], value)
	}
	for at, change := range m.parserChanges {
		add(parserPrefix+strconv.Itoa(at), float64(change))
	}
	return named
}

func (m *Model) clone() *Model {
	return &Model{slices.Clone(m.weights), slices.Clone(m.names), maps.Clone(m.positions), m.parserChanges, m.parser}
}

// initDeadUnits gives random weights to the hidden units whose weights are all 0, since those get no gradient.
func (m *Model) initDeadUnits(random *rand.Rand) {
	for unit := range hiddenUnits {
		weights := m.unit(unit)[:inputCount]
		if slices.Max(weights) == 0 && slices.Min(weights) == 0 {
			for i := range weights {
				weights[i] = float64(random.IntN(801)-400) / 1000
			}
		}
	}
}

func (m *Model) unit(unit int) []float64 { return m.weights[inputCount+unit*unitSize:][:unitSize] }

// score returns an action's score, and the activation of each hidden unit.
func (m *Model) score(a *action) (score float64, active [hiddenUnits]float64) {
	for i, input := range a.inputs {
		if x := float64(input); x != 0 {
			score += num.Mul(m.weights[i], x)
			for unit := range active {
				active[unit] += num.Mul(m.weights[inputCount+unit*unitSize+i], x)
			}
		}
	}
	for unit := range active {
		if active[unit] < 0 {
			active[unit] = 0
		}
		score += num.Mul(active[unit], m.unit(unit)[inputCount])
	}
	return score, active
}

// probabilities returns the softmax of the actions' scores.
func (m *Model) probabilities(actions []action) []float64 {
	probabilities, sum := make([]float64, len(actions)), 0.0
	for i := range actions {
		probabilities[i], _ = m.score(&actions[i])
	}
	best := slices.Max(probabilities)
	for i := range probabilities {
		probabilities[i] = num.Exp(probabilities[i] - best)
		sum += probabilities[i]
	}
	for i := range probabilities {
		probabilities[i] /= sum
	}
	return probabilities
}

// decision is the actions of a state, and the one that was taken.
type decision struct {
	actions []action
	taken   int
}

// addGradient adds weight times the gradient of the decision's log-probability.
func (m *Model) addGradient(gradient []float64, d decision, weight float64) []float64 {
	for i, chance := range m.probabilities(d.actions) {
		a, slope := &d.actions[i], -chance
		if i == d.taken {
			slope++
		}
		slope = num.Mul(slope, weight)
		if math.Abs(slope) < 1e-9 {
			continue
		}
		m.addInputGradient(gradient, a, slope)
	}
	return gradient
}

func (m *Model) addInputGradient(gradient []float64, a *action, slope float64) {
	_, active := m.score(a)
	var back [hiddenUnits]float64
	for unit, activity := range active {
		if activity > 0 {
			gradient[inputCount+unit*unitSize+inputCount] += num.Mul(slope, activity)
			back[unit] = slope * m.unit(unit)[inputCount]
		}
	}
	for i, input := range a.inputs {
		if x := float64(input); x != 0 {
			gradient[i] += num.Mul(slope, x)
			for unit := range back {
				gradient[inputCount+unit*unitSize+i] += num.Mul(back[unit], x)
			}
		}
	}
}
