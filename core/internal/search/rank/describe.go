package rank

import (
	"math/bits"

	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// candidate is a record in the pool.
type candidate struct {
	Hit
	whole        float32             // how well it fits the whole query
	fit          [maxClauses]float32 // and each clause
	fresh        float32             // the keyword score of the terms that no earlier hit has
	nameIn       [maxClauses]float32 // the weight of each clause's terms that are in its name
	name         float32             // the share of its name that the query has
	lift         float32             // how far it moves toward liftTo
	liftTo       float32
	sameServer   bool
	supplierOnly bool
	chosen       bool
}

// match is a term of the query in a candidate.
type match struct {
	slot  int32
	score float32
}

// describe scores each candidate against the whole query and against each clause.
func (s *Searcher) describe(p *Plan) {
	w := s.Weights
	s.matchTerms()
	var bestKeyword float32
	var bestInClause [maxClauses]float32
	for i := range s.pool {
		c := &s.pool[i]
		c.Keyword, c.fresh = s.keywords[c.Record], s.keywords[c.Record]
		if c.Keyword > bestKeyword {
			bestKeyword = c.Keyword
		}
		for clause := range p.Clauses {
			if c.fit[clause] > bestInClause[clause] {
				bestInClause[clause] = c.fit[clause]
			}
		}
	}
	var clauseMass [maxClauses]float32
	for _, column := range s.columns {
		for clause := range p.Clauses {
			clauseMass[clause] += num.Mul(min(column.idf, column.weight), float32(column.clauses>>clause&1))
		}
	}
	// Keyword scores count against the best one, but a weak best isn't blown up to look strong.
	e := &s.evidence
	*e = Evidence{Centrality: s.similarity(p.centrality), keywordScale: w.Keyword / (bestKeyword + w.KeywordFloor), Keyword: bestKeyword}
	for i := range s.pool {
		c := &s.pool[i]
		if len(s.cosines) > 0 {
			c.Cosine = s.similarity(s.cosines[c.Record])
		}
		name := c.name / (s.Index.Keywords.NameMass[c.Record] + w.NameFloor)
		words := float32(s.Index.Keywords.Lengths[c.Record])
		blur := words * words / (num.Mul(words, words) + num.Mul(w.Blur, w.Blur) + 1)
		meaning := func(cosine, keywords float32) float32 {
			return cosine + num.Mul(blur, num.Mul(w.Trust, keywords)-cosine)
		}
		c.whole = num.Mul(meaning(c.Cosine, c.Keyword/(bestKeyword+w.KeywordFloor)), w.Vector) + num.Mul(c.Keyword, e.keywordScale) + num.Mul(name, w.Name)
		for clause := range p.Clauses {
			cosine := c.Cosine
			if len(p.Clauses[clause].Vector) > 0 {
				cosine = s.similarity(s.Index.Vectors.Cosine(p.Clauses[clause].Vector, int(c.Record)))
			}
			keywords := c.fit[clause] / (bestInClause[clause] + w.KeywordFloor)
			c.fit[clause] = num.Mul(meaning(cosine, keywords), w.ClauseVector) + num.Mul(keywords, w.ClauseKeyword)
			if shared := c.nameIn[clause]; shared > 0 {
				alike := shared * shared / (max(shared, clauseMass[clause]) * max(shared, s.Index.Keywords.NameMass[c.Record]))
				c.fit[clause] += num.Mul(alike*alike, w.Spelt)
			}
			if cosine > e.ClauseCosine {
				e.ClauseCosine = cosine
			}
		}
		e.Cosine, e.Name, e.Named = max(e.Cosine, c.Cosine), max(e.Name, name), e.Named || c.Named
		e.Complete = e.Complete || p.words > 0 && p.unknown == 0 && c.terms == 1<<len(s.columns)-1
	}
	s.weighCoverage(p)
}

// matchTerms finds which terms each candidate holds. It leaves keyword scores by clause in fit, and
// the IDF of the matched words of the name in name.
func (s *Searcher) matchTerms() {
	s.matches = s.matches[:0]
	slots := s.slots
	for i := range s.columns {
		column := &s.columns[i]
		column.from = len(s.matches)
		s.postings = s.Index.Keywords.Among(s.postings, column.term, slots, len(s.pool))
		for _, posting := range s.postings {
			slot := slots[posting.Record] - 1
			c, score := &s.pool[slot], num.Mul(column.weight, posting.Impact())
			s.matches = append(s.matches, match{slot, score})
			c.terms |= 1 << i
			if posting.InName() {
				c.name += min(column.idf, column.weight)
			}
			for clauses := column.clauses; clauses != 0; clauses &= clauses - 1 {
				clause := bits.TrailingZeros8(clauses)
				if c.fit[clause] += score; posting.InName() {
					c.nameIn[clause] += min(column.idf, column.weight)
				}
			}
		}
		column.to = len(s.matches)
	}
}

// similarity rescales a cosine so that unrelated texts have about 0, whatever the model.
func (s *Searcher) similarity(cosine float32) float32 { return (cosine - s.floor) / (1 - s.floor) }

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

const (
	minRecordsForFloor = 20
	usualAlikeness     = 0.25 // the mean cosine within one catalog, for a model whose floor is 0
)
