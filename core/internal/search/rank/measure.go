package rank

import (
	"math/bits"

	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// candidate is a record in the pool, with what has been measured of it.
type candidate struct {
	Hit
	server        int
	nameMass      float32 // the IDF of all the words of its name
	ungatedCosine float32

	byKind     [termKindCount]float32 // its keyword score, split by the kind of term
	nameByKind [termKindCount]float32 // the IDF of the terms that are in its name, split likewise
	inName     float32                // that IDF for all the terms that the request asks with
	salient    float32                // its keyword score with each term weighted as the model weighs it
	bestTerm   float32                // the most that one term adds to its keyword score
	clauses    [maxClauses]clauseMatch

	outputs    [usedOutputs]float32 // the network's
	pick       [PickFeatureCount]float32
	firstScore float32 // its probability as the first hit
	unanswered float32 // its keyword score for the terms that no earlier hit has
	chosen     bool
}

// clauseMatch is how well a candidate matches one clause.
type clauseMatch struct {
	cosine, keyword float32
	inName          float32 // the IDF of the clause's terms that are in its name
	closeness       float32 // near 1 only for the few candidates that fit the clause about as well as any
}

// termMatch is a term of the query in a candidate.
type termMatch struct {
	slot  int32
	score float32
}

// poolSummary holds the best values in the pool, which each candidate is compared with.
type poolSummary struct {
	best                   *candidate // by cosine
	cosine, secondCosine   float32
	meanCosine, centrality float32 // the query's mean cosine with the pool, and with all records
	ungatedCosine          float32
	keyword, salient, name float32
	clauses                [maxClauses]clauseMatch
	clauseIDF              [maxClauses]float32
	queryIDF               float32
	possible               float32 // the keyword score of a record that has every word of the query
	rarest                 float32 // the IDF of a word that no record has
	askedTerms             uint64  // the query's terms, but for those of the context and negated ones
}

// keywordFloor is added to the best keyword score before dividing by it, so that a weak best doesn't look strong.
const keywordFloor = 3

// measure compares each candidate with the whole query and with each clause.
func (s *Searcher) measure(p *Plan) {
	s.matchTerms()
	sum := &s.summary
	*sum = poolSummary{best: &s.pool[0], cosine: -2, secondCosine: -2, rarest: s.Index.Keywords.Rarest()}
	s.summariseTerms(p)
	for i := range s.pool {
		c := &s.pool[i]
		c.Keyword, c.Cosine = s.keywords[c.Record], s.Similarity(c.Record)
		c.nameMass = s.Index.Keywords.NameMass(c.Record)
		c.unanswered, c.ungatedCosine = c.Keyword, c.Cosine
		if len(p.ungated) > 0 {
			c.ungatedCosine = s.rescale(s.Index.Vectors.Cosine(p.ungated, int(c.Record)))
		}
		sum.ungatedCosine = num.Larger(sum.ungatedCosine, c.ungatedCosine)
		if c.Cosine > sum.cosine {
			sum.best, sum.cosine, sum.secondCosine = c, c.Cosine, sum.cosine
		} else {
			sum.secondCosine = num.Larger(sum.secondCosine, c.Cosine)
		}
		sum.meanCosine += c.Cosine / float32(len(s.pool))
		sum.keyword, sum.salient = num.Larger(sum.keyword, c.Keyword), num.Larger(sum.salient, c.salient)
		sum.name = num.Larger(sum.name, s.nameShare(c))
		for clause := range p.Clauses {
			own, best := &c.clauses[clause], &sum.clauses[clause]
			own.cosine = c.Cosine
			if clauseVector := p.Clauses[clause].Vector; len(clauseVector) > 0 {
				own.cosine = s.rescale(s.Index.Vectors.Cosine(clauseVector, int(c.Record)))
			}
			best.cosine, best.keyword = num.Larger(best.cosine, own.cosine), num.Larger(best.keyword, own.keyword)
		}
	}
	if len(s.pool) == 1 {
		sum.secondCosine = 0
	}
	if len(s.cosines) > 0 {
		sum.centrality = s.rescale(p.centrality)
	}
	for clause := range p.Clauses {
		s.measureCloseness(clause)
	}
	s.summariseServers()
}

// serverSummary holds the best values among one server's candidates.
type serverSummary struct{ cosine, keyword float32 }

func (s *Searcher) summariseServers() {
	if len(s.servers) != s.Index.ServerLimit() {
		s.servers = make([]serverSummary, s.Index.ServerLimit())
	}
	for i := range s.pool {
		c := &s.pool[i]
		s.servers[c.server] = serverSummary{c.Cosine, c.Keyword}
	}
	for i := range s.pool {
		c := &s.pool[i]
		best := &s.servers[c.server]
		best.cosine, best.keyword = num.Larger(best.cosine, c.Cosine), num.Larger(best.keyword, c.Keyword)
	}
}

func (s *Searcher) summariseTerms(p *Plan) {
	sum := &s.summary
	sum.possible = num.Mul(float32(p.unknown), sum.rarest)
	for i := range s.terms {
		term := &s.terms[i]
		if !term.kind.asks() {
			continue
		}
		sum.askedTerms |= 1 << i
		sum.possible += term.weight
		sum.queryIDF += term.nameIDF()
		for clauses := term.clauses; clauses != 0; clauses &= clauses - 1 {
			sum.clauseIDF[bits.TrailingZeros8(clauses)] += term.nameIDF()
		}
	}
}

// measureCloseness mixes cosine and keywords plainly. It only decides which clause a hit answers.
func (s *Searcher) measureCloseness(clause int) {
	best := &s.summary.clauses[clause]
	bestFit := float32(1e-6)
	for i := range s.pool {
		own := &s.pool[i].clauses[clause]
		own.closeness = num.Larger(0, own.cosine+own.keyword/(2*(best.keyword+keywordFloor)))
		bestFit = num.Larger(bestFit, own.closeness)
	}
	for i := range s.pool {
		own := &s.pool[i].clauses[clause]
		share := own.closeness / bestFit
		own.closeness = (share * share) * (share * share)
	}
}

// matchTerms finds which terms each candidate holds, and where.
func (s *Searcher) matchTerms() {
	s.matches = s.matches[:0]
	for i := range s.terms {
		term := &s.terms[i]
		term.firstMatch = len(s.matches)
		s.postings = s.Index.Keywords.Among(s.postings, term.id, s.slots, len(s.pool))
		for _, posting := range s.postings {
			slot := s.slots[posting.Record] - 1
			c, score := &s.pool[slot], num.Mul(term.weight, posting.Impact())
			s.matches = append(s.matches, termMatch{slot, score})
			var inName float32
			if posting.InName() {
				inName = term.nameIDF()
			}
			c.terms |= 1 << i
			c.byKind[term.kind] += score
			c.nameByKind[term.kind] += inName
			if !term.kind.asks() {
				continue
			}
			c.inName += inName
			c.salient += num.Mul(score, term.salience)
			c.bestTerm = num.Larger(c.bestTerm, score)
			for clauses := term.clauses; clauses != 0; clauses &= clauses - 1 {
				own := &c.clauses[bits.TrailingZeros8(clauses)]
				own.keyword, own.inName = own.keyword+score, own.inName+inName
			}
		}
		term.endMatch = len(s.matches)
	}
}

// nameShare is how much of a candidate's name the request has.
func (s *Searcher) nameShare(c *candidate) float32 {
	return c.inName / (c.nameMass + 1)
}

// Similarity returns the rescaled cosine of a record with the query of the last Rank.
func (s *Searcher) Similarity(record int32) float32 {
	if len(s.cosines) == 0 {
		return 0
	}
	return s.rescale(s.cosines[record])
}

// rescale moves a cosine so that unrelated texts have about 0, whatever the model.
func (s *Searcher) rescale(cosine float32) float32 { return (cosine - s.floor) / (1 - s.floor) }

const (
	minRecordsForFloor = 20
	usualAlikeness     = 0.25 // the mean cosine within one catalog, for a model whose floor is 0
)

// floorOf guesses the floor of the caller's vectors from how alike the records are.
func floorOf(ix *index.Index, model *embed.Model) float32 {
	if model != nil {
		return model.Floor
	}
	if n := float64(ix.Len()); n >= minRecordsForFloor {
		alike := (num.Mul(vector.Dot(ix.Centroid, ix.Centroid), n) - 1) / (n - 1)
		return float32(min(max(0, (alike-usualAlikeness)/(1-usualAlikeness)), 0.9))
	}
	return 0
}
