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
	"github.com/toolsift/toolsift/core/internal/search/rank"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/text"
)

const (
	maxNeighbours = 12
	maxCommonest  = 8
	maxNameTerms  = 8
	// The nearest examples share one vote, by a softmax this sharp.
	voteSharpness = 12
	nobody        = -1
)

// memory holds the examples: their queries as a small index of their own, and the records that each needs.
type memory struct {
	queries *index.Index
	gold    section.Lists[uint32]
	served  map[int32]int // for each supplier, how many links lead to it
}

// indexQueries indexes queries in their order, with the vectors of their plans.
func indexQueries(queries []string, plans []*rank.Plan, dims int) (*index.Index, error) {
	in := index.Input{File: catalog.File{Label: "examples", Data: []byte("[]")}, Kind: catalog.Document, Vectors: map[string][]float32{}}
	for i, query := range queries {
		id := fmt.Sprintf("%07d", i)
		line, err := json.Marshal(map[string]string{"id": id, "title": "-", "text": query})
		if err != nil {
			return nil, err
		}
		if in.Data = append(in.Data, line...); len(plans[i].Vector) > 0 {
			in.Vectors[id] = floatsOf(nil, plans[i].Vector[:dims])
			in.Vectors[id][0] += 0.01 // an index takes no zero vector, and this turns no other
		}
	}
	draft := index.NewDraft(nil)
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

func servedBy(ix *index.Index) map[int32]int {
	served := map[int32]int{}
	for _, link := range ix.Links.All() {
		served[link.Supplier()]++
	}
	return served
}

// commonness is near 1 for a term that most examples ask with, and 0 for one that at most one does.
func (m *memory) commonness(term string) float64 {
	at, found := m.queries.Keywords.Terms.Search(term)
	if !found {
		return 0
	}
	n := float64(m.queries.Len())
	holders := (n+1)/num.Exp(float64(m.queries.Keywords.IDF[at])) - 0.5
	return max(0, holders-1.01) / n
}

// lessons counts what the examples that may be used ask for.
type lessons struct {
	usable    []bool // nil for all
	examples  int
	tools     map[int32]int
	terms     map[int32]int // of the tools' names, once for each example
	commonest []int32
}

func (r *Rewriter) countLessons(usable []bool) *lessons {
	l := &lessons{usable: usable, tools: map[int32]int{}, terms: map[int32]int{}}
	for example := range r.memory.gold.Len() {
		if gold := r.memory.gold.At(example); len(gold) > 0 && (usable == nil || usable[example]) {
			l.examples++
			for _, record := range gold {
				l.tools[int32(record)]++
			}
			for _, term := range r.termsOfExample(example) {
				l.terms[term]++
			}
		}
	}
	l.commonest = slices.SortedFunc(maps.Keys(l.tools), func(a, b int32) int { return cmp.Or(l.tools[b]-l.tools[a], int(a-b)) })
	l.commonest = l.commonest[:min(len(l.commonest), maxCommonest)]
	return l
}

func (r *Rewriter) termsOfExample(example int) (terms []int32) {
	for _, record := range r.memory.gold.At(example) {
		terms = append(terms, r.nameTerms(int32(record))...)
	}
	slices.Sort(terms)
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
	others := r.lessons.examples
	if r.training != nobody {
		others--
	}
	if own {
		count--
	}
	return float64(count) / float64(others+1)
}

func (r *Rewriter) toolShare(record int32) float64 {
	return r.share(r.lessons.tools[record], r.training != nobody && slices.Contains(r.memory.gold.At(r.training), uint32(record)))
}

func (r *Rewriter) termShare(term int32) float64 {
	return r.share(r.lessons.terms[term], slices.Contains(r.trainingTerms, term))
}

// neighbour is an example that is like the query.
type neighbour struct {
	example       int32
	cosine, words float64 // each from 0 to 1
	alike         float64 // both together
	say           float64 // its share of the vote
}

func (r *Rewriter) recall(plan *rank.Plan) {
	r.neighbours, r.vector = r.neighbours[:0], r.vector[:0]
	r.recaller.Mode = rank.Keyword
	if len(plan.Vector) > 0 && r.memory.queries.Dims == r.index.Dims {
		r.vector = floatsOf(r.vector, plan.Vector[:r.index.Dims])
		r.recaller.Mode = rank.Hybrid
	}
	own := r.recaller.Parse(rank.Query{Text: plan.Text, Vector: r.vector})
	total := num.Exp(voteSharpness * 0.25) // a vote for no tool, which wins where no example is near
	for _, hit := range r.recaller.Rank(own, maxNeighbours) {
		n := neighbour{example: hit.Record, cosine: float64(max(0, min(hit.Cosine, 1)))}
		for _, term := range r.recaller.Matched(own, &hit) {
			n.words += r.tellingness(term)
		}
		n.words /= n.words + 1
		if n.alike = n.words; len(r.vector) > 0 {
			n.alike = num.Mul(0.7, n.cosine) + num.Mul(0.3, n.words)
		}
		n.say = num.Exp(voteSharpness * n.alike)
		r.neighbours, total = append(r.neighbours, n), total+n.say
	}
	for i := range r.neighbours {
		r.neighbours[i].say /= total
	}
}

// tellingness is highest for a word that few examples have and the catalog lacks, as slang is.
func (r *Rewriter) tellingness(term rank.Term) float64 {
	if term.Origin != rank.Typed {
		return 0
	}
	examples, inCatalog := &r.memory.queries.Keywords, float32(1)
	if at, found := r.index.Keywords.Terms.Search(examples.Terms.At(int(term.ID))); found {
		inCatalog = r.index.Keywords.IDF[at] / r.rarest
	}
	return float64(num.Mul(inCatalog*inCatalog, min(1, (examples.IDF[term.ID]+1)/r.rarestAsked)))
}

func (r *Rewriter) mayRecall(example int32) bool {
	return (r.lessons.usable == nil || r.lessons.usable[example]) && (int(example) != r.training || r.recallsItself) &&
		slices.ContainsFunc(r.memory.gold.At(int(example)), func(record uint32) bool { return r.ranker.Accepts(int32(record)) })
}
