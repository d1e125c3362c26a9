package policy

import (
	"slices"
	"sort"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/mention"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/index/keyword"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/text"
	"github.com/toolsift/toolsift/core/internal/vector"
)

const (
	maxTerms     = 64
	readBytes    = 2400
	contextWords = 4
	rareWeight   = 4
	prefixBytes  = 4
)

// evidence caches what a look-up has worked out about its question, and about each document that it has retrieved.
type evidence struct {
	*question
	terms       []term
	totalWeight float32
	best        float32 // the highest keyword score of any document
	vector      vector.Query
	relation    []float32 // the meaning of the question without its names
	prefixes    text.Set  // the starts of those words, so that "director" finds "directed"
	documents   map[int32]*document
}

type term struct {
	word     string
	weight   float32
	postings []keyword.Posting
}

type document struct {
	record          int32
	terms, inTitle  uint64 // a bit for each of the question's terms that it has, and that its title has
	keyword, cosine float32
	named           *mention.Naming // where the question names it, or nil
	links           []link
	names           []string // its rare capitalised words that the question lacks
	qualified       float32  // 1 if the question has its title's qualifier, and -1 if it lacks it
	words           int
}

// link is a document's mention of another's title.
type link struct {
	mention.Naming
	order            int     // how many links come before it
	context, meaning float32 // how well the words before it fit the question
	shadowed         bool    // another title matches the same words better
}

func newEvidence(e *episode) *evidence {
	q := e.question
	s := &evidence{question: q, prefixes: text.Set{}, documents: map[int32]*document{}}
	var plain []string
	for _, t := range q.Tokens {
		if t.IsWord() && !t.Capital && !text.IsStop(t.Text) {
			plain, s.prefixes[text.Clip(t.Text, prefixBytes)] = append(plain, t.Text), true
		}
	}
	s.relation = q.Embed(strings.Join(plain, " "))
	seen, scores := map[int32]bool{}, make([]float32, q.Index.Len())
	for _, word := range text.Words(q.Text) {
		id := q.Index.Keywords.Term(word)
		if id == keyword.None || text.IsStop(word) || seen[id] || len(s.terms) == maxTerms {
			continue
		}
		t := term{word, q.Index.Keywords.IDF(id), q.Index.Keywords.AppendPostings(nil, id)}
		seen[id] = true
		s.terms = append(s.terms, t)
		s.totalWeight += t.weight
		for _, posting := range t.postings {
			scores[posting.Record] += num.Mul(t.weight, posting.Impact())
			s.best = max(s.best, scores[posting.Record])
		}
	}
	meaning := e.Vector
	if meaning == nil {
		meaning = q.Embed(e.Question)
	}
	if len(meaning) == q.Index.Dims && meaning != nil && e.allows(toolbox.SemanticSearch) {
		s.vector = vector.NewQuery(nil, meaning)
	}
	return s
}

// share returns the fraction of the question's total IDF that the terms in a bit mask have.
func (s *evidence) share(terms uint64) (sum float32) {
	for i, t := range s.terms {
		if terms>>i&1 != 0 {
			sum += t.weight
		}
	}
	return sum / max(s.totalWeight, 1)
}

func (s *evidence) title(record int32) string { return s.Index.Names.At(int(record)) }

func (s *evidence) get(record int32) *document {
	if d := s.documents[record]; d != nil {
		return d
	}
	d := &document{record: record}
	s.documents[record] = d
	for i, t := range s.terms {
		at := sort.Search(len(t.postings), func(j int) bool { return t.postings[j].Record >= record })
		if at < len(t.postings) && t.postings[at].Record == record {
			d.terms |= 1 << i
			d.keyword += num.Mul(t.weight, t.postings[at].Impact())
			if t.postings[at].InName() {
				d.inTitle |= 1 << i
			}
		}
	}
	if s.vector != nil {
		d.cosine = s.Index.Vectors.Cosine(s.vector, int(record))
		for chunk, end := s.Index.ChunksOf(int(record)); chunk < end; chunk++ {
			d.cosine = max(d.cosine, s.Index.Chunks.Cosine(s.vector, chunk))
		}
	}
	if at := slices.IndexFunc(s.Named, func(n mention.Naming) bool { return n.Record == record }); at >= 0 {
		d.named = &s.Named[at]
	}
	asked := text.SetOf(strings.Join(text.Words(s.Text), " "))
	if _, qualifier := mention.SplitTitle(s.title(record)); qualifier != "" {
		words := text.Words(qualifier)
		for _, word := range words {
			if asked[word] {
				d.qualified += 2 / float32(len(words))
			}
		}
		d.qualified--
	}
	s.readText(d, asked)
	return d
}

func (s *evidence) readText(d *document, asked text.Set) {
	tokens := mention.Tokenize(text.Fold(s.Passage(d.record, s.Text, readBytes)))
	d.words = len(tokens)
	for _, t := range tokens {
		if t.Capital && !asked[t.Text] && !slices.Contains(d.names, t.Text) && s.Weight(t.Text) > rareWeight {
			d.names = append(d.names, t.Text)
		}
	}
	namings := s.Namings(tokens)
	for _, n := range namings {
		if n.Record == d.record || n.Capital == 0 && n.Weight < 2*rareWeight {
			continue
		}
		l := link{Naming: n, shadowed: isShadowed(n, namings)}
		var before []string
		for i := n.From - 1; i >= 0 && i >= n.From-3*contextWords && len(before) < contextWords && tokens[i].Text != "."; i-- {
			if t := tokens[i]; t.IsWord() && !t.Capital && !text.IsStop(t.Text) {
				before = append(before, t.Text)
				if s.prefixes[text.Clip(t.Text, prefixBytes)] {
					l.context = max(l.context, 1/float32(len(before)))
				}
			}
		}
		l.meaning = s.Alike(s.relation, s.Embed(strings.Join(before[:min(len(before), 2)], " ")))
		if !l.shadowed {
			l.order = countBefore(d.links, n)
		}
		d.links = append(d.links, l)
	}
}

func countBefore(links []link, n mention.Naming) (count int) {
	for _, l := range links {
		if l.To <= n.From && !l.shadowed && l.Exact {
			count++
		}
	}
	return count
}

// isShadowed reports whether another title fits the same words better.
func isShadowed(n mention.Naming, all []mention.Naming) bool {
	return slices.ContainsFunc(all, func(other mention.Naming) bool {
		return other.From < n.To && n.From < other.To && other.Weight*other.Share > n.Weight*n.Share*1.001
	})
}

func (d *document) linkTo(record int32) *link {
	if at := slices.IndexFunc(d.links, func(l link) bool { return l.Record == record }); at >= 0 {
		return &d.links[at]
	}
	return nil
}

func (l *link) strength() float32 {
	if l == nil {
		return 0
	} else if l.shadowed {
		return l.Share / 4
	}
	return l.Share * l.Share
}
