package policy

import (
	"math"
	"sort"
	"strconv"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/parser"
	"github.com/toolsift/toolsift/core/internal/agent/program"
)

const (
	// A stored weight with this prefix is a change to one of the parser's default weights.
	parserPrefix     = "parser."
	maxParserChanges = 30_000
	// A smaller change is finer than the default weights are stored, and would only break their ties at random.
	leastChange = 0.02

	// With this many lessons, the weights that all questions share learn at half their full pace.
	halfPaceLessons = 100
	// A shared weight of the confidence turns every close call at once, so it learns more slowly still.
	calibrationPace = 0.5

	parserEpochs      = 4
	parserRate        = 0.5
	parserRLOORate    = 0.05
	calibrationEpochs = 6
	calibrationRate   = 0.25
	calibrationEnough = 0.15 // how near to certain a lesson's confidence must be
)

// parserPlace returns which of the parser's weights a stored name changes.
func parserPlace(name string) (at int, found bool) {
	number, found := strings.CutPrefix(name, parserPrefix)
	at, err := strconv.Atoi(number)
	return at, found && err == nil && at >= 0 && at < parser.Size
}

func parserWith(changes map[int]float32) *parser.Model {
	if len(changes) == 0 {
		return parser.Default()
	}
	return parser.Default().Adapted(changes)
}

// changesOf returns the largest differences between a parser and the default one.
func changesOf(m *parser.Model) map[int]float32 {
	change := func(at int) float32 { return m.Weights.Get(uint32(at)) - parser.Default().Weights.Get(uint32(at)) }
	size := func(at int) float64 { return math.Abs(float64(change(at))) }
	var changed []int
	for at := range m.Weights.All {
		if size(int(at)) >= leastChange {
			changed = append(changed, int(at))
		}
	}
	sort.SliceStable(changed, func(i, j int) bool { return size(changed[i]) > size(changed[j]) })
	changes := map[int]float32{}
	for _, at := range changed[:min(len(changed), maxParserChanges)] {
		changes[at] = change(at)
	}
	return changes
}

// eachQuestion reads the lessons with the parser's weights as they are, in a new order for each epoch.
func (t *Trainer) eachQuestion(stage string, epochs int, m *parser.Model, wide bool, visit func(at int, q *parser.Question)) error {
	step := t.stage(stage)
	for epoch := range epochs {
		for done, at := range t.random.Perm(len(t.Lessons)) {
			if err := step(epoch*len(t.Lessons)+done, epochs*len(t.Lessons)); err != nil {
				return err
			}
			lesson := &t.Lessons[at]
			if q := lesson.Table.Read(m, lesson.Question, lesson.Now, wide); q != nil {
				visit(at, q)
			}
		}
	}
	return nil
}

// newLearner goes on from the parser's weights so far. A few lessons are little evidence about other
// questions, so the pace of the shared weights grows with their number.
func (t *Trainer) newLearner(rate, pace float32) *parser.Learner {
	share := float32(len(t.Lessons)) / float32(len(t.Lessons)+halfPaceLessons)
	return parser.NewAdapter(parser.Default().Adapted(t.Model.parserChanges), rate, pace*share)
}

// superviseParser imitates the readings that end right, and then learns which to trust. It marks the
// lessons that some reading solves.
func (t *Trainer) superviseParser() error {
	learner := t.newLearner(parserRate, 1)
	err := t.eachQuestion("imitating readings", parserEpochs, learner.Model, true, func(at int, q *parser.Question) {
		if lesson := &t.Lessons[at]; lesson.Answer != "null" && learner.ImitateRight(q, lesson.isSolvedBy) {
			t.computed[at] = true
		}
	})
	if err != nil {
		return err
	}
	t.Model.setParser(changesOf(learner.Model))
	return t.calibrate()
}

func (t *Trainer) calibrate() error {
	learner := t.newLearner(calibrationRate, calibrationPace)
	err := t.eachQuestion("calibrating", calibrationEpochs, learner.Model, false, func(at int, q *parser.Question) {
		readings := q.Readings()
		if len(readings) == 0 {
			return
		}
		judgement, isRight := q.Judge(readings), t.Lessons[at].isSolvedBy(readings[0].Result())
		if math.Abs(judgement.Confidence-float64(indicator(isRight))) > calibrationEnough {
			learner.Calibrate(judgement, isRight, 1)
		}
	})
	t.Model.setParser(changesOf(learner.Model))
	return err
}

func (t *Trainer) reinforceParser() error {
	learner := t.newLearner(parserRLOORate, 1)
	err := t.eachQuestion("reinforcing readings", rlooEpochs, learner.Model, false, func(at int, q *parser.Question) {
		if lesson := &t.Lessons[at]; t.computed[at] {
			learner.Reinforce(q, t.random, func(result *program.Result) float64 { return lesson.Score(Said(result), result.Cited, 0).Total })
		}
	})
	t.Model.setParser(changesOf(learner.Model))
	return err
}
