package align

import (
	"slices"
	"strings"
	"sync"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/index/keyword"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/order"
	"github.com/toolsift/toolsift/core/internal/search/rank"
	"github.com/toolsift/toolsift/core/internal/section"
)

const (
	idSeparator = "\x00"
	maxWeight   = 1e4
)

var kindNames = [kindCount]string{"drop", "stress", "split", "add", "ask", "favour", "raise", "follow", "pin"}

func (k Kind) String() string { return kindNames[k] }

// Example is a query and the ids of the records that it needs.
type Example struct {
	Query  string    `json:"query"`
	Gold   []string  `json:"gold"`
	Vector []float32 `json:"-"` // the caller's
}

// Portable is a policy in terms that any catalog and any model can use.
type Portable struct {
	Weights  map[string]float32 // such as "ask.vote", "drop.term:pleas" and "ask.tool:send_email"
	Examples []Example
}

// Policy is the policy of an open index. It is safe for concurrent use.
type Policy struct {
	index    *index.Index
	examples *exampleSet
	counts   *exampleCounts
	weights  Weights
	names    section.Strings // every weight, even of terms and tools that this catalog lacks
	values   []float32
	goldIDs  section.Strings
	training *training // nil if the weights can't be kept
	// requests maps the requestHash of each example to its place. The first search makes it.
	requests func() map[uint64]int32
}

// Get returns the policy of an index, or nil.
func Get(ix *index.Index) (*Policy, error) {
	f := ix.Learned
	stored, found := f.Find("QMEM")
	if !found {
		return nil, nil
	}
	queries, err := index.OpenRecords(stored)
	if !f.Check(err == nil, "QMEM") {
		return nil, f.Err()
	}
	p := &Policy{index: ix, names: f.GetStrings("QKEY", section.AnyLength), goldIDs: f.GetStrings("QIDS", queries.Len()), weights: Weights{}}
	p.values = section.Get[float32](f, "QVAL", p.names.Len())
	p.examples = &exampleSet{queries, section.GetLists[uint32](f, "QGLD", queries.Len())}
	f.Check(section.Below(p.examples.gold.All(), ix.Len()), "QGLD")
	p.training = getTraining(f, queries.Len())
	if !f.Check(num.Finite(p.values), "QVAL") {
		return nil, f.Err()
	}
	for i, value := range p.values {
		features, _ := featuresNamed(ix, p.names.At(i))
		for _, named := range features {
			p.weights[named] = float64(value)
		}
	}
	p.requests = sync.OnceValue(p.placesByRequest)
	counter := newRewriter(rank.NewSearcher(ix, nil, rank.Keyword), p.examples)
	p.counts = counter.countExamples(nil)
	if p.weights.hasIndependentEdits() {
		counter.countTerms(p.counts)
	}
	return p, nil
}

// Rewriter returns working memory that rewrites for a searcher of the policy's index.
func (p *Policy) Rewriter(ranker *rank.Searcher) *Rewriter {
	r := newRewriter(ranker, p.examples)
	r.counts, r.requests = p.counts, p.requests
	r.setWeights(p.weights)
	return r
}

// Size returns how many examples and weights the policy has, and how many examples fit this catalog.
func (p *Policy) Size() (examples, usable, weights int) {
	return p.goldIDs.Len(), p.counts.examples, len(p.values)
}

// Portable returns what the policy has learned.
func (p *Policy) Portable() Portable {
	out, queries := p.withoutQueries(), p.examples.queries
	for i := range out.Examples {
		example := &out.Examples[i]
		example.Query = p.examples.query(i)
		if p.index.Model == "" && queries.Dims > 0 {
			example.Vector = make([]float32, queries.Dims)
			queries.Vectors.AddTo(example.Vector, i, 1)
		}
	}
	return out
}

// withoutQueries returns the weights and each example's ids, which is all that install reads.
func (p *Policy) withoutQueries() Portable {
	out := Portable{Weights: map[string]float32{}}
	for i, value := range p.values {
		out.Weights[p.names.At(i)] = value
	}
	for i := range p.goldIDs.Len() {
		out.Examples = append(out.Examples, Example{Gold: strings.Split(p.goldIDs.At(i), idSeparator)})
	}
	return out
}

func (f feature) name(ix *index.Index) string {
	name := f.kind.String() + "." + signalNames[f.signal]
	switch f.signal {
	case ofTheTerm:
		return name + ":" + ix.Keywords.Stem(f.of)
	case ofTheTool:
		return name + ":" + ix.IDs.At(int(f.of))
	}
	return name
}

// featuresNamed returns no features for a term or a tool that the index lacks.
func featuresNamed(ix *index.Index, name string) (features []feature, wellFormed bool) {
	head, of, _ := strings.Cut(name, ":")
	kindName, signalName, _ := strings.Cut(head, ".")
	kind, s := slices.Index(kindNames[:Pin], kindName), slices.Index(signalNames[:], signalName)
	if kind < 0 || s < 0 {
		return nil, false
	}
	first, end := 0, 1
	switch signal(s) {
	case ofTheTerm:
		term := ix.Keywords.OfStem(of)
		if term == keyword.None {
			return nil, true
		}
		first, end = int(term), int(term)+1
	case ofTheTool:
		first, end = ix.Resolve(of)
	}
	for at := first; at < end; at++ {
		features = append(features, feature{Kind(kind), signal(s), int32(at)})
	}
	return features, true
}

func (p Portable) check(ix *index.Index) error {
	for name, value := range p.Weights {
		if _, wellFormed := featuresNamed(ix, name); !wellFormed || !(value >= -maxWeight && value <= maxWeight) {
			return fault.Invalid.Errorf("the policy's weight %.80q is unknown or out of range", name)
		}
	}
	return nil
}

func goldOf(ix *index.Index, examples []Example) section.Lists[uint32] {
	gold := make([][]uint32, len(examples))
	for i, example := range examples {
		for _, id := range example.Gold {
			for record, end := ix.Resolve(id); record < end; record++ {
				gold[i] = append(gold[i], uint32(record))
			}
		}
		slices.Sort(gold[i])
		gold[i] = slices.Compact(gold[i])
	}
	return section.ListsOf(gold)
}

func install(ix, queries *index.Index, p Portable, run *training) (*index.Index, error) {
	return ix.With(index.SearchPolicyPrefix, func(w *section.Writer) {
		section.Put(w, "QMEM", queries.Bytes())
		w.PutStrings("QIDS", len(p.Examples), func(i int) string { return strings.Join(p.Examples[i].Gold, idSeparator) })
		section.PutLists(w, "QGLD", len(p.Examples), goldOf(ix, p.Examples).At)
		names := order.Keys(p.Weights)
		values := make([]float32, len(names))
		for i, name := range names {
			values[i] = p.Weights[name]
		}
		w.PutStrings("QKEY", len(names), func(i int) string { return names[i] })
		section.Put(w, "QVAL", values)
		if run != nil {
			run.put(w)
		}
	})
}

// Remove returns an index without its policy.
func Remove(ix *index.Index) (*index.Index, error) {
	return ix.With(index.SearchPolicyPrefix, func(*section.Writer) {})
}
