package rank

// Match tells how sure a search is that some hit serves the request.
type Match uint8

// The degrees of a match.
const (
	NoMatch Match = iota
	WeakMatch
	StrongMatch
)

// minCosine is the least credible cosine.
const minCosine = 0.25

// Match returns that of the last Rank.
func (s *Searcher) Match(p *Plan) Match {
	if len(s.hits) == 0 {
		return NoMatch
	}
	if s.Mode == Vector {
		if s.rescale(s.hits[0].Cosine) < minCosine {
			return WeakMatch
		}
		return StrongMatch
	}
	for i := range s.pool {
		if c := &s.pool[i]; c.Named || s.hasEveryWord(c, p) {
			return StrongMatch
		}
	}
	if p.inOtherLanguage { // the network would take the lack of shared words for a sign that nothing serves
		if s.summary.cosine < s.weakCosine() {
			return WeakMatch
		}
		return StrongMatch
	}
	switch cutoffs := s.Network.cutoffs[s.Profile()]; {
	case s.odds < cutoffs.none:
		return NoMatch
	case s.odds < cutoffs.weak:
		return WeakMatch
	case s.Profile() == TunedTable && s.summary.cosine < minCosine: // a long request shares some words with any catalog
		return WeakMatch
	}
	return StrongMatch
}
