package main

import (
	"context"
	"os"
	"regexp"
	"strconv"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/wasm"
)

// peakBytes is the most memory that the process has had resident. Unlike getrusage, it leaves out its parent's.
func peakBytes() (float64, error) {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return 0, err
	}
	kilobytes, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	return 1024 * kilobytes, err
}

func build(records, out string) (any, error) {
	data, err := os.ReadFile(records)
	if err != nil {
		return nil, err
	}
	var index *core.Index
	options := core.BuildOptions{Sources: []core.Source{{Label: "tools", Data: data}}, Model: fastmodel.Model()}
	took, err := milliseconds(func() (err error) {
		index, err = core.Build(context.Background(), options)
		return err
	})
	if err == nil {
		err = os.WriteFile(out, index.Bytes(), 0o644)
	}
	if err != nil {
		return nil, err
	}
	peak, err := peakBytes()
	return map[string]float64{"build": took, "buildPeak": peak}, err
}

func readBoth(index, queries string) ([]byte, []core.Example, error) {
	data, err := os.ReadFile(index)
	if err != nil {
		return nil, nil, err
	}
	examples, err := readQueries(queries)
	return data, examples, err
}

func openAndSearch(path, queries string) (any, error) {
	data, examples, err := readBoth(path, queries)
	if err != nil {
		return nil, err
	}
	index, err := core.Open(data, fastmodel.Model())
	if err != nil {
		return nil, err
	}
	times, err := inTurns(func() error {
		_, err := core.Open(data, fastmodel.Model())
		return err
	}, func() (err error) {
		for i := 0; i < len(examples) && err == nil; i++ {
			_, err = index.Search(examples[i].Query, core.SearchOptions{})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	peak, err := peakBytes()
	return map[string]float64{"open": times[0], "search": times[1] / float64(len(examples)), "searchPeak": peak}, err
}

func searchInWazero(path, queries string) (any, error) {
	data, examples, err := readBoth(path, queries)
	if err != nil {
		return nil, err
	}
	ctx := context.Background()
	runtime, err := wasm.New(ctx, wasm.Options{})
	if err != nil {
		return nil, err
	}
	defer runtime.Close(ctx)
	index, err := runtime.Open(ctx, data, fastmodel.Model())
	if err != nil {
		return nil, err
	}
	times, err := inTurns(func() (err error) {
		for i := 0; i < len(examples) && err == nil; i++ {
			_, err = index.Search(ctx, examples[i].Query, core.SearchOptions{})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return times[0] / float64(len(examples)), nil
}
