package main

import (
	"context"
	"errors"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
)

const manyExamples = 1000

// taughtMany returns an index before and after it is taught the first manyExamples at once, and all the examples.
func taughtMany(path, queries string) (plain, taught *core.Index, examples []core.Example, err error) {
	data, examples, err := readBoth(path, queries)
	if err == nil && len(examples) <= manyExamples {
		err = errors.New("there are too few examples")
	}
	if err == nil {
		plain, err = core.Open(data, fastmodel.Model())
	}
	if err == nil {
		taught, _, err = plain.Align(context.Background(), examples[:manyExamples], core.AlignOptions{})
	}
	return plain, taught, examples, err
}

// teachEach teaches examples one at a time, and searches after each, so that no work is merely put off.
func teachEach(index *core.Index, examples []core.Example) (_ *core.Index, err error) {
	for i := 0; i < len(examples) && err == nil; i++ {
		if index, _, err = index.Align(context.Background(), examples[i:i+1], core.AlignOptions{}); err == nil {
			_, err = index.Search(examples[i].Query, core.SearchOptions{})
		}
	}
	return index, err
}

// oneMore times one example on an untaught index and on one that has many, and then all the rest in turn.
func oneMore(path, queries string) (any, error) {
	plain, taught, examples, err := taughtMany(path, queries)
	if err != nil {
		return nil, err
	}
	rest := examples[manyExamples:]
	teach := func(index *core.Index, examples []core.Example) func() error {
		return func() error {
			_, err := teachEach(index, examples)
			return err
		}
	}
	times, err := inTurns(teach(plain, rest[:1]), teach(taught, rest[:1]))
	if err != nil {
		return nil, err
	}
	all, err := milliseconds(teach(taught, rest))
	return map[string]float64{"first": times[0], "next": times[1], "mean": all / float64(len(rest))}, err
}

// oneAtATime gives the nDCG@5 of the rest, after many examples are taught at once and one at a time.
func oneAtATime(path, queries string) (any, error) {
	plain, atOnce, examples, err := taughtMany(path, queries)
	if err != nil {
		return nil, err
	}
	singly, err := teachEach(plain, examples[:manyExamples])
	if err != nil {
		return nil, err
	}
	scores := map[string]float64{}
	for name, index := range map[string]*core.Index{"plain": plain, "atOnce": atOnce, "singly": singly} {
		evaluation, err := index.Evaluate(context.Background(), examples[manyExamples:], core.EvaluateOptions{})
		if err != nil {
			return nil, err
		}
		scores[name] = evaluation.Metrics[0].NDCG
	}
	return scores, nil
}
