package rank

import (
	"slices"

	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/text"
)

const (
	// Words this short, such as "de" and "en", match the records only by chance.
	shortWordBytes = 3
	// What a cosine of 1, and the best keyword score, add to the logit of a query in another language.
	meaningScale, keywordScale = 20, 2
)

// detectLanguage marks a query of which most words are in no record as being in another language. It
// takes back such a query's corrections, since the Italian "comprare" is then no misspelling of "compare".
func (p *Plan) detectLanguage() {
	isCorrected, corrected := func(term Term) bool { return term.Origin == Corrected }, 0
	for _, term := range p.Terms {
		if isCorrected(term) {
			corrected++
		}
	}
	p.inOtherLanguage = 2*(p.unknown+corrected) > p.words
	if p.inOtherLanguage {
		p.Terms = slices.DeleteFunc(p.Terms, func(term Term) bool {
			isShort := term.End-term.Start <= shortWordBytes && !term.isValue
			return isShort || isCorrected(term)
		})
		p.unknown += corrected
	}
}

// scoreByMeaning replaces the network's outputs, since it learned only from English requests.
func (s *Searcher) scoreByMeaning() {
	for i := range s.pool {
		c := &s.pool[i]
		keywords := c.Keyword / (s.summary.keyword + keywordFloor)
		logit := num.Mul(meaningScale, c.Cosine-minCosine) + num.Mul(keywordScale, keywords)
		c.outputs = [usedOutputs]float32{logit, logit}
	}
}

// embedAsTyped gives a multilingual model the query with its accents, and with no word corrected.
func (s *Searcher) embedAsTyped(p *Plan, query Query) {
	clauses := s.clauseTexts[:0]
	for _, clause := range p.Clauses {
		clauses = append(clauses, p.Text[clause.Start:clause.End])
	}
	s.embed(p, embed.Request{Context: text.Tail(query.Context, maxContextBytes), Clauses: clauses, Whole: query.Text})
}

// adapts reports whether requests go through the model's adapter, which learned only to find tools.
func (s *Searcher) adapts() bool {
	return s.Model.Adapter != nil && s.Index.ToolCount == s.Index.Len()
}

// weakCosine is the rescaled cosine under which a query in another language is a weak match.
func (s *Searcher) weakCosine() float32 {
	if s.adapts() {
		return s.rescale(s.Model.Adapter.WeakCosine)
	}
	return minCosine
}
