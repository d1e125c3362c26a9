package rank

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/toolsift/toolsift/core/internal/index/keyword"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/text"
	"github.com/toolsift/toolsift/core/internal/vector"
)

const (
	maxClauses     = 8
	maxCorrections = 6
)

// Plan is a query as the ranker takes it.
type Plan struct {
	Text    string // folded
	Terms   []Term
	Clauses []Clause
	Vector  vector.Query // empty when only keywords count
	Named   []int32      // the records that the query names
	Seams   []int        // where a clause could be split
	Asks    []Ask        // from a rewrite

	words, unknown int  // how many searchable words the query has, and how many of them no record has
	foreign        int  // how many are in another script, of which the models know little
	givesID        bool // the query brings an id of its own, so it needs no lookup
	centrality     float32
}

// Term is one occurrence of a term in a query.
type Term struct {
	ID        int32
	Weight    float32
	Clause    int
	text.Span // where it was typed
	Origin    Origin
	spelling  string // of a correction
}

// Origin is how a term came from the query's words.
type Origin uint8

// The origins of a term.
const (
	Typed     Origin = iota
	Weak             // small talk
	Compound         // a whole identifier
	Joined           // two words written as one
	Corrected        // the nearest word to a misspelt one
	Added            // by a rewrite
)

// Clause is one intent of a query.
type Clause struct {
	text.Span
	Aside  bool         // it sets the scene and asks for nothing
	Vector vector.Query // empty if the whole query's vector stands for it
}

// Parse reads a query. A given vector stands in for the model's. The plan is valid until the next call.
func (s *Searcher) Parse(query string, given []float32) *Plan {
	p := &s.plan
	*p = Plan{Text: text.Fold(query), Terms: p.Terms[:0], Clauses: p.Clauses[:0], Vector: p.Vector[:0], Named: p.Named[:0], Seams: p.Seams[:0]}
	s.scanned = s.scanned[:0]
	if s.Mode != Vector {
		s.readTerms(p)
		s.readNames(p)
	}
	switch {
	case s.Mode == Keyword:
	case len(given) > 0:
		s.setVector(p, given)
	default:
		s.embed(p, query)
	}
	return p
}

func (s *Searcher) readTerms(p *Plan) {
	s.tokens = text.Scan(s.tokens[:0], p.Text)
	p.startClause(0)
	first, corrections := 0, 0
	filled := false // whether the clause, which starts at token first, has a searchable word yet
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
		if i > 0 {
			s.readPair(p, s.tokens[i-1], token)
			p.givesID = p.givesID || text.GivesID(p.Text, s.tokens, i)
		}
		if text.IsStop(token.Text) {
			continue
		}
		term := Term{ID: s.Index.Keywords.Term(token.Text), Weight: 1, Clause: len(p.Clauses) - 1, Span: text.Span{Start: token.Start, End: token.End}}
		switch {
		case token.Role != text.Word:
			term.Origin = Compound
		case text.IsWeak(token.Text):
			term.Origin = Weak
		default:
			if term.ID == keyword.None && corrections < maxCorrections && (s.Model == nil || !s.Model.Knows(token.Text)) {
				term.ID, term.spelling = s.Index.Keywords.Nearest(token.Text)
				term.Origin, corrections = Corrected, corrections+1
			}
			if p.words, filled = p.words+1, true; term.ID == keyword.None {
				p.unknown++
			}
			if token.Text[0] >= utf8.RuneSelf {
				p.foreign++
			}
		}
		if term.ID != keyword.None {
			p.add(term, token.Role == text.Compound)
		}
	}
	if last := len(p.Clauses) - 1; last > 0 && !filled { // such as a closing "please"
		p.Clauses[last-1].End, p.Clauses = len(p.Text), p.Clauses[:last]
		for i := range p.Terms {
			p.Terms[i].Clause = min(p.Terms[i].Clause, last-1)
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
			p.Terms = append(p.Terms, Term{ID: id, Weight: 1, Origin: origin, Clause: len(p.Clauses) - 1, Span: text.Span{Start: first.Start, End: second.End}})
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

// embed takes the whole query's vector as the sum of its clauses'. For a static model that is
// exact, and for an encoder it halves the work.
func (s *Searcher) embed(p *Plan, query string) {
	s.sum, s.part = num.Zeroed(s.sum, s.Model.Dims), num.Zeroed(s.part, s.Model.Dims)
	if s.Mode == Vector {
		s.Model.EmbedQuery(&s.scratch, s.sum, query)
	}
	for i := range p.Clauses {
		s.Model.EmbedQuery(&s.scratch, s.part, p.corrected(i))
		for j, x := range s.part {
			s.sum[j] += x
		}
		if len(p.Clauses) > 1 {
			p.Clauses[i].Vector = vector.NewQuery(p.Clauses[i].Vector, s.part)
		}
	}
	s.setVector(p, s.sum)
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
