package main

import (
	"bytes"
	"encoding/binary"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/search/align"
)

var (
	prior    = flag.String("prior", "", "train teaching's prior in place of the ranker, and write it to this file")
	episodes = flag.Int("episodes", 22, "how many times each run is taught, for the prior")
)

// exampleCounts are the sizes of episodes, which are taken in turn.
var exampleCounts = []int{1, 3, 6, 10, 10, 10, 20, 40, 100, 300, 10}

var coverages = []coverage{allTools, mostTools, twoTools, mostTools}

// trainPrior teaches each run many small sets of examples, records what the prior would see of
// later queries, and has the fit command fit it.
func trainPrior(runs []*run) error {
	var traces []float32
	random, vocabulary := rand.New(rand.NewPCG(1, 1)), vocabularyOf(runs)
	for _, r := range runs {
		all := r.teachable()
		if r.Share == 0 || r.searcher.Index.ToolCount == 0 || len(all) < 2*episodeQueries {
			continue
		}
		count := *episodes
		if r.isPool() {
			count *= 3 // everyday requests matter most
		}
		for i := range count {
			e := drawEpisode(all, exampleCounts[i%len(exampleCounts)], coverages[i%len(coverages)], random)
			e.addParaphrase(r, e.examples[0], random)
			if r.isPool() && i%3 > 0 {
				e.addSlang(r, all, vocabulary, random)
			}
			trainer, err := e.trainer(r)
			if err != nil {
				return err
			}
			for _, q := range e.queries {
				traces = appendPriorTrace(traces, r, q, trainer.Trace(q.plan))
			}
		}
	}
	var data bytes.Buffer
	if err := binary.Write(&data, binary.LittleEndian, traces); err != nil {
		return err
	}
	path := filepath.Join(*folder, "prior-traces.bin")
	if err := os.WriteFile(path, data.Bytes(), 0o644); err != nil {
		return err
	}
	words := append(strings.Fields(*fit), "--traces", path, "--out", *prior)
	command := exec.Command(words[0], words[1:]...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	return command.Run()
}

// appendPriorTrace appends a row for each candidate that is taught or needed, and one for all the
// others together. A row has: whether it starts a query, whether the candidate is needed, whether it is
// taught, its gap, and the prior's inputs.
func appendPriorTrace(to []float32, r *run, q labelled, candidates []align.PriorTrace) []float32 {
	isNeeded := func(c align.PriorTrace) bool { return slices.Contains(q.Gold, r.searcher.Index.IDs.At(int(c.Record))) }
	if !slices.ContainsFunc(candidates, isNeeded) {
		return to
	}
	number := map[bool]float32{true: 1}
	row := func(starts, needed bool, c align.PriorTrace) {
		var inputs [align.PriorInputs]float32
		for i, x := range c.Inputs {
			inputs[i] = float32(x)
		}
		to = append(to, number[starts], number[needed], number[c.Inputs != nil], float32(c.Gap))
		to = append(to, inputs[:]...)
	}
	others := 1e-9
	for _, c := range candidates {
		if c.Inputs == nil && !isNeeded(c) {
			others += math.Exp(-c.Gap)
		}
	}
	row(true, false, align.PriorTrace{Gap: -math.Log(others)})
	for _, c := range candidates {
		if c.Inputs != nil || isNeeded(c) {
			row(false, isNeeded(c), c)
		}
	}
	return to
}
