package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/parser"
)

const (
	calibrationEpochs = 4
	calibrationFolds  = 5
)

var (
	families = []string{written, corpora, wiki, generated, prose}
	// WikiTableQuestions has many questions that no program answers, so in full it would make the parser too shy.
	calibrationWeights = map[string]float32{written: 1, generated: 0.5, corpora: 1, wiki: 0.4, prose: 1}
)

// trial is a question, as a model that never saw its table reads it.
type trial struct {
	*example
	judgement parser.Judgement
	reading   string
	answers   bool // the first reading has an answer
	right     bool
}

func try(model *parser.Model, examples []*example) (trials []trial) {
	for _, e := range examples {
		t := trial{example: e}
		if q := e.table.Read(model, e.question, e.now, false); q != nil {
			if readings := q.Readings(); len(readings) > 0 {
				first := readings[0]
				t.judgement, t.reading, t.answers = q.Judge(readings), first.Program.String(), first.Result().Answer != nil
				t.right = e.isRight != nil && e.isRight(first.Result())
			}
		}
		trials = append(trials, t)
	}
	return trials
}

func calibrate(model *parser.Model, trials []trial, rate float32) {
	learner, random := parser.NewLearner(model, rate), rand.New(rand.NewPCG(3, 0))
	for range calibrationEpochs {
		for _, at := range random.Perm(len(trials)) {
			if t := &trials[at]; t.answers {
				learner.Calibrate(t.judgement, t.right, calibrationWeights[t.family])
			}
		}
	}
}

func reportFirstReadings(stage string, trials []trial) {
	line := "The first reading is right, " + stage + ":"
	for _, family := range families[:4] {
		answerable, _ := split(trials, func(t trial) bool { return t.family == family && t.isRight != nil })
		right, _ := split(answerable, func(t trial) bool { return t.right })
		line += fmt.Sprintf("  %s %.1f", family, 100*float64(len(right))/float64(max(len(answerable), 1)))
	}
	log.Print(line)
}

// crossValidate judges each table by a confidence that was fitted on others, and also returns the log loss.
func crossValidate(trials []trial, rate float32) (confidences []float64, loss float64) {
	confidences = make([]float64, len(trials))
	for fold := range uint32(calibrationFolds) {
		inFold := func(t trial) bool { return t.hash()/2%calibrationFolds == fold }
		model := &parser.Model{}
		calibrate(model, slices.DeleteFunc(slices.Clone(trials), inFold), rate)
		for i, t := range trials {
			if inFold(t) && t.answers {
				confidences[i] = model.Rejudge(t.judgement)
				loss -= float64(calibrationWeights[t.family]) * math.Log(math.Abs(oneIf(!t.right)-confidences[i])+1e-9)
			}
		}
	}
	return confidences, loss
}

// bestCalibration returns the learning rate with the least loss, and its confidences.
func bestCalibration(trials []trial) (rate float32, confidences []float64) {
	least := math.Inf(1)
	for _, tried := range []float32{0.03, 0.06, 0.12} {
		own, loss := crossValidate(trials, tried)
		debugf("calibrating at %v: a loss of %.0f", tried, loss)
		if loss < least {
			rate, confidences, least = tried, own, loss
		}
	}
	return rate, confidences
}

// reportAnswers prints the shares that are right and wrong at each level of confidence. Declining a
// question that can't be answered is right.
func reportAnswers(trials []trial, confidences []float64) {
	for _, least := range []float64{0.4, 0.5, 0.6, 0.65, 0.7, 0.8} {
		line := fmt.Sprintf("From a confidence of %.2f, right / wrong:", least)
		for _, family := range families {
			var all, right, wrong float64
			for i, t := range trials {
				if answered := confidences[i] >= least; t.family == family {
					all, wrong = all+1, wrong+oneIf(answered && !t.right)
					right += oneIf(answered && t.right || !answered && t.isRight == nil)
				}
			}
			line += fmt.Sprintf("  %s %.1f / %.1f", family, 100*right/max(all, 1), 100*wrong/max(all, 1))
		}
		log.Print(line)
	}
	for i, t := range trials {
		if t.right != (confidences[i] >= 0.5) || !t.right && t.isRight != nil {
			debugf("%s: right %v at %.2f: %s: %s\n    got  %s\n    want %s", t.family, t.right, confidences[i], t.source, t.question, t.reading, t.known)
		}
	}
}
