package rank

import (
	"slices"

	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/text"
)

// Words this short, such as "de" and "en", match the records only by chance.
const shortWordBytes = 3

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
		p.Terms = slices.DeleteFunc(p.Terms, func(term Term) bool { return isCorrected(term) || len(p.Text[term.Start:term.End]) <= shortWordBytes && !term.isValue })
		p.unknown += corrected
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
