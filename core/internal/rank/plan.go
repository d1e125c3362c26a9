package rank

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/keyword"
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
	Named   []int32      // the records that the query names, exact spellings first

	words, unknown int  // how many searchable words the query has, and how many of them no record has
	givesID        bool // the query brings an id of its own, so it needs no lookup
	centrality     float32
}

// Term is one occurrence of a term in a query.
type Term struct {
	ID     int32
	Weight float32
	Clause int
	Word   string // as typed
	Origin Origin
}

// Origin is how a term came from the query's words.
type Origin uint8

// The origins of a term.
const (
	Typed     Origin = iota
	Compound         // a whole identifier
	Joined           // two words written as one
	Corrected        // the nearest word to a misspelt one
)

// Clone returns a copy that outlives the next Parse.
func (p *Plan) Clone() *Plan {
	c := *p
	c.Terms, c.Clauses, c.Vector, c.Named = slices.Clone(p.Terms), slices.Clone(p.Clauses), slices.Clone(p.Vector), slices.Clone(p.Named)
	for i := range c.Clauses {
		c.Clauses[i].Vector = slices.Clone(c.Clauses[i].Vector)
	}
	return &c
}

// Clause is one intent of a query.
type Clause struct {
	text.Span
	Vector vector.Query // empty if the whole query's vector stands for it
}

// Parse reads a query. A given vector stands in for the model's. The plan is valid until the next call.
func (s *Searcher) Parse(query string, given []float32) *Plan {
	p := &s.plan
	*p = Plan{Text: text.Fold(query), Terms: p.Terms[:0], Clauses: p.Clauses[:0], Vector: p.Vector[:0], Named: p.Named[:0]}
	if s.Mode != Vector {
		s.readTerms(p)
		s.readNames(p)
	}
	switch {
	case s.Mode == Keyword:
	case given != nil:
		s.setVector(p, given)
	default:
		s.embed(p, query)
	}
	return p
}

func (s *Searcher) readTerms(p *Plan) {
	s.tokens = text.Scan(s.tokens[:0], p.Text)
	p.startClause(0)
	filled, corrections := false, 0 // whether the clause has a searchable word yet
	for i, token := range s.tokens {
		if filled && s.Index.ToolCount > 0 && len(p.Clauses) < maxClauses && text.BreakBefore(p.Text, s.tokens, i) == text.FirmBreak {
			p.startClause(token.Start)
			filled = false
		}
		if i > 0 {
			s.readPair(p, s.tokens[i-1], token)
		}
		if text.IsStop(token.Text) {
			continue
		}
		term := Term{ID: s.Index.Keywords.Term(token.Text), Weight: 1, Clause: len(p.Clauses) - 1, Word: p.Text[token.Start:token.End]}
		if token.Role != text.Word {
			term.Origin = Compound
		} else if p.words, filled = p.words+1, true; term.ID == keyword.None {
			p.unknown++
			if corrections < maxCorrections && (s.Model == nil || !s.Model.Knows(token.Text)) {
				corrections++
				term.ID, term.Origin = s.Index.Keywords.Nearest(token.Text), Corrected
			}
		}
		if term.ID != keyword.None {
			p.Terms = append(p.Terms, term)
		}
	}
}

// readPair finds "todo list" in todolist, and notices "id 42".
func (s *Searcher) readPair(p *Plan, first, second text.Token) {
	if first.Text == "id" && second.Start-first.End <= 3 && (second.Text[0] <= '9' || second.Start-first.End > 1 || p.Text[second.Start] < 'a') {
		p.givesID = true
	}
	if second.Start == first.End+1 && p.Text[first.End] == ' ' && !text.IsStop(first.Text) && !text.IsStop(second.Text) {
		if id := s.Index.Keywords.Spelled(first.Text + second.Text); id != keyword.None {
			p.Terms = append(p.Terms, Term{ID: id, Weight: 1, Origin: Joined, Clause: len(p.Clauses) - 1, Word: p.Text[first.Start:second.End]})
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
	p.Clauses[n] = Clause{text.Span{Start: at, End: len(p.Text)}, p.Clauses[n].Vector[:0]}
}

func (s *Searcher) readNames(p *Plan) {
	s.mentions = append(s.mentions[:0], strings.TrimSpace(p.Text))
	if s.Index.ToolCount > 0 {
		s.mentions = text.Mentions(s.mentions, p.Text)
	}
	for _, mention := range s.mentions {
		from := len(p.Named)
		p.Named = s.Index.AppendNamed(p.Named, mention)
		misspelt := func(record int32) int {
			if s.Index.Names.At(int(record)) == mention || s.Index.IDs.At(int(record)) == mention {
				return 0
			}
			return 1
		}
		if found := p.Named[from:]; len(found) > 1 {
			slices.SortStableFunc(found, func(a, b int32) int { return cmp.Compare(misspelt(a), misspelt(b)) })
			if inexact := slices.IndexFunc(found, func(record int32) bool { return misspelt(record) == 1 }); inexact > 0 {
				p.Named = p.Named[:from+inexact]
			}
		}
		if len(p.Named) > MaxK {
			p.Named = p.Named[:MaxK]
			return
		}
	}
}

func (s *Searcher) embed(p *Plan, query string) {
	s.sum, s.part = num.Zeroed(s.sum, s.Model.Dims), num.Zeroed(s.part, s.Model.Dims)
	if len(p.Clauses) <= 1 {
		s.Model.EmbedQuery(&s.scratch, s.sum, query)
	}
	for i := 0; i < len(p.Clauses) && len(p.Clauses) > 1; i++ {
		clause := &p.Clauses[i]
		s.Model.EmbedQuery(&s.scratch, s.part, p.Text[clause.Start:clause.End])
		for j, x := range s.part {
			s.sum[j] += x
		}
		clause.Vector = vector.NewQuery(clause.Vector, s.part)
	}
	s.setVector(p, s.sum)
}

func (s *Searcher) setVector(p *Plan, v []float32) {
	p.Vector = vector.NewQuery(p.Vector, v)
	if norm := vector.Norm(v); norm > 0 {
		p.centrality = float32(vector.Dot(v, s.Index.Centroid) / norm)
	}
}
