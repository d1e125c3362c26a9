package align

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/index/keyword"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/order"
	"github.com/toolsift/toolsift/core/internal/search/rank"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/text"
)

const (
	maxCommonest = 8
	maxNameTerms = 8
	noExample    = -1
)

// exampleSet holds the examples: their queries as a small index of their own, and the records that each needs.
type exampleSet struct {
	queries *index.Index
	gold    section.Lists[uint32]
}

// indexQueries indexes the examples' queries in their order, with the vectors of their plans.
func indexQueries(examples []Example, plans []*rank.Plan, dims int) (*index.Index, error) {
	if !slices.ContainsFunc(plans, func(p *rank.Plan) bool { return len(p.Vector) > 0 }) {
		dims = 0
	}
	return addQueries(index.NewDraft(nil), examples, plans, dims, func(i int) int { return i })
}

// addQueries builds a draft of queries with each example at its place. With no dims, they get no vectors.
func addQueries(draft *index.Draft, examples []Example, plans []*rank.Plan, dims int, place func(int) int) (*index.Index, error) {
	in := index.Input{File: catalog.File{Label: "examples", Data: []byte("[]")}, Kind: catalog.Document, Vectors: map[string][]float32{}, Merge: true}
	for i, example := range examples {
		id := fmt.Sprintf("%07d", place(i))
		line, err := json.Marshal(map[string]string{"id": id, "title": "-", "text": example.Query})
		if err != nil {
			return nil, err
		}
		in.Data = append(in.Data, line...)
		if dims > 0 {
			// A query in a script that the model doesn't know has no vector, and gets one that is like no other.
			values := make([]float32, dims)
			copy(values, floatsOf(nil, plans[i].Vector))
			values[0] += 0.01 // an index takes no zero vector, and this turns no other
			in.Vectors[id] = values
		}
	}
	if err := draft.Add(in); err != nil {
		return nil, err
	}
	return draft.Build(func(int, int) error { return nil })
}

func floatsOf(to []float32, q []int16) []float32 {
	for _, x := range q {
		to = append(to, float32(x))
	}
	return to
}

// askedShare is near 1 for a term that most examples ask with, and 0 for one that at most one does.
func (m *exampleSet) askedShare(term string) float64 {
	at := m.queries.Keywords.OfStem(term)
	if at == keyword.None {
		return 0
	}
	n := float64(m.queries.Len())
	holders := (n+1)/num.Exp(float64(m.queries.Keywords.IDF(at))) - 0.5
	return max(0, holders-1.01) / n
}

// exampleCounts counts what the examples that may be used need.
type exampleCounts struct {
	usable     []bool // nil for all
	examples   int
	several    int // the examples that need more than one tool
	tools      map[int32]int
	companions map[int32]int  // tools, counted only in those examples
	sets       map[string]int // how many examples need each set of tools
	commonest  []int32
	// terms counts those of the tools' names, once for each example. Only the independent edits need it, so countTerms fills it.
	terms map[int32]int
}

func (r *Rewriter) countExamples(usable []bool) *exampleCounts {
	c := &exampleCounts{usable: usable, tools: map[int32]int{}, companions: map[int32]int{}, sets: map[string]int{}}
	for example := range r.examples.gold.Len() {
		gold := r.examples.gold.At(example)
		if len(gold) == 0 || usable != nil && !usable[example] {
			continue
		}
		c.examples++
		c.sets[setKey(gold)]++
		several := r.needsSeveral(example)
		if several {
			c.several++
		}
		for _, record := range gold {
			c.tools[int32(record)]++
			if several {
				c.companions[int32(record)]++
			}
		}
	}
	c.commonest = order.SortFunc(slices.Collect(maps.Keys(c.tools)), func(a, b int32) int { return cmp.Or(c.tools[b]-c.tools[a], int(a-b)) })
	c.commonest = c.commonest[:min(len(c.commonest), maxCommonest)]
	return c
}

func (r *Rewriter) countTerms(c *exampleCounts) {
	c.terms = map[int32]int{}
	for example := range r.examples.gold.Len() {
		for _, term := range r.termsOfExample(example) {
			c.terms[term]++
		}
	}
}

func setKey(records []uint32) string { return string(section.Cast[byte](records)) }

// needsSeveral compares ids, since records of several sources that share an id are one tool to an example.
func (r *Rewriter) needsSeveral(example int) bool {
	gold := r.examples.gold.At(example)
	return r.index.IDs.At(int(gold[0])) != r.index.IDs.At(int(gold[len(gold)-1]))
}

func (r *Rewriter) needs(example int, record int32) bool {
	return example != noExample && slices.Contains(r.examples.gold.At(example), uint32(record))
}

func (r *Rewriter) termsOfExample(example int) (terms []int32) {
	for _, record := range r.examples.gold.At(example) {
		terms = append(terms, r.nameTerms(int32(record))...)
	}
	order.Sort(terms)
	return slices.Compact(terms)
}

func (r *Rewriter) nameTerms(record int32) []int32 {
	terms, known := r.names[record]
	if !known {
		for _, word := range text.Words(r.index.Names.At(int(record))) {
			if term := r.index.Keywords.Term(word); term != keyword.None && len(terms) < maxNameTerms && !slices.Contains(terms, term) {
				terms = append(terms, term)
			}
		}
		r.names[record] = terms
	}
	return terms
}

// While an example is trained on, it is left out of the counts. Otherwise every tool that it needs
// would look taught, and the policy would learn to trust teaching far too much.
func (r *Rewriter) share(count int, own bool) float64 {
	others := r.counts.examples
	if r.leftOut != noExample {
		others--
	}
	if own {
		count--
	}
	return float64(count) / float64(others+1)
}

// toolCount is how many examples need a tool, apart from the one that is left out.
func (r *Rewriter) toolCount(record int32) int {
	if r.needs(r.leftOut, record) {
		return r.counts.tools[record] - 1
	}
	return r.counts.tools[record]
}

func (r *Rewriter) toolShare(record int32) float64 { return r.share(r.toolCount(record), false) }

func (r *Rewriter) companionShare(record int32) float64 {
	return r.share(r.counts.companions[record], r.needs(r.leftOut, record) && r.needsSeveral(r.leftOut))
}

func (r *Rewriter) termShare(term int32) float64 {
	return r.share(r.counts.terms[term], false)
}
