package rank

import (
	"slices"

	"github.com/toolsift/toolsift/core/internal/index/link"
	"github.com/toolsift/toolsift/core/internal/num"
)

// A prerequisite is a tool that finds an id which a hit needs. Its probability is that of all the
// candidates that need it, times the strength of their links.
const (
	// A candidate this likely, as the first hit or as the next, is a direct hit and comes before every prerequisite.
	directHit = 0.2
	// A prerequisite is added if it is likely, or if it is possible and clearly likelier than the next candidate.
	likelyPrerequisite   = 0.25
	possiblePrerequisite = 0.08
	clearlyLikelier      = 1.5
)

// wantedTool is a prerequisite that isn't a hit yet.
type wantedTool struct {
	record, neededBy int32
	probability      float32
}

// notePrerequisites notes, for each need of a hit that no hit meets yet, the likeliest supplier.
func (s *Searcher) notePrerequisites(hit Hit) {
	links := s.Index.Links.At(int(hit.Record))
	for len(links) > 0 {
		end := 1
		for end < len(links) && links[end].Need() == links[0].Need() {
			end++
		}
		if supplier, found := s.likeliestSupplier(links[:end]); found {
			probability := num.Larger(s.demandFor(supplier.Supplier()), num.Mul(hit.Score, supplier.Strength()))
			s.wanted = append(s.wanted, wantedTool{supplier.Supplier(), hit.Record, probability})
		}
		links = links[end:]
	}
}

// demandFor sums over the pool, since it can be unsure which tool serves and yet sure what they all need.
func (s *Searcher) demandFor(supplier int32) (probability float32) {
	for i := range s.pool {
		c := &s.pool[i]
		for _, l := range s.Index.Links.At(int(c.Record)) {
			if l.Supplier() == supplier {
				probability += num.Mul(c.firstScore, l.Strength())
				break
			}
		}
	}
	return probability
}

// likeliestSupplier chooses among the links of one need, by their strength and their fit to the query.
func (s *Searcher) likeliestSupplier(links []link.Link) (best link.Link, found bool) {
	var bestFit float32
	for _, l := range links {
		record := l.Supplier()
		if s.isHit(record) {
			return 0, false
		}
		fit := l.Strength() + s.Similarity(record) + s.keywords[record]/(2*(s.summary.keyword+keywordFloor))
		if s.Accepts(record) && (!found || fit > bestFit) {
			best, bestFit, found = l, fit, true
		}
	}
	return best, found
}

func (s *Searcher) isHit(record int32) bool {
	return slices.ContainsFunc(s.hits, func(hit Hit) bool { return hit.Record == record })
}

// addPrerequisite makes the likeliest prerequisite the next hit, unless next is a direct hit.
func (s *Searcher) addPrerequisite(next *candidate) bool {
	if next != nil && (next.Pinned || next.Named || num.Larger(next.Score, next.firstScore) >= directHit) {
		return false
	}
	var best wantedTool
	for _, wanted := range s.wanted {
		if wanted.probability > best.probability && !s.isHit(wanted.record) {
			best = wanted
		}
	}
	needed := float32(possiblePrerequisite)
	if next != nil {
		needed = min(likelyPrerequisite, num.Larger(needed, clearlyLikelier*next.Score))
	}
	if best.probability < needed {
		return false
	}
	hit := s.hitOutsidePool(best.record)
	if slot := s.slots[best.record]; slot > 0 {
		hit, s.pool[slot-1].chosen = s.pool[slot-1].Hit, true
	}
	hit.Score, hit.Supplies = min(best.probability, 1), best.neededBy
	s.hits = append(s.hits, hit)
	s.notePrerequisites(hit)
	return true
}
