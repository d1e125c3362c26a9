package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/internal/agent"
	"github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/agent/prose"
	"github.com/toolsift/toolsift/core/internal/agent/reward"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/internal/jsonio"
)

const (
	readQuestions = 200 // of each train split
	mostlyRight   = 0.5 // F1
)

// trial is a question that was read, with the F1 of each answer that it may get.
type trial struct {
	set    string
	lookUp *prose.LookUp
	inputs [][]float64 // nil for a comparison
	kind   int
	scores []float64
}

func fitReader(data, path, cache string) (string, error) {
	reader, err := cachedReader(path, cache)
	if err != nil {
		return "", err
	}
	trials, err := readTrials(data, reader)
	if err != nil {
		return "", err
	}
	spans := map[string][]choice{}
	right, made := make([]float64, prose.Comparisons), make([]float64, prose.Comparisons)
	for _, t := range trials {
		best := slices.Max(t.scores)
		if t.inputs == nil {
			right[t.kind], made[t.kind] = right[t.kind]+best, made[t.kind]+1
		} else if best >= mostlyRight {
			c := choice{inputs: t.inputs}
			for _, score := range t.scores {
				c.right = append(c.right, score > best-0.15)
			}
			spans[t.set] = append(spans[t.set], c)
		}
	}
	for kind := range right {
		log.Printf("comparison %d: %.0f of %.0f right", kind, right[kind], made[kind])
		right[kind] = (right[kind] + 1) / (made[kind] + 2)
	}
	weights := fitKinds("span", spans)
	return declare("spanWeights", weights) + declare("confidenceWeights", calibrate(trials, weights)) + declare("comparisonConfidences", right), nil
}

// calibrate fits the chance that a chosen span is mostly right, and reports the F1 left by declining below each.
func calibrate(trials []trial, spanWeights []float64) []float64 {
	kinds := map[string][]choice{}
	choices, scores := make([]choice, len(trials)), make([]float64, len(trials))
	for i, t := range trials {
		if scores[i] = t.scores[0]; t.inputs != nil {
			best, inputs := t.lookUp.Choose(spanWeights, t.inputs)
			scores[i] = t.scores[best]
			choices[i] = yesOrNo(inputs, scores[i] >= mostlyRight)
			kinds[t.set] = append(kinds[t.set], choices[i])
		}
	}
	weights := fitKinds("confidence", kinds)
	for _, least := range []float64{0, 0.2, 0.3, 0.4, 0.5} {
		f1, wrong := map[string]float64{}, map[string]int{}
		for i, t := range trials {
			if t.inputs == nil || choices[i].probabilities(weights)[1] >= least {
				if f1[t.set] += 100 * scores[i] / readQuestions; scores[i] < mostlyRight {
					wrong[t.set]++
				}
			}
		}
		for _, set := range slices.Sorted(maps.Keys(f1)) {
			log.Printf("from a confidence of %.1f, %s: F1 %.1f, %d mostly wrong", least, set, f1[set], wrong[set])
		}
	}
	return weights
}

// readTrials reads the first questions of each train split in its own corpus, and in the other, where they have no answer.
func readTrials(data string, reader prose.Reader) (trials []trial, _ error) {
	for _, corpus := range proseSets {
		asker, err := agentOf(filepath.Join(data, "docs", corpus, "corpus.jsonl"))
		if err != nil {
			return nil, err
		}
		for _, split := range proseSets {
			examples, err := readExamples(filepath.Join(data, "docs", split, "train.jsonl"))
			if err != nil {
				return nil, err
			}
			set := split
			if split != corpus {
				set = "off topic"
			}
			for _, example := range examples[:readQuestions] {
				t, err := trialOf(asker, reader, example)
				if err != nil {
					return nil, err
				}
				if t.set = set; t.scores != nil {
					trials = append(trials, t)
				}
			}
		}
	}
	return trials, nil
}

// trialOf gives no scores for a question that the reader isn't asked, or finds nothing for.
func trialOf(asker *agent.Agent, reader prose.Reader, example core.Example) (trial, error) {
	task := asker.Task(example.Query, agent.Options{})
	outcome, err := policy.Default().Ask(task, asker.Corpus().NewSession(), nil)
	if err != nil || outcome.Answer != nil {
		return trial{}, err
	}
	t := trial{lookUp: prose.New(task.Table.Finder, example.Query, outcome.Cited)}
	if !t.lookUp.WorthReading() {
		return t, nil
	}
	reading := t.lookUp.With(reader, func(prose.Pass) bool { return true })
	compared, isComparison := reading.Compare()
	var answers []prose.Answer
	if !isComparison {
		answers, t.inputs = reading.SpanInputs()
	} else if compared.Text != "" {
		answers, t.kind = []prose.Answer{compared}, compared.Kind
	}
	for _, answer := range answers {
		t.scores = append(t.scores, reward.Score(jsonio.String(answer.Text), string(example.Answer), nil, nil, 0).AnswerF1)
	}
	return t, nil
}

// cachedReader keeps each pass in a file, since reading takes minutes and fitting takes seconds.
func cachedReader(path, folder string) (prose.Reader, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	model, err := embed.Open(file)
	if err != nil {
		return nil, err
	}
	return func(question, passage string) (words []embed.Word) {
		name := filepath.Join(folder, fmt.Sprintf("%x", sha256.Sum256([]byte(model.Fingerprint+question+"\n"+passage))))
		if kept, err := os.ReadFile(name); err == nil && json.Unmarshal(kept, &words) == nil {
			return words
		}
		words = model.Read(question, passage)
		if err := os.WriteFile(name, []byte(jsonio.String(words)), 0o644); err != nil {
			log.Fatal(err)
		}
		return words
	}, os.MkdirAll(folder, 0o755)
}
