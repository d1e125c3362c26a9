package align

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/search/rank"
	"github.com/toolsift/toolsift/core/internal/text"
	"github.com/toolsift/toolsift/core/internal/vector"
)

const (
	// What a Favour and a Raise add to a logit when they are made in full.
	favourLift = 4
	raiseLift  = 20
	// Changes smaller than this are left out of a rewrite, as noise.
	leastChange = 0.02
	leastLift   = 0.1 // in logits
)

// Rewriter is the working memory for rewriting queries, for one caller at a time.
type Rewriter struct {
	index                 *index.Index
	ranker, exampleRanker *rank.Searcher
	examples              *exampleSet
	counts                *exampleCounts
	weights               Weights
	independent           bool                    // whether there are weights for the independent edits
	requests              func() map[uint64]int32 // see Policy
	rarest, rarestAsked   float32
	names                 map[int32][]int32

	leftOut int // the example that is being trained on, or noExample

	edits         []Edit
	values        []value
	first         int // where the last edit's values start
	hits          []rank.Hit
	tools         []int32
	pool          pool
	neighbours    []neighbour
	vector        []float32
	exampleVector vector.Query
	plan          rank.Plan
	changes       []Change
}

func newRewriter(ranker *rank.Searcher, m *exampleSet) *Rewriter {
	r := &Rewriter{
		index: ranker.Index, ranker: ranker, exampleRanker: rank.NewSearcher(m.queries, ranker.Model, rank.Keyword), examples: m,
		rarest: ranker.Index.Keywords.Rarest(), rarestAsked: m.queries.Keywords.Rarest(), names: map[int32][]int32{}, leftOut: noExample,
	}
	r.exampleRanker.Accept = r.mayBeNeighbour
	return r
}

// Change is an edit that is made in part: by an amount from 0 to 1.
type Change struct {
	Kind   Kind
	Target int32
	Amount float64
}

// Rewrite returns the policy's mean rewrite of a plan. The results are valid until the next call.
func (r *Rewriter) Rewrite(plan *rank.Plan) (*rank.Plan, []Change) {
	r.changes, r.neighbours = r.changes[:0], r.neighbours[:0]
	for _, record := range r.OwnTools(plan.Text) {
		r.changes = append(r.changes, Change{Pin, record, 1})
	}
	if len(r.weights) > 0 {
		r.findNeighbours(plan)
		r.addRaises(plan)
	}
	if r.independent {
		r.addIndependentChanges(plan)
	}
	return r.apply(plan, r.changes), r.changes
}

func (r *Rewriter) addRaises(plan *rank.Plan) {
	for _, e := range r.listRaises(plan) {
		var lifts [kindCount]float64
		for _, v := range e.features {
			lifts[v.kind] += num.Mul(r.weights[v.feature], v.x)
		}
		for _, kind := range [...]Kind{Raise, Follow} {
			if lifts[kind] > leastLift {
				r.changes = append(r.changes, Change{kind, e.Target, min(lifts[kind]/raiseLift, 1)})
			}
		}
	}
}

// addIndependentChanges makes each edit by as much as its chance has risen over the reference's, times the trust.
func (r *Rewriter) addIndependentChanges(plan *rank.Plan) {
	edits, trust := r.listEdits(plan), r.trust()
	for i := range edits {
		e := &edits[i]
		amount := trust * (r.weights.Chance(e) - reference[e.Kind]) / (1 - reference[e.Kind])
		if amount > leastChange && (e.Kind != Split || amount >= 0.5) {
			r.changes = append(r.changes, Change{e.Kind, e.Target, amount})
		}
	}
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
		case Follow:
			plan.Asks = append(plan.Asks, rank.Ask{Record: c.Target, Later: amount * raiseLift})
		case Favour:
			plan.Asks = append(plan.Asks, rank.Ask{Record: c.Target, Lift: amount * favourLift})
		default:
			plan.Asks = append(plan.Asks, rank.Ask{Record: c.Target, Lift: amount * raiseLift, Pinned: c.Kind == Pin})
		}
	}
	return plan
}

// How like the nearest example a query must be.
const (
	noTrust            = 0.15
	fullTrust          = 0.4
	fullTrustOfFew     = 0.55
	familiarSimilarity = 0.55
)

func (r *Rewriter) bestSimilarity() (similarity float64) {
	for _, n := range r.neighbours {
		similarity = max(similarity, n.similarity)
	}
	return similarity
}

// trust falls to 0 for a query unlike every example, of which the policy has learned nothing. With
// too few examples to validate, it takes more similarity.
func (r *Rewriter) trust() float64 {
	full := fullTrust
	if r.counts.examples < MinToValidate {
		full = fullTrustOfFew
	}
	return max(0, min((r.bestSimilarity()-noTrust)/(full-noTrust), 1))
}

// Familiar reports whether the last query is an example's request, or much like one.
func (r *Rewriter) Familiar() bool {
	return len(r.changes) > 0 && r.changes[0].Kind == Pin || r.bestSimilarity() >= familiarSimilarity
}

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
		case !c.isLarge() || c.Kind == Split:
		case c.Kind == Drop:
			term := plan.Terms[c.Target]
			copy(query[term.Start:term.End], strings.Repeat(" ", term.End-term.Start))
		case c.Kind >= Ask:
			if name := text.Spell(r.index.Names.At(int(c.Target))); !slices.Contains(tail, name) {
				tail = append(tail, name)
			}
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

func (c Change) isLarge() bool {
	if c.Kind == Raise || c.Kind == Follow {
		return c.Amount >= 2.0/raiseLift
	}
	return c.Amount >= 0.3
}

func (r *Rewriter) setWeights(w Weights) { r.weights, r.independent = w, w.hasIndependentEdits() }
