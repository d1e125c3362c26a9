package align

import (
	"math"

	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/search/rank"
)

const (
	// cosineSharpness makes the cosineShare signal fall by half for a cosine that is 0.09 under the best.
	cosineSharpness = 8
	// winningMargin, in logits, lets examples that agree put their tool past the best hit, and not just level with it.
	winningMargin = 1
)

// pool is the ranker's view of a query before any rewrite, with the taught tools among its candidates.
type pool struct {
	candidates                        []rank.Candidate
	chances                           map[int32]float64 // the probability that each is the first hit
	demands                           map[int32]float64 // the probability that the first hit needs an id from each
	bestLogit, bestChance, bestCosine float64
}

// measurePool has the ranker score its own candidates, and the tools of the nearest and of the most examples.
func (r *Rewriter) measurePool(plan *rank.Plan) {
	probe := &r.plan
	plan.CopyTo(probe)
	for _, n := range r.neighbours {
		for _, record := range r.examples.gold.At(int(n.example)) {
			probe.Asks = append(probe.Asks, rank.Ask{Record: int32(record)})
		}
	}
	for _, record := range r.counts.commonest {
		if r.toolCount(record) > 0 {
			probe.Asks = append(probe.Asks, rank.Ask{Record: record})
		}
	}
	probe.Asks = probe.Asks[:min(len(probe.Asks), maxAsks)]
	r.ranker.Rank(probe, 1)

	p := &r.pool
	*p = pool{r.ranker.AppendCandidates(p.candidates[:0]), map[int32]float64{}, map[int32]float64{}, math.Inf(-1), 0, 0}
	for _, c := range p.candidates {
		p.bestLogit, p.bestCosine = max(p.bestLogit, float64(c.Logit)), max(p.bestCosine, float64(c.Cosine))
	}
	total := 0.0
	for _, c := range p.candidates {
		total += num.Exp(-p.gap(c))
	}
	for _, c := range p.candidates {
		chance := num.Exp(-p.gap(c)) / total
		p.chances[c.Record], p.bestChance = chance, max(p.bestChance, chance)
		for _, link := range r.index.Links.At(int(c.Record)) {
			p.demands[link.Supplier()] += num.Mul(chance, float64(link.Strength()))
		}
	}
}

// gap is how many logits a candidate is behind the best.
func (p *pool) gap(c rank.Candidate) float64 { return min(p.bestLogit-float64(c.Logit), raiseLift) }

// listRaises returns a Raise for each candidate of the pool, in the pool's order. The result is valid
// until the next call.
func (r *Rewriter) listRaises(plan *rank.Plan) []Edit {
	r.measurePool(plan)
	r.edits, r.values = r.edits[:0], r.values[:0]
	trust, coverage, several := r.trust(), r.coverage(), r.severalShare()
	for _, c := range r.pool.candidates {
		r.edits, r.first = append(r.edits, Edit{Kind: Raise, Target: c.Record}), len(r.values)
		if r.toolCount(c.Record) > 0 {
			support, gap := r.supportOf(c.Record), r.pool.gap(c)
			inputs := r.priorInputs(plan, c, &support)
			r.setFeature(prior, 0, shippedPrior().lift(&inputs, gap))
			near := support.nearest.cosine * support.nearest.cosine
			r.setFeature(nearGap, 0, near*near*support.votes*(gap+winningMargin))
			r.setFeature(vote, 0, coverage*support.votes)
			r.setFeature(nearCount, 0, coverage*saturate(support.count, 2))
			r.setFeature(nearest, 0, num.Mul(2*coverage, near))
		}
		// What follows is learned for this catalog alone, so it fades for a query unlike every example.
		r.setFeature(keywordShare, 0, trust*float64(c.KeywordShare))
		if r.pool.bestCosine > 0 {
			r.setFeature(cosineShare, 0, trust*num.Exp(num.Mul(cosineSharpness, float64(c.Cosine)-r.pool.bestCosine)))
		}
		// These find the other steps of a task, and must not take first place from its main tool.
		takesID := len(r.index.Links.At(int(c.Record))) > 0
		if takesID {
			// Tasks of one shape name different things, so this holds even for a query unlike every example.
			r.setFollowFeature(needsID, 2*max(trust, several)*several)
		}
		// A tool that neither gives nor takes an id is no step of other tasks, however often it is taught.
		if r.index.Links.Supplied(c.Record) > 0 || takesID {
			r.setFollowFeature(companion, 2*trust*r.companionShare(c.Record))
		}
	}
	return r.edits
}

func (r *Rewriter) setFollowFeature(s signal, x float64) {
	if x != 0 {
		r.setFeature(s, 0, x)
		r.values[len(r.values)-1].kind = Follow
	}
}

// coverage is 0 until the examples need half of the catalog, and then rises toward 1. Before that,
// giving the neighbours more weight would cost the many requests whose tools weren't taught.
func (r *Rewriter) coverage() float64 {
	share := float64(len(r.counts.tools)) / float64(r.index.Len())
	return num.Mul(max(0, min(4*(share-0.5), 1)), saturate(len(r.counts.sets), 50))
}

// severalShare is the share of the examples that need more than one tool.
func (r *Rewriter) severalShare() float64 {
	return float64(r.counts.several) / float64(r.counts.examples+1)
}

// saturate maps a count to between 0 and 1, and half to 0.5.
func saturate(count, half int) float64 { return float64(count) / float64(count+half) }
