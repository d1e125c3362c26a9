package align

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/search/rank"
	"github.com/toolsift/toolsift/core/internal/text"
)

const (
	favourLift = 0.4 // of the best score
	// Changes smaller than this are left out of a rewrite, as noise.
	leastChange = 0.02
)

// Rewriter is the working memory for rewriting queries, for one caller at a time.
type Rewriter struct {
	index               *index.Index
	ranker, recaller    *rank.Searcher
	memory              *memory
	lessons             *lessons
	weights             Weights
	rarest, rarestAsked float32
	names               map[int32][]int32

	training      int // the example that is being trained on, or nobody
	trainingTerms []int32
	recallsItself bool

	edits      []Edit
	values     []value
	first      int // where the last edit's values start
	hits       []rank.Hit
	tools      []int32
	neighbours []neighbour
	vector     []float32
	plan       rank.Plan
	changes    []Change
}

func newRewriter(ranker *rank.Searcher, m *memory) *Rewriter {
	r := &Rewriter{
		index: ranker.Index, ranker: ranker, recaller: rank.NewSearcher(m.queries, ranker.Model, rank.Keyword), memory: m,
		rarest: ranker.Index.Keywords.Rarest(), rarestAsked: m.queries.Keywords.Rarest(), names: map[int32][]int32{}, training: nobody,
	}
	r.recaller.Accept = r.mayRecall
	return r
}

// Change is an edit that is made in part: by an amount from 0 to 1.
type Change struct {
	Kind   Kind
	Target int32
	Amount float64
}

// Rewrite returns the policy's mean rewrite of a plan, less the reference's: each edit is made by
// as much as the policy has learned to favour it, times the trust in it. The results are valid until the next call.
func (r *Rewriter) Rewrite(plan *rank.Plan) (*rank.Plan, []Change) {
	r.changes = r.changes[:0]
	edits := r.Edits(plan)
	trust := r.trust()
	for i := range edits {
		e := &edits[i]
		amount := trust * (r.weights.Chance(e) - reference[e.Kind]) / (1 - reference[e.Kind])
		if e.Kind == Split && amount < 0.5 || amount < 0 {
			continue
		}
		if amount > leastChange {
			r.changes = append(r.changes, Change{e.Kind, e.Target, amount})
		}
	}
	return r.apply(plan, r.changes), r.changes
}

// Make returns a plan with the taken edits made in full. The results are valid until the next call.
func (r *Rewriter) Make(plan *rank.Plan, edits []Edit, taken Taken) (*rank.Plan, []Change) {
	r.changes = r.changes[:0]
	for _, i := range taken {
		r.changes = append(r.changes, Change{edits[i].Kind, edits[i].Target, 1})
	}
	return r.apply(plan, r.changes), r.changes
}

func (r *Rewriter) apply(original *rank.Plan, changes []Change) *rank.Plan {
	plan := &r.plan
	original.CopyTo(plan)
	for _, c := range changes {
		switch amount := float32(c.Amount); c.Kind {
		case Drop:
			plan.Terms[c.Target].Weight *= 1 - amount
		case Stress:
			plan.Terms[c.Target].Weight *= 1 + amount
		case Split:
			plan.Split(int(c.Target))
		case Add:
			plan.Add(c.Target, amount)
		case Ask:
			plan.Asks = append(plan.Asks, rank.Ask{Record: c.Target, Pull: amount})
		default:
			plan.Asks = append(plan.Asks, rank.Ask{Record: c.Target, Lift: amount * favourLift})
		}
	}
	return plan
}

// How like the nearest example a query must be.
const (
	noTrust          = 0.15
	fullTrust        = 0.4
	fullTrustOfFew   = 0.55
	familiarLikeness = 0.55
)

func (r *Rewriter) likeness() (alike float64) {
	for _, n := range r.neighbours {
		alike = max(alike, n.alike)
	}
	return alike
}

// trust falls to 0 for a query unlike every example, of which the policy has learned nothing. With
// too few examples to validate, it takes more likeness.
func (r *Rewriter) trust() float64 {
	full := fullTrust
	if r.lessons.examples < MinToValidate {
		full = fullTrustOfFew
	}
	return max(0, min((r.likeness()-noTrust)/(full-noTrust), 1))
}

// Familiar reports whether the last query is much like one of the examples.
func (r *Rewriter) Familiar() bool { return r.likeness() >= familiarLikeness }

// Subject returns what a change to a plan is about: words, or a record's id.
func (r *Rewriter) Subject(plan *rank.Plan, c Change) string {
	switch c.Kind {
	case Drop, Stress:
		return plan.Text[plan.Terms[c.Target].Start:plan.Terms[c.Target].End]
	case Split:
		word, _, _ := strings.Cut(plan.Text[c.Target:], " ")
		return word
	case Add:
		return r.index.Keywords.Spelling(c.Target)
	}
	return r.index.IDs.At(int(c.Target))
}

// Phrase writes the larger changes to a plan as a query, as nearly as words can.
func (r *Rewriter) Phrase(plan *rank.Plan, changes []Change) string {
	query, tail := []byte(plan.Text), []string{}
	for _, c := range changes {
		switch {
		case c.Amount < phrasedChange || c.Kind == Split:
		case c.Kind == Drop:
			term := plan.Terms[c.Target]
			copy(query[term.Start:term.End], strings.Repeat(" ", term.End-term.Start))
		case c.Kind == Ask || c.Kind == Favour:
			tail = append(tail, text.Spell(r.index.Names.At(int(c.Target))))
		default:
			tail = append(tail, r.Subject(plan, c))
		}
	}
	phrase := strings.Join(strings.Fields(string(query)), " ")
	if tail = slices.Compact(tail); len(tail) > 0 {
		phrase += " Also: " + strings.Join(tail, "; ")
	}
	return phrase
}

const phrasedChange = 0.3
