package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/core/internal/agent/mention"
	"github.com/toolsift/toolsift/core/internal/agent/parser"
	"github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/model/embed"
)

// maxCalls is the budget that Ask gives by default.
const maxCalls = 12

// trainingSet is the files of a corpus, and a file of labelled questions about it.
type trainingSet struct {
	corpus    []string
	questions string
}

// trainingSets returns the benchmark's train splits and the corpora that were written for this project.
func trainingSets(data string) (map[string]trainingSet, error) {
	sets := map[string]trainingSet{
		"trails": {[]string{"catalogs/trails.csv", "catalogs/places.jsonl"}, "catalogs/trails.examples.jsonl"},
	}
	for _, name := range []string{"hotpotqa", "2wiki"} {
		folder := filepath.Join(data, "docs", name)
		sets[name] = trainingSet{[]string{filepath.Join(folder, "corpus.jsonl")}, filepath.Join(folder, "train.jsonl")}
	}
	written, err := filepath.Glob("build/train/agent/data/*.corpus.jsonl")
	for _, corpus := range written {
		sets[filepath.Base(corpus)] = trainingSet{[]string{corpus}, strings.Replace(corpus, ".corpus.", ".questions.", 1)}
	}
	return sets, err
}

// readLessons reads the look-ups of every set, in order of name so that a seed decides the result.
func readLessons(data string) ([]policy.Lesson, error) {
	sets, err := trainingSets(data)
	if err != nil {
		return nil, err
	}
	model, err := embed.Open(fastmodel.Model().Bytes())
	if err != nil {
		return nil, err
	}
	var all []policy.Lesson
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		lessons, err := sets[name].lessons(model)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all = append(all, lessons...)
	}
	return all, nil
}

func (s trainingSet) lessons(model *embed.Model) ([]policy.Lesson, error) {
	ix, err := buildIndex(s.corpus, model)
	if err != nil {
		return nil, err
	}
	file, err := os.ReadFile(s.questions)
	if err != nil {
		return nil, err
	}
	examples, err := core.ReadExamples(s.questions, file)
	if err != nil {
		return nil, err
	}
	table := parser.NewTable(mention.NewFinder(toolbox.NewCorpus(ix, model)))
	var lessons []policy.Lesson
	for _, example := range examples {
		lesson := policy.Lesson{Task: policy.Task{Table: table, Question: example.Query, MaxCalls: maxCalls}, Answer: string(example.Answer)}
		for _, id := range example.Gold {
			record, _ := ix.WithID(id)
			lesson.Gold = append(lesson.Gold, int32(record))
		}
		slices.Sort(lesson.Gold)
		if lesson.IsLookUp() {
			lessons = append(lessons, lesson)
		}
	}
	return lessons, nil
}

func buildIndex(paths []string, model *embed.Model) (*index.Index, error) {
	draft := index.NewDraft(model)
	for _, path := range paths {
		file, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		label := filepath.Base(path)
		if strings.Contains(label, "corpus.") {
			label = "corpus" // so that the policy can't learn to rely on a file's name
		}
		if err := draft.Add(index.Input{File: catalog.File{Label: label, Data: file}}); err != nil {
			return nil, err
		}
	}
	return draft.Build(ignoreProgress)
}
