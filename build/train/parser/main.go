// Command parser trains the parser's default weights: by imitation, then by RLOO, and last its confidence.
// It first trains on each half of the tables and tests on the other, which gives the figures that it
// prints and the examples that the confidence is fitted on. Run it from the repository's root.
package main

import (
	"errors"
	"flag"
	"log"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/toolsift/toolsift/core/internal/agent/parser"
	"github.com/toolsift/toolsift/core/internal/agent/program"
	"github.com/toolsift/toolsift/core/internal/model/embed"
)

var (
	data      = flag.String("data", "", "the folder of the benchmark data")
	modelFile = flag.String("model", "core/fastmodel/fast.siftmodel", "the embedding model")
	out       = flag.String("out", "", "write the weights to this file; without it, only test on held-out tables")
	epochs    = flag.Int("epochs", 4, "of imitation")
	wikiShare = flag.Float64("wiki", 0.4, "the share of WikiTableQuestions in each epoch")
	rate      = flag.Float64("rate", 0.18, "the learning rate of imitation")
	least     = flag.Float64("least", 0.07, "smaller weights are dropped")
	verbose   = flag.Bool("v", false, "list the questions that fail")
)

const (
	reinforceRate = 0.03
	// The weights of the later epochs are averaged, which evens out the noise of single steps.
	snapshotEvery = 3000
	// The corpora have few questions, and are the only ones with long texts.
	corporaRepeats = 3
)

func debugf(format string, args ...any) {
	if *verbose {
		log.Printf(format, args...)
	}
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	debug.SetGCPercent(400)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if *data == "" {
		return errors.New("give -data")
	}
	file, err := os.ReadFile(*modelFile)
	if err != nil {
		return err
	}
	embedder, err := embed.Open(file)
	if err != nil {
		return err
	}
	examples, err := readExamples(*data, embedder)
	if err != nil {
		return err
	}
	wordings, err := readWordings("build/train/parser/wordings")
	if err != nil {
		return err
	}
	embedding := trainEmbedding(wordings)
	var final *parser.Model
	var imitated, reinforced [2][]trial
	var running sync.WaitGroup
	for half := range uint32(2) {
		running.Go(func() {
			own, heldOut := split(examples, func(e *example) bool { return e.hash()%2 == half })
			model := imitate(own, embedding)
			imitated[half] = try(model, heldOut)
			reinforced[half] = try(reinforce(model, own), heldOut)
		})
	}
	if *out != "" {
		running.Go(func() { final = reinforce(imitate(examples, embedding), examples) })
	}
	running.Wait()
	reportFirstReadings("after imitation", slices.Concat(imitated[:]...))
	trials := slices.Concat(reinforced[:]...)
	reportFirstReadings("after RLOO", trials)
	calibrationRate, confidences := bestCalibration(trials)
	reportAnswers(trials, confidences)
	if *out == "" {
		return nil
	}
	calibrate(final, trials, calibrationRate)
	weights := final.Bytes(0)
	log.Printf("%s: %d bytes", *out, len(weights))
	return os.WriteFile(*out, weights, 0o644)
}

func split[T any](items []T, isFirst func(T) bool) (first, second []T) {
	for _, item := range items {
		if isFirst(item) {
			first = append(first, item)
		} else {
			second = append(second, item)
		}
	}
	return first, second
}

// epochOf returns the answerable examples of one epoch, in a random order.
func epochOf(examples []*example, random *rand.Rand, withAnswersOnly bool) (chosen []*example) {
	for _, e := range examples {
		switch {
		case e.isRight == nil:
		case e.known != nil, withAnswersOnly && e.family == wiki && random.Float64() < *wikiShare:
			chosen = append(chosen, e)
		case withAnswersOnly && e.family == corpora:
			chosen = append(chosen, slices.Repeat([]*example{e}, corporaRepeats)...)
		}
	}
	random.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
	return chosen
}

// imitate starts with the written programs alone, since a search for a right answer needs a model to steer it.
func imitate(examples []*example, embedding parser.Embedding) *parser.Model {
	vocabulary := parser.Vocabulary{}
	for _, e := range examples {
		vocabulary.Add(e.table, e.question)
	}
	learner, random := parser.NewLearner(vocabulary.NewModel(), float32(*rate)), rand.New(rand.NewPCG(1, 0))
	learner.Model.Embedding = embedding
	var mean *parser.Model
	var snapshots float32
	for epoch := range *epochs {
		for done, e := range epochOf(examples, random, epoch > 0) {
			if 2*epoch >= *epochs && done%snapshotEvery == 0 {
				if mean == nil {
					mean = learner.Model.Clone()
				}
				snapshots++
				for at, weight := range learner.Model.Weights.All {
					mean.Weights.Add(at, (weight-mean.Weights.Get(at))/snapshots)
				}
			}
			q := e.table.Read(learner.Model, e.question, e.now, e.known != nil)
			switch {
			case q == nil:
			case e.known == nil:
				learner.ImitateRight(q, e.isRight)
			case !learner.Imitate(q, e.known) && epoch == *epochs-1:
				debugf("no derivation: %s: %s => %s", e.source, e.question, e.known)
			}
		}
	}
	return mean
}

// reinforce also rounds the weights as the file will, so that what is tested is what is shipped.
func reinforce(model *parser.Model, examples []*example) *parser.Model {
	learner, random := parser.NewLearner(model, reinforceRate), rand.New(rand.NewPCG(2, 0))
	for _, e := range epochOf(examples, random, true) {
		if q := e.table.Read(model, e.question, e.now, false); q != nil {
			learner.Reinforce(q, random, func(got *program.Result) float64 { return oneIf(e.isRight(got)) })
		}
	}
	rounded, _ := parser.ReadModel(model.Bytes(float32(*least)))
	return rounded
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
