package rank

import (
	"math/bits"

	"github.com/toolsift/toolsift/core/internal/model/tensor"
	"github.com/toolsift/toolsift/core/internal/num"
)

// The pick features describe a candidate in the light of the hits before it.
const (
	newWords     = iota // its keyword share for the terms that no earlier hit has
	openClause          // how well it fits a clause that no earlier hit answers
	sameServer          // as the first hit
	likeAHit            // its highest cosine with an earlier hit
	hitsBefore          // how many there are
	suppliesAHit        // it finds an id that an earlier hit needs
	// PickFeatureCount is how many there are.
	PickFeatureCount
)

const (
	// After this many picks the pick features stop changing, which bounds the cost of a large k.
	maxUpdates = 12
	// namedBonus puts a record that the query names clear of the probabilities.
	namedBonus = 1
)

// pickState is what the picks so far have settled.
type pickState struct {
	count int
	open  [maxClauses]float32 // how far each clause is still unanswered, from 1 to 0
}

// pickHits picks hits one at a time. A hit's score is the probability that it is needed.
func (s *Searcher) pickHits(p *Plan, k int) {
	s.startPicks(p)
	for len(s.hits) < k {
		next := s.likeliest()
		if s.addPrerequisite(next) {
			continue
		}
		if next == nil {
			break
		}
		s.hits = append(s.hits, next.Hit)
		if !p.givesID {
			s.notePrerequisites(next.Hit)
		}
		if len(s.hits) < k {
			s.notePick(p, next)
		}
	}
	for i := range s.hits {
		hit := &s.hits[i]
		if hit.Pinned {
			hit.Score = 1
		}
		hit.Score += oneIf(hit.Named) * namedBonus
		if i > 0 {
			hit.Score = min(hit.Score, s.hits[i-1].Score)
		}
	}
}

func (s *Searcher) startPicks(p *Plan) {
	s.picks, s.wanted = pickState{}, s.wanted[:0]
	for clause := range p.Clauses {
		s.picks.open[clause] = oneIf(!p.Clauses[clause].Aside)
	}
	s.assignClauses(p)
	s.odds = s.updateScores()
	// Asks reorder the candidates. They don't make it likelier that one of them serves.
	if len(p.Asks) > 0 {
		s.grantAsks(p.Asks)
		s.updateScores()
	}
	for i := range s.pool {
		s.pool[i].firstScore = s.pool[i].Score
	}
}

// updateScores turns logits into probabilities, by a softmax that also has a logit of 0 for "no more
// is needed". It returns the odds that some candidate is needed.
func (s *Searcher) updateScores() float32 {
	s.logits = s.logits[:0]
	for i := range s.pool {
		s.logits = append(s.logits, s.logitOf(&s.pool[i]))
	}
	var total float32
	s.logits, total = tensor.Exponentials(s.logits)
	// The first hit is scored as if the request had a match. Whether it has one is reported apart.
	divisor := total + oneIf(s.picks.count > 0)
	for i := range s.pool {
		s.pool[i].Score = s.logits[i] / divisor
	}
	return total
}

func (s *Searcher) logitOf(c *candidate) float32 {
	switch {
	case c.chosen:
		return -100
	case s.picks.count == 0:
		return c.outputs[0] + c.Asked
	}
	logit := c.outputs[1] + c.Asked
	for i, x := range &c.pick {
		logit += num.Mul(c.outputs[2+i], x)
	}
	return logit
}

func (s *Searcher) likeliest() *candidate {
	var best *candidate
	for i := range s.pool {
		if c := &s.pool[i]; !c.chosen && (best == nil || c.beats(best)) {
			best = c
		}
	}
	return best
}

func (c *candidate) beats(other *candidate) bool {
	if c.Pinned != other.Pinned {
		return c.Pinned
	}
	if c.Named != other.Named {
		return c.Named
	}
	return c.Score > other.Score || c.Score == other.Score && c.Record < other.Record
}

// notePick updates every candidate's pick features and score for one more hit.
func (s *Searcher) notePick(p *Plan, hit *candidate) {
	hit.chosen = true
	s.picks.count++
	if s.picks.count > maxUpdates {
		return
	}
	s.noteAnsweredTerms(hit)
	for clause := range p.Clauses {
		s.picks.open[clause] *= 1 - hit.clauses[clause].closeness
	}
	s.assignClauses(p)
	for _, link := range s.Index.Links.At(int(hit.Record)) {
		if slot := s.slots[link.Supplier()]; slot > 0 && !p.givesID {
			feature := &s.pool[slot-1].pick[suppliesAHit]
			*feature = num.Larger(*feature, link.Strength())
		}
	}
	if len(s.cosines) > 0 {
		s.hitVector = s.Index.Vectors.RowAsQuery(s.hitVector, int(hit.Record))
	}
	for i := range s.pool {
		c := &s.pool[i]
		c.pick[newWords] = c.unanswered / (s.summary.keyword + keywordFloor)
		c.pick[hitsBefore] = saturate(float32(s.picks.count-1), 2)
		if s.picks.count == 1 {
			c.pick[sameServer] = oneIf(c.server == hit.server)
		}
		if len(s.cosines) > 0 {
			c.pick[likeAHit] = num.Larger(c.pick[likeAHit], s.rescale(s.Index.Vectors.Cosine(s.hitVector, int(c.Record))))
		}
	}
	s.updateScores()
}

// assignClauses finds the clause that each candidate would answer, preferring those still open.
func (s *Searcher) assignClauses(p *Plan) {
	const answeredShare = 0.5
	for i := range s.pool {
		c := &s.pool[i]
		bestFit := float32(-1)
		c.pick[openClause] = 0
		for clause := 0; clause < len(p.Clauses) && len(p.Clauses) > 1; clause++ {
			closeness, open := c.clauses[clause].closeness, s.picks.open[clause]
			c.pick[openClause] = num.Larger(c.pick[openClause], closeness*open)
			if fit := closeness * (answeredShare + open); fit > bestFit {
				bestFit, c.Clause = fit, clause
			}
		}
	}
}

// noteAnsweredTerms lowers the unanswered keyword scores by how strongly a hit holds each term.
func (s *Searcher) noteAnsweredTerms(hit *candidate) {
	slot := s.slots[hit.Record] - 1
	for terms := hit.terms; terms != 0; terms &= terms - 1 {
		term := &s.terms[bits.TrailingZeros64(terms)]
		matches := s.matches[term.firstMatch:term.endMatch]
		var strength float32
		for _, m := range matches {
			if m.slot == slot {
				strength = m.score / term.weight
			}
		}
		if more := strength - term.answered; more > 0 {
			term.answered = strength
			for _, m := range matches {
				s.pool[m.slot].unanswered -= num.Mul(m.score, more)
			}
		}
	}
}

// appendRest continues past the pool, in order of a plain mix of cosine and keywords.
func (s *Searcher) appendRest(k int) {
	s.scores = num.Zeroed(s.scores, s.Index.Len())
	floor, perBest := float32(0), 1/(s.summary.keyword+keywordFloor)
	for record, score := range s.keywords {
		s.scores[record] = score * perBest
	}
	for record, cosine := range s.cosines {
		s.scores[record], floor = s.scores[record]+s.rescale(cosine), -1e9
	}
	for _, hit := range s.hits {
		s.scores[hit.Record] = floor
	}
	for _, next := range s.best(s.scores, k-len(s.hits), floor) {
		s.hits = append(s.hits, s.hitOutsidePool(next.record))
	}
}

func (s *Searcher) hitOutsidePool(record int32) Hit {
	return Hit{Record: record, Keyword: s.keywords[record], Cosine: s.Similarity(record), Clause: -1, Supplies: -1, outsidePool: true}
}
