package align

import (
	"math/rand/v2"
	"slices"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/search/rank"
)

// Target is an index that a policy is made for.
type Target struct {
	Index *index.Index
	Model *embed.Model
	// Stage returns the progress callback of a named stage of the work.
	Stage func(name string) func(done, total int) error
}

// read parses the examples. The caller's vectors count only if every example has one.
func (t Target) read(examples []Example) (*rank.Searcher, []*rank.Plan, error) {
	if len(examples) > MaxExamples {
		return nil, nil, fault.Limit.Errorf("there are %d examples, over the limit of %d", len(examples), MaxExamples)
	}
	ranker, batch := rank.NewSearcher(t.Index, t.Model, rank.Hybrid), 256
	if t.Model != nil {
		batch = t.Model.Batch()
	} else if t.Index.Dims == 0 || slices.ContainsFunc(examples, func(e Example) bool { return len(e.Vector) != t.Index.Dims }) {
		ranker.Mode = rank.Keyword
	}
	step := t.Stage("reading examples")
	plans := make([]*rank.Plan, len(examples))
	for i, example := range examples {
		if t.Model != nil {
			example.Vector = nil
		}
		plans[i] = ranker.Parse(rank.Query{Text: example.Query, Vector: example.Vector}).Clone()
		if i%batch == 0 {
			if err := step(i, len(examples)); err != nil {
				return nil, nil, err
			}
		}
	}
	return ranker, plans, nil
}

func (t Target) trainer(examples []Example, seed uint64) (*Trainer, error) {
	ranker, plans, err := t.read(examples)
	if err != nil {
		return nil, err
	}
	tr, err := NewTrainer(ranker, examples, plans, seed)
	if err == nil {
		tr.step = t.Stage("training")
	}
	return tr, err
}

// NewTrainer returns a Trainer for examples that the ranker has parsed into plans.
func NewTrainer(ranker *rank.Searcher, examples []Example, plans []*rank.Plan, seed uint64) (*Trainer, error) {
	queries, err := indexQueries(examples, plans, ranker.Index.Dims)
	if err != nil {
		return nil, err
	}
	m := &exampleSet{queries, goldOf(ranker.Index, examples)}
	tr := &Trainer{Rewriter: newRewriter(ranker, m), plans: plans, seed: seed, rounds: roundsFor(len(examples)), step: func(int, int) error { return nil }}
	tr.counts = tr.countExamples(nil)
	for example := range examples {
		if len(m.gold.At(example)) > 0 {
			tr.usable = append(tr.usable, example)
		}
	}
	return tr, nil
}

// Train returns the index with a policy trained on examples, or with no policy if there are none.
// It always keeps the examples. It leaves out weights that are clearly worse than none, unless forced.
func (t Target) Train(examples []Example, seed uint64, force bool) (*index.Index, Report, error) {
	if len(examples) == 0 {
		untaught, err := Remove(t.Index)
		return untaught, Report{}, err
	}
	tr, err := t.trainer(examples, seed)
	if err != nil {
		return nil, Report{}, err
	}
	report, err := tr.run()
	if err != nil {
		return nil, report, err
	}
	learned := Portable{map[string]float32{}, examples}
	if force || !report.ClearlyWorse {
		for f, weight := range tr.weights {
			learned.Weights[f.name(t.Index)] = float32(weight)
		}
	}
	var run *training
	if report.Examples >= minToKeepWeights {
		run = &training{seed, uint64(report.Examples), uint64(t.Index.Len()), 0, tr.examples.requestHashes()}
	}
	trained, err := install(t.Index, tr.examples.queries, learned, run)
	return trained, report, err
}

// Apply returns the index with a policy that was trained elsewhere.
func (t Target) Apply(p Portable) (*index.Index, error) {
	if err := p.check(t.Index); err != nil {
		return nil, err
	}
	_, plans, err := t.read(p.Examples)
	if err != nil {
		return nil, err
	}
	queries, err := indexQueries(p.Examples, plans, t.Index.Dims)
	if err != nil {
		return nil, err
	}
	return install(t.Index, queries, p, nil)
}

// Carry returns the index with the policy of the one that it was built from. The examples are
// embedded again only if the model or the analyzer changed.
func (t Target) Carry(old *Policy) (*index.Index, error) {
	if from, to := old.index, t.Index; from.Fingerprint == to.Fingerprint && from.Dims == to.Dims && from.Analyzer == to.Analyzer {
		return install(to, old.examples.queries, old.withoutQueries(), old.training)
	}
	return t.Apply(old.Portable())
}

// Sampler returns a function that draws rewrites of an example from the reference policy, as text.
func (t Target) Sampler(examples []Example, seed uint64) (func(example int) string, error) {
	tr, err := t.trainer(examples, seed)
	if err != nil {
		return nil, err
	}
	tr.countTerms(tr.counts)
	random := rand.New(rand.NewPCG(seed, 0))
	return func(example int) string {
		plan := tr.plans[example]
		edits := tr.Edits(plan)
		_, changes := tr.Make(plan, edits, sampleReference(edits, random))
		return tr.Phrase(plan, changes)
	}, nil
}
