// Command native takes the measurements that need Go, and prints them as JSON for the scripts beside it.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/toolsift/toolsift/core"
)

func main() {
	result, err := run(os.Args[1:])
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(result)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "native:", err)
		os.Exit(1)
	}
}

func run(args []string) (any, error) {
	jobs := map[string]func(string, string) (any, error){
		"exact": exact, "build": build, "search": openAndSearch, "wazero": searchInWazero,
		"one-more": oneMore, "singly": oneAtATime,
	}
	if len(args) != 3 || jobs[args[0]] == nil {
		return nil, errors.New("usage: native (exact RECORDS QUERIES | build RECORDS OUT.sift | (search | wazero | one-more | singly) INDEX.sift QUERIES)")
	}
	return jobs[args[0]](args[1], args[2])
}

func readQueries(path string) ([]core.Example, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return core.ReadExamples(path, data)
}

// milliseconds times work once.
func milliseconds(work func() error) (float64, error) {
	start := time.Now()
	err := work()
	return time.Since(start).Seconds() * 1000, err
}

// inTurns times each job in several rounds that alternate between them, and returns their medians.
func inTurns(jobs ...func() error) ([]float64, error) {
	const rounds = 5
	times := make([][]float64, len(jobs))
	for range rounds {
		for i, job := range jobs {
			took, err := milliseconds(job)
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], took)
		}
	}
	medians := make([]float64, len(jobs))
	for i := range times {
		slices.Sort(times[i])
		medians[i] = times[i][rounds/2]
	}
	return medians, nil
}
