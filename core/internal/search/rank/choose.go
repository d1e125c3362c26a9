package rank

import (
	"math"
	"math/bits"

	"github.com/toolsift/toolsift/core/internal/num"
)

// maxChosen bounds the picking, whose cost grows with the square of the hits.
const maxChosen = 30

// intent is the state of one clause while hits are picked.
type intent struct {
	best     float32 // the best fit of any candidate
	handicap float32
	urgency  float32 // grows while it waits for a hit
	open     float32 // how far it is still unanswered, from 1 to 0
}

// closeness is near 1 only for the few candidates that fit a clause about as well as any does.
func (in *intent) closeness(fit float32) float32 {
	if fit <= 0 {
		return 0
	}
	share := fit / in.best
	return num.Mul(share*share, share*share)
}

// choose picks hits one by one. Each pick makes its clause and its terms less urgent, and draws in
// the tools that it needs.
func (s *Searcher) choose(p *Plan, k int) {
	w := s.Weights
	intents := make([]intent, len(p.Clauses), maxClauses)
	var base float32 // keeps scores from going negative
	for clause := range intents {
		in := &intents[clause]
		for i := range s.pool {
			if fit := s.pool[i].fit[clause]; fit > in.best {
				in.best = fit
			}
		}
		in.handicap, in.open = num.Mul(w.ClauseBest, in.best), 1
		if base = max(base, in.handicap); p.Clauses[clause].Aside {
			in.handicap, in.open = in.handicap+w.Aside, 0
		}
	}

	if len(p.Asks) > 0 {
		s.grantAsks(p.Asks, intents, base)
	}
	for len(s.hits) < k {
		var next *candidate
		for i := range s.pool {
			c := &s.pool[i]
			if c.chosen || len(s.hits) >= maxChosen && !c.Named {
				continue
			}
			s.rescore(c, intents, base)
			if (!c.supplierOnly || c.lift > 0) && (next == nil || c.beats(next)) {
				next = c
			}
		}
		if next == nil {
			break
		}
		next.chosen = true
		s.hits = append(s.hits, next.Hit)
		for clause := 0; clause < len(intents) && len(intents) > 1; clause++ {
			in := &intents[clause]
			closeness := in.closeness(next.fit[clause])
			in.handicap += num.Mul(w.Covered, closeness)
			in.open *= 1 - closeness
			in.urgency = w.Waiting * float32(len(s.hits)) * in.open * in.best
		}
		s.noteChosen(next)
		if !p.givesID {
			s.liftSuppliers(next)
		}
	}
	s.orderScores()
}

func (s *Searcher) rescore(c *candidate, intents []intent, base float32) {
	fit := float32(-math.MaxFloat32)
	for clause := range intents {
		in := &intents[clause]
		own := c.fit[clause] - in.handicap
		if in.urgency > 0 {
			own += num.Mul(in.urgency, in.closeness(c.fit[clause]))
		}
		if own > fit {
			fit, c.Clause = own, clause
		}
	}
	c.Score = base + c.whole + fit + num.Mul(c.fresh, s.Weights.Fresh*s.evidence.keywordScale)
	if c.sameServer {
		c.Score += s.Weights.Server
	}
	if c.lift > 0 && c.liftTo > c.Score {
		c.Score += num.Mul(c.lift, c.liftTo-c.Score)
	}
}

func (c *candidate) beats(other *candidate) bool {
	if c.Named != other.Named {
		return c.Named
	}
	return c.Score > other.Score || c.Score == other.Score && c.Record < other.Record
}

func (s *Searcher) noteChosen(chosen *candidate) {
	for terms := chosen.terms; terms != 0; terms &= terms - 1 {
		column := &s.columns[bits.TrailingZeros64(terms)]
		matches := s.matches[column.from:column.to]
		var found float32
		for _, m := range matches {
			if &s.pool[m.slot] == chosen {
				found = m.score / column.weight
			}
		}
		if more := found - column.alreadyFound; more > 0 {
			column.alreadyFound = found
			for _, m := range matches {
				s.pool[m.slot].fresh -= num.Mul(m.score, more)
			}
		}
	}
	// Tools of one server are made to be used together.
	if server := s.Index.ServerOf[chosen.Record]; s.Index.Servers() > 1 && s.Index.ToolCount > 0 && len(s.hits) <= 2 {
		for i := range s.pool {
			if c := &s.pool[i]; s.Index.ServerOf[c.Record] == server {
				c.sameServer = true
			}
		}
	}
}

// liftSuppliers lifts, for each need of a hit that no hit meets yet, the likeliest supplier.
func (s *Searcher) liftSuppliers(chosen *candidate) {
	links := s.Index.Links.At(int(chosen.Record))
	for len(links) > 0 {
		var likeliest *candidate
		var lift float32
		met := false
		for need := links[0].Need(); len(links) > 0 && links[0].Need() == need; links = links[1:] {
			if slot := s.slots[links[0].Supplier()]; slot > 0 {
				c, strength := &s.pool[slot-1], links[0].Strength()
				if met = met || c.chosen; likeliest == nil || strength+c.whole > lift+likeliest.whole {
					likeliest, lift = c, strength
				}
			}
		}
		if met || likeliest == nil {
			continue
		}
		// The further down a hit is, the less sure it is that its needs matter.
		lift = min(1, lift*s.Weights.Lift/(1+num.Mul(s.Weights.LiftDecay, float32(len(s.hits)-1))))
		if lift > likeliest.lift {
			likeliest.lift, likeliest.liftTo, likeliest.Supplies = lift, max(likeliest.liftTo, chosen.Score), chosen.Record
		}
	}
}

// orderScores makes the scores fall as the ranks do, with named hits clear of the rest.
func (s *Searcher) orderScores() {
	for i := range s.hits {
		hit := &s.hits[i]
		if hit.Named {
			hit.Score += namedBonus
		}
		if i > 0 {
			hit.Score = min(hit.Score, s.hits[i-1].Score)
		}
	}
}

const namedBonus = 10
