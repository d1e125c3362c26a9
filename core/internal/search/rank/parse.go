package rank

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/toolsift/toolsift/core/internal/index/keyword"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/text"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// Query is a request, and what comes with it.
type Query struct {
	Text    string
	Context string    // what was said before it
	Vector  []float32 // stands in for the model's
}

// Parse reads a query. The plan is valid until the next call.
func (s *Searcher) Parse(query Query) *Plan {
	p := &s.plan
	*p = Plan{
		Text: text.Fold(query.Text), context: text.Fold(text.Tail(query.Context, maxContextBytes)),
		Terms: p.Terms[:0], Clauses: p.Clauses[:0], Vector: p.Vector[:0], Named: p.Named[:0], Seams: p.Seams[:0], ungated: p.ungated[:0],
	}
	s.scanned = s.scanned[:0]
	if s.Mode != Vector {
		s.readClauses(p)
		if s.Mode == Hybrid && s.Model != nil && s.Model.Multilingual() {
			p.detectLanguage()
		}
		s.readContext(p)
		s.readNames(p)
	}
	switch {
	case s.Mode == Keyword:
	case len(query.Vector) > 0:
		s.setVector(p, query.Vector)
	case s.Mode == Vector:
		s.embed(p, embed.Request{Context: p.context, Clauses: append(s.clauseTexts[:0], query.Text)})
	case s.Model.Multilingual():
		s.embedAsTyped(p, query)
	case !s.isForeignToModel(p):
		s.embed(p, embed.Request{Context: p.context, Clauses: s.correctedClauses(p)})
	}
	return p
}

// isForeignToModel reports whether keywords alone should judge a query, because they match and most
// of its words are in a script that the project's own models weren't trained on.
func (s *Searcher) isForeignToModel(p *Plan) bool {
	return s.Model.Tuned && 2*p.foreign > p.words && len(p.Terms) > 0
}

// readClauses splits the query into clauses, and reads the terms of each.
func (s *Searcher) readClauses(p *Plan) {
	s.tokens = text.Scan(s.tokens[:0], p.Text)
	p.startClause(0)
	first := 0      // the clause's first token
	filled := false // whether the clause has a searchable word yet
	negated := false
	for i, token := range s.tokens {
		parting := text.NoBreak
		if filled && s.Index.ToolCount > 0 && len(p.Clauses) < maxClauses {
			parting = text.BreakBefore(p.Text, s.tokens, i)
		}
		if parting == text.SoftBreak && len(p.Seams) < maxClauses {
			p.Seams = append(p.Seams, token.Start)
		} else if parting == text.FirmBreak {
			p.Clauses[len(p.Clauses)-1].Aside = text.IsAside(s.tokens[first:i])
			p.startClause(token.Start)
			filled, first = false, i
		}
		negated = s.Index.ToolCount > 0 && text.IsNegated(p.Text, s.tokens, i, negated)
		if i > 0 {
			s.readPair(p, s.tokens[i-1], token)
			p.givesID = p.givesID || text.GivesID(p.Text, s.tokens, i)
		}
		if !text.IsStop(token.Text) {
			words := p.words
			s.readWord(p, token, Term{leading: !filled, negated: negated, isValue: i > first && text.IsValue(p.Text, token)})
			filled = filled || p.words > words
		}
	}
	if last := len(p.Clauses) - 1; last > 0 && !filled { // such as a closing "please"
		p.Clauses[last-1].End, p.Clauses = len(p.Text), p.Clauses[:last]
		p.Clauses[last-1].Aside = false
		for i := range p.Terms {
			p.Terms[i].Clause = min(p.Terms[i].Clause, last-1)
		}
	}
}

// readWord completes a term from its token, and adds it if the index has it.
func (s *Searcher) readWord(p *Plan, token text.Token, term Term) {
	term.ID, term.Weight, term.Clause = s.Index.Keywords.Term(token.Text), 1, len(p.Clauses)-1
	term.Span = text.Span{Start: token.Start, End: token.End}
	term.salience = 1
	if s.Model != nil && s.Mode == Hybrid {
		term.salience = s.Model.Salience(token.Text)
	}
	switch {
	case token.Role != text.Word:
		term.Origin = Compound
	case text.IsWeak(token.Text):
		term.Origin = Weak
	default:
		if term.ID == keyword.None && p.corrections < maxCorrections && (s.Model == nil || !s.Model.Knows(token.Text)) {
			term.ID, term.spelling = s.Index.Keywords.Nearest(token.Text)
			term.Origin = Corrected
			p.corrections++
		}
		p.words++
		if term.ID == keyword.None {
			p.unknown++
			p.unknownSalience += num.Mul(term.salience, oneIf(!term.isValue))
		}
		if token.Text[0] >= utf8.RuneSelf {
			p.foreign++
		}
	}
	if term.ID == keyword.None {
		return
	}
	p.add(term, token.Role == text.Compound)
}

// readContext adds the words of earlier turns, which often name the thing that the query is about.
func (s *Searcher) readContext(p *Plan) {
	s.tokens = text.Scan(s.tokens[:0], p.context)
	for _, token := range s.tokens {
		if token.Role != text.Word || text.IsStop(token.Text) || text.IsWeak(token.Text) {
			continue
		}
		if id := s.Index.Keywords.Term(token.Text); id != keyword.None {
			p.Terms = append(p.Terms, Term{ID: id, Weight: 1, Origin: FromContext})
		}
	}
}

// add halves the parts of a whole identifier that the index has, or "YouTube" would count twice.
func (p *Plan) add(term Term, isWhole bool) {
	for i := len(p.Terms) - 1; isWhole && i >= 0 && p.Terms[i].Start >= term.Start; i-- {
		p.Terms[i].Weight = 0.5
	}
	p.Terms = append(p.Terms, term)
}

// readPair finds "todo list" in todolist.
func (s *Searcher) readPair(p *Plan, first, second text.Token) {
	if second.Start == first.End+1 && p.Text[first.End] == ' ' && !text.IsStop(first.Text) && !text.IsStop(second.Text) {
		if id := s.Index.Keywords.Spelled(first.Text + second.Text); id != keyword.None {
			origin := Joined
			if s.Index.Keywords.Term(first.Text) == keyword.None || s.Index.Keywords.Term(second.Text) == keyword.None {
				origin = Typed // the catalog has no other spelling of it
			}
			p.Terms = append(p.Terms, Term{ID: id, Weight: 1, salience: 1, Origin: origin, Clause: len(p.Clauses) - 1, Span: text.Span{Start: first.Start, End: second.End}})
		}
	}
}

// startClause reuses the vector memory of earlier plans.
func (p *Plan) startClause(at int) {
	n := len(p.Clauses)
	if n > 0 {
		p.Clauses[n-1].End = at
	}
	p.Clauses = slices.Grow(p.Clauses, 1)[:n+1]
	p.Clauses[n] = Clause{Span: text.Span{Start: at, End: len(p.Text)}, Vector: p.Clauses[n].Vector[:0]}
}

func (s *Searcher) readNames(p *Plan) {
	s.mentions = append(s.mentions[:0], text.Mention{Text: strings.TrimSpace(p.Text)})
	if s.Index.ToolCount > 0 {
		s.mentions = text.Mentions(s.mentions, p.Text)
	}
	for _, mention := range s.mentions {
		from := len(p.Named)
		p.Named = s.Index.AppendNamed(p.Named, mention.Text)
		otherCase := func(record int32) bool {
			return s.Index.Names.At(int(record)) != mention.Text && s.Index.IDs.At(int(record)) != mention.Text
		}
		found := p.Named[from:]
		if mention.ByCase || slices.ContainsFunc(found, func(record int32) bool { return !otherCase(record) }) {
			found = slices.DeleteFunc(found, otherCase)
		}
		p.Named = p.Named[:min(from+len(found), MaxK)]
	}
}

// embed gives the plan its vector and, if it has several clauses, gives each its own.
func (s *Searcher) embed(p *Plan, request embed.Request) {
	dims, clauses := s.Model.Dims, request.Clauses
	s.clauseTexts = clauses
	s.vectors = s.Model.EmbedRequest(&s.scratch, s.vectors, request)
	if s.adapts() {
		s.Model.Adapter.Apply(&s.scratch, s.vectors)
	}
	s.setVector(p, s.vectors[:dims])
	for i := 0; i < len(clauses) && len(clauses) > 1; i++ {
		p.Clauses[i].Vector = vector.NewQuery(p.Clauses[i].Vector, s.vectors[(i+1)*dims:][:dims])
	}
	if s.Model.EmbedUngated(&s.scratch, s.vectors[:dims]) {
		p.ungated = vector.NewQuery(p.ungated, s.vectors[:dims])
	}
}

func (s *Searcher) correctedClauses(p *Plan) []string {
	clauses := s.clauseTexts[:0]
	for i := range p.Clauses {
		clauses = append(clauses, p.corrected(i))
	}
	return clauses
}

// corrected returns a clause with its typos mended. A word with a capital may be a name, and stays.
func (p *Plan) corrected(clause int) string {
	mended, from := "", p.Clauses[clause].Start
	for _, term := range p.Terms {
		if term.Origin == Corrected && term.Clause == clause && p.Text[term.Start] >= 'a' {
			mended, from = mended+p.Text[from:term.Start]+term.spelling, term.End
		}
	}
	return mended + p.Text[from:p.Clauses[clause].End]
}

func (s *Searcher) setVector(p *Plan, v []float32) {
	p.Vector = vector.NewQuery(p.Vector, v)
	if norm := vector.Norm(v); norm > 0 {
		p.centrality = float32(vector.Dot(v, s.Index.Centroid) / norm)
	}
}
