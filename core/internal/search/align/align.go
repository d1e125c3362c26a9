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

// read parses the examples, and indexes their queries. The caller's vectors count only if every example has one.
func (t Target) read(examples []Example) (*rank.Searcher, []*rank.Plan, *index.Index, error) {
	if len(examples) > MaxExamples {
		return nil, nil, nil, fault.Limit.Errorf("there are %d examples, over the limit of %d", len(examples), MaxExamples)
	}
	ranker, batch := rank.NewSearcher(t.Index, t.Model, rank.Hybrid), 256
	if t.Model != nil {
		batch = t.Model.Batch()
	} else if t.Index.Dims == 0 || slices.ContainsFunc(examples, func(e Example) bool { return len(e.Vector) != t.Index.Dims }) {
		ranker.Mode = rank.Keyword
	}
	step := t.Stage("reading examples")
	plans, texts := make([]*rank.Plan, len(examples)), make([]string, len(examples))
	for i, example := range examples {
		if t.Model != nil {
			example.Vector = nil
		}
		if plans[i], texts[i] = ranker.Parse(rank.Query{Text: example.Query, Vector: example.Vector}).Clone(), example.Query; i%batch == 0 {
			if err := step(i, len(examples)); err != nil {
				return nil, nil, nil, err
			}
		}
	}
	queries, err := indexQueries(texts, plans, t.Index.Dims)
	return ranker, plans, queries, err
}

func (t Target) trainer(examples []Example, seed uint64) (*trainer, error) {
	ranker, plans, queries, err := t.read(examples)
	if err != nil {
		return nil, err
	}
	m := &memory{queries, goldOf(t.Index, examples), servedBy(t.Index)}
	tr := &trainer{Rewriter: newRewriter(ranker, m), plans: plans, seed: seed, step: t.Stage("training")}
	for example := range examples {
		if len(m.gold.At(example)) > 0 {
			tr.usable = append(tr.usable, example)
		}
	}
	return tr, nil
}

// Train returns the index with a policy trained on examples, of which at least one names a record of it.
func (t Target) Train(examples []Example, seed uint64) (*index.Index, Report, error) {
	tr, err := t.trainer(examples, seed)
	if err != nil {
		return nil, Report{}, err
	}
	report, err := tr.run()
	if err != nil {
		return nil, report, err
	}
	learned := Portable{map[string]float32{}, examples}
	for f, weight := range tr.weights {
		// Records of several sources may share an id, and so a name. Taking the larger keeps map order out of it.
		if old, shared := learned.Weights[f.name(t.Index)]; !shared || float32(weight) > old {
			learned.Weights[f.name(t.Index)] = float32(weight)
		}
	}
	trained, err := install(t.Index, tr.memory.queries, learned)
	return trained, report, err
}

// Apply returns the index with a policy that was trained elsewhere.
func (t Target) Apply(p Portable) (*index.Index, error) {
	if err := p.check(t.Index); err != nil {
		return nil, err
	}
	_, _, queries, err := t.read(p.Examples)
	if err != nil {
		return nil, err
	}
	return install(t.Index, queries, p)
}

// Carry returns the index with the policy of the one that it was built from. The examples are
// embedded again only if the model or the analyzer changed.
func (t Target) Carry(old *Policy) (*index.Index, error) {
	if from, to := old.index, t.Index; from.Fingerprint == to.Fingerprint && from.Dims == to.Dims && from.Analyzer == to.Analyzer {
		return install(to, old.memory.queries, old.Portable())
	}
	return t.Apply(old.Portable())
}

// Sampler returns a function that draws rewrites of an example from the reference policy, as text.
func (t Target) Sampler(examples []Example, seed uint64) (func(example int) string, error) {
	tr, err := t.trainer(examples, seed)
	if err != nil {
		return nil, err
	}
	tr.lessons = tr.countLessons(nil)
	random := rand.New(rand.NewPCG(seed, 0))
	return func(example int) string {
		plan := tr.plans[example]
		edits := tr.Edits(plan)
		_, changes := tr.Make(plan, edits, sampleReference(edits, random))
		return tr.Phrase(plan, changes)
	}, nil
}
