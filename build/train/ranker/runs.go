package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/search/rank"
	"github.com/toolsift/toolsift/internal/load"
)

// An encoder takes milliseconds a query, so it gets a sample of each trial's.
const (
	encodedPoolQueries   = 500
	encodedPublicQueries = 200
)

// trial is a line of trials.jsonl: a catalog, and labelled queries for it.
type trial struct {
	Family  string
	Share   float32
	Sources []string
	Queries []query
	Encoded bool
}

// isPool reports whether the trial has everyday requests, as opposed to those of a public set.
func (t *trial) isPool() bool { return strings.HasPrefix(t.Family, "pool") }

type query struct {
	Query, Context, Style string
	Scrambled             string // its text as another language would show it to the keyword index
	Gold                  []string
}

// run is a trial searched with one model, or by keywords alone.
type run struct {
	*trial
	model    string
	searcher *rank.Searcher
	queries  []query
	plans    []*rank.Plan
}

func prepareRuns(folder string, modelFiles []string) ([]*run, error) {
	trials, err := readTrials(filepath.Join(folder, "trials.jsonl"))
	if err != nil {
		return nil, err
	}
	var runs []*run
	for i, path := range modelFiles {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		model, err := embed.Open(data)
		if err != nil {
			return nil, err
		}
		for _, t := range trials {
			if model.Kind == embed.KindEncoder && !t.Encoded {
				continue
			}
			ix, err := buildOnce(folder, t.Sources, data)
			if err != nil {
				return nil, err
			}
			if i == 0 {
				runs = append(runs, newRun(t, "keywords", rank.NewSearcher(ix, nil, rank.Keyword)))
			}
			runs = append(runs, newRun(t, model.Name, rank.NewSearcher(ix, model, rank.Hybrid)))
		}
	}
	return runs, nil
}

func readTrials(path string) (trials []*trial, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More() && err == nil; {
		t := new(trial)
		trials, err = append(trials, t), decoder.Decode(t)
	}
	return trials, err
}

// buildOnce keeps each index under the hash of its model and sources.
func buildOnce(folder string, paths []string, modelFile []byte) (*index.Index, error) {
	sources, err := load.Sources(paths)
	if err != nil {
		return nil, err
	}
	model, err := core.OpenModel(modelFile)
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	for _, source := range sources {
		hash.Write(source.Data)
	}
	path := filepath.Join(folder, fmt.Sprintf("%s-%.8x.sift", model.Info().Fingerprint, hash.Sum(nil)))
	if data, err := os.ReadFile(path); err == nil {
		return index.Open(data)
	}
	built, err := core.Build(context.Background(), core.BuildOptions{Sources: sources, Model: model})
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(path, built.Bytes(), 0o644); err != nil {
		return nil, err
	}
	return index.Open(built.Bytes())
}

func newRun(t *trial, name string, searcher *rank.Searcher) *run {
	r := &run{trial: t, model: name, searcher: searcher, queries: slices.Clone(t.Queries)}
	model := searcher.Model
	if model != nil && model.Kind == embed.KindEncoder {
		limit := encodedPublicQueries
		if t.isPool() {
			limit = encodedPoolQueries
		}
		r.queries = r.queries[:min(len(r.queries), limit)]
	}
	var scratch embed.Scratch
	for i, q := range r.queries {
		asked := rank.Query{Text: q.Query, Context: q.Context}
		// Only a model of the user's own may know a language that the catalog isn't in.
		if q.Scrambled != "" && model != nil && !model.Tuned {
			asked.Text, asked.Vector = q.Scrambled, make([]float32, model.Dims)
			model.EmbedQuery(&scratch, asked.Vector, q.Query)
			r.queries[i].Style += ", scrambled"
		}
		r.plans = append(r.plans, searcher.Parse(asked).Clone())
	}
	return r
}

func (r *run) isGold(q *query, record int32) bool {
	return slices.Contains(q.Gold, r.searcher.Index.IDs.At(int(record)))
}
