package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"slices"

	"github.com/kelindar/search"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/load"
)

const top = 10

// exact races kelindar/search on the same vectors, which reach Toolsift through the file that it writes.
func exact(records, queries string) (any, error) {
	oracle, err := oracleOf(records)
	if err != nil {
		return nil, err
	}
	index, err := imported(oracle, records+".kelindar")
	if err != nil {
		return nil, err
	}
	examples, err := readQueries(queries)
	if err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(examples))
	for i, example := range examples {
		vectors[i] = fastmodel.Model().Embed(example.Query)
	}
	ours, theirs := make([]core.Result, len(vectors)), make([][]search.Result[string], len(vectors))
	times, err := inTurns(func() (err error) {
		for i := 0; i < len(vectors) && err == nil; i++ {
			ours[i], err = index.Search("", core.SearchOptions{K: top, Mode: core.ModeVector, Vector: vectors[i]})
		}
		return err
	}, func() error {
		for i, vector := range vectors {
			theirs[i] = oracle.Search(vector, top)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	recalled, n := 0.0, float64(len(vectors))
	for i := range vectors {
		for _, want := range theirs[i] {
			if slices.ContainsFunc(ours[i].Hits, func(hit core.Hit) bool { return hit.ID == want.Value }) {
				recalled++
			}
		}
	}
	return map[string]float64{"recall": 100 * recalled / top / n, "ours": times[0] / n, "theirs": times[1] / n}, nil
}

func oracleOf(records string) (*search.Index[string], error) {
	data, err := os.ReadFile(records)
	if err != nil {
		return nil, err
	}
	oracle := search.NewIndex[string]()
	for line := range bytes.Lines(data) {
		var tool struct{ ID, Name, Description string }
		if err := json.Unmarshal(line, &tool); err != nil {
			return nil, err
		}
		oracle.Add(fastmodel.Model().Embed(tool.Name+" "+tool.Description), tool.ID)
	}
	return oracle, nil
}

func imported(oracle *search.Index[string], path string) (*core.Index, error) {
	if err := oracle.WriteFile(path); err != nil {
		return nil, err
	}
	defer os.Remove(path)
	sources, err := load.Sources([]string{path})
	if err != nil {
		return nil, err
	}
	return core.Build(context.Background(), core.BuildOptions{Sources: sources})
}
