package rank

import (
	"slices"

	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/text"
)

// dropForeignCorrections takes back the corrections of a query of which most words are in no record.
// Such a query is likely in another language, where "comparte" is no misspelling of "compare".
func (p *Plan) dropForeignCorrections() {
	isCorrected, corrected := func(term Term) bool { return term.Origin == Corrected }, 0
	for _, term := range p.Terms {
		if isCorrected(term) {
			corrected++
		}
	}
	if 2*(p.unknown+corrected) > p.words {
		p.Terms, p.unknown = slices.DeleteFunc(p.Terms, isCorrected), p.unknown+corrected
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
