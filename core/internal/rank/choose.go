package rank

import (
	"math"
	"math/bits"

	"github.com/toolsift/toolsift/core/internal/num"
)

// maxChosen bounds the picking, whose cost grows with the square of the hits.
const maxChosen = 30

// choose picks hits one by one. Each pick makes its clause and its terms less urgent, and draws in
// the tools that it needs.
func (s *Searcher) choose(p *Plan, k int) {
	w := s.Weights
	var best, handicap [maxClauses]float32
	for clause := range p.Clauses {
		for i := range s.pool {
			if fit := s.pool[i].fit[clause]; fit > best[clause] {
				best[clause] = fit
			}
		}
		handicap[clause] = w.ClauseBest * best[clause]
	}
	var topBest float32
	for _, b := range best {
		topBest = max(topBest, b)
	}
	base := num.Mul(w.ClauseBest, topBest) // keeps scores from going negative

	for len(s.hits) < k {
		var next *candidate
		for i := range s.pool {
			c := &s.pool[i]
			if c.chosen || len(s.hits) >= maxChosen && !c.Named {
				continue
			}
			s.rescore(c, handicap[:len(p.Clauses)], base)
			if (!c.supplierOnly || c.lift > 0) && (next == nil || c.beats(next)) {
				next = c
			}
		}
		if next == nil {
			break
		}
		next.chosen = true
		s.hits = append(s.hits, next.Hit)
		for clause := range p.Clauses {
			if fit := next.fit[clause]; fit > 0 && len(p.Clauses) > 1 {
				share := fit / best[clause]
				handicap[clause] += num.Mul(w.Covered, share*share*share*share)
			}
		}
		s.noteChosen(next)
		if !p.givesID {
			s.liftSuppliers(next)
		}
	}
	s.orderScores()
}

func (s *Searcher) rescore(c *candidate, handicap []float32, base float32) {
	fit := float32(-math.MaxFloat32)
	for clause, less := range handicap {
		if c.fit[clause]-less > fit {
			fit, c.Clause = c.fit[clause]-less, clause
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
