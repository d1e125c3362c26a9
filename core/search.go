package core

import (
	"cmp"
	"strings"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/search/align"
	"github.com/toolsift/toolsift/core/internal/search/rank"
)

const (
	defaultK      = 5
	maxQueryBytes = 32 << 10
	// With a budget, a search looks this far past k for records that fit.
	budgetSlack = 20
)

// Mode says which scores a search uses.
type Mode string

// The modes of a search.
const (
	ModeHybrid  Mode = "hybrid"
	ModeKeyword Mode = "keyword"
	ModeVector  Mode = "vector" // plain cosine, with nothing else of the ranker
)

var modeNames = [...]Mode{rank.Hybrid: ModeHybrid, rank.Keyword: ModeKeyword, rank.Vector: ModeVector}

// Match tells how sure a search is that one of its hits serves the request.
type Match string

// The degrees of a match.
const (
	MatchStrong Match = "strong"
	MatchWeak   Match = "weak" // the hits are worth showing, but may well not serve
	MatchNone   Match = "none" // it is nearly sure that no record serves
)

var matchNames = [...]Match{rank.NoMatch: MatchNone, rank.WeakMatch: MatchWeak, rank.StrongMatch: MatchStrong}

// SearchOptions shapes a search. The zero value finds the best five records.
type SearchOptions struct {
	// K is the most hits to return: 5 if it is 0, and at most 1000.
	K int `json:"k,omitempty"`
	// Mode is hybrid by default, or keyword if the index was built with no model and Vector is empty. An index
	// that was opened without its model needs ModeKeyword or a Vector, and otherwise fails with ErrMismatch.
	Mode   Mode   `json:"mode,omitempty"`
	Filter Filter `json:"filter,omitzero"`
	// MaxTokens, if not 0, is a budget for the hits' Tokens together.
	MaxTokens int `json:"maxTokens,omitempty"`
	// Context is the earlier turns of the conversation, oldest first. Their last words tell what a query
	// such as "and now delete it" is about. Together they may be as long as a query.
	Context Turns `json:"context,omitempty"`
	// Vector is the query's vector, for an index of the caller's vectors.
	Vector []float32 `json:"vector,omitempty"`
	// NoPolicy leaves out what the index has learned.
	NoPolicy bool `json:"noPolicy,omitempty"`
	Explain  bool `json:"explain,omitempty"`
}

// Result is the answer to a search.
type Result struct {
	Hits []Hit `json:"hits"`
	// NoMatch is advice: the Match is weak or none. The best hits are listed all the same.
	NoMatch bool  `json:"noMatch"`
	Match   Match `json:"match"`
	Mode    Mode  `json:"mode"`
	Tokens  int   `json:"tokens"`
	// OverBudget lists the records that would have been hits but for MaxTokens.
	OverBudget []Key `json:"overBudget,omitempty"`
	// Rewrite is set by SearchWithLLM, and by Explain on an index with a policy.
	Rewrite *Rewrite `json:"rewrite,omitempty"`
}

// Hit is a record that a search found.
type Hit struct {
	Record
	// Score orders the hits of one search. It is roughly the probability that the record is needed, if any is.
	Score float32 `json:"score"`
	// Tokens is the record's [Record.EstimateTokens], which the index has stored.
	Tokens      int          `json:"tokens"`
	Explanation *Explanation `json:"explanation,omitempty"`
}

// Explanation tells why a hit has its place.
type Explanation struct {
	Keyword float32 `json:"keyword"` // the BM25F score
	// Cosine is rescaled so that unrelated texts have about 0, except in ModeVector.
	Cosine   float32  `json:"cosine"`
	Words    []string `json:"words"`              // the query's words that the record has
	Fuzzy    []string `json:"fuzzy,omitempty"`    // and those that it has in another spelling
	Intent   string   `json:"intent,omitempty"`   // the clause that it answers, if the query has several
	Named    bool     `json:"named,omitempty"`    // the query has its name or id
	Taught   float32  `json:"taught,omitempty"`   // what the policy added to its logit
	NeededBy *Key     `json:"neededBy,omitempty"` // the earlier hit that it finds an id for
}

// Search ranks the records for a request. It has no side effects.
func (ix *Index) Search(query string, options SearchOptions) (Result, error) {
	s, err := ix.searcher(query, options)
	if err != nil {
		return Result{}, err
	}
	defer ix.searchers.Put(s)
	k := cmp.Or(options.K, defaultK)
	depth := k
	if options.MaxTokens > 0 {
		depth += budgetSlack
	}
	plan := s.Parse(rank.Query{Text: query, Context: options.Context.text(), Vector: options.Vector})
	result, familiar := Result{Mode: modeNames[s.Mode]}, false
	if s.usesPolicy(options) {
		rewritten, changes := s.rewriter.Rewrite(plan)
		if options.Explain {
			result.Rewrite = describeRewrite(s.rewriter, plan, changes)
		}
		plan, familiar = rewritten, s.rewriter.Familiar()
	}
	ranked := s.Rank(plan, depth)
	match := s.Match(plan)
	if familiar && len(ranked) > 0 {
		match = rank.StrongMatch
	}
	result.Match, result.NoMatch = matchNames[match], match != rank.StrongMatch
	result.Hits = make([]Hit, 0, min(k, len(ranked)))
	for i := 0; i < len(ranked) && len(result.Hits) < k; i++ {
		record, err := ix.record(int(ranked[i].Record))
		if err != nil {
			return Result{}, err
		}
		hit := Hit{Record: record, Score: ranked[i].Score, Tokens: ix.index.Tokens(int(ranked[i].Record))}
		if options.MaxTokens > 0 && result.Tokens+hit.Tokens > options.MaxTokens {
			if i < k {
				result.OverBudget = append(result.OverBudget, record.Key)
			}
			continue
		}
		if options.Explain {
			hit.Explanation = ix.explain(s.Searcher, plan, &ranked[i])
		}
		result.Hits, result.Tokens = append(result.Hits, hit), result.Tokens+hit.Tokens
	}
	return result, nil
}

// searcher is the working memory of one search at a time.
type searcher struct {
	*rank.Searcher
	rewriter *align.Rewriter
}

func (s *searcher) usesPolicy(options SearchOptions) bool {
	return s.rewriter != nil && !options.NoPolicy && s.Mode != rank.Vector
}

// searcher checks a search and returns working memory that is set up for it.
func (ix *Index) searcher(query string, options SearchOptions) (*searcher, error) {
	switch err := checkQuery(query); {
	case err != nil && (query != "" || len(options.Vector) == 0):
		return nil, err
	case options.K > rank.MaxK:
		return nil, fault.Limit.Errorf("k is %d, over the limit of %d", options.K, rank.MaxK)
	case options.K < 0 || options.MaxTokens < 0:
		return nil, fault.Invalid.Errorf("k and the token budget can't be negative")
	}
	mode, err := ix.modeOf(options)
	if err := cmp.Or(options.Context.check(), err); err != nil {
		return nil, err
	}
	accept, err := options.Filter.compile(ix.index)
	if err != nil {
		return nil, err
	}
	s, _ := ix.searchers.Get().(*searcher)
	if s == nil {
		s = &searcher{Searcher: rank.NewSearcher(ix.index, ix.model.inner(), mode)}
		if ix.policy != nil {
			s.rewriter = ix.policy.Rewriter(s.Searcher)
		}
	}
	s.Mode = mode
	s.Accept = accept
	return s, nil
}

func checkQuery(query string) error {
	if len(query) > maxQueryBytes {
		return fault.Limit.Errorf("the query has %d bytes, over the limit of %d", len(query), maxQueryBytes)
	}
	if strings.TrimSpace(query) == "" {
		return fault.Invalid.Errorf("the query is empty")
	}
	return nil
}

func (ix *Index) modeOf(options SearchOptions) (rank.Mode, error) {
	dims, given := ix.index.Dims, len(options.Vector) > 0
	mode := rank.Hybrid
	switch options.Mode {
	case "":
		if !given && ix.index.Model == "" {
			return rank.Keyword, nil
		}
	case ModeKeyword:
		return rank.Keyword, nil
	case ModeVector:
		mode = rank.Vector
	case ModeHybrid:
	default:
		return 0, fault.Invalid.Errorf("the mode %q is none of hybrid, keyword and vector", options.Mode)
	}
	switch {
	case dims == 0:
		return 0, fault.Invalid.Errorf("the index has no vectors, so it can be searched by keyword only")
	case given && len(options.Vector) != dims:
		return 0, fault.Invalid.Errorf("the query's vector has %d values, and the index's have %d", len(options.Vector), dims)
	case given && !num.Finite(options.Vector):
		return 0, fault.Invalid.Errorf("the query's vector must be finite")
	case given:
		return mode, nil
	case ix.index.Model == "":
		return 0, fault.Invalid.Errorf("the index holds the caller's vectors, so this search needs the query's vector")
	}
	return mode, ix.needModel("searched other than by keyword")
}

func (ix *Index) explain(s *rank.Searcher, plan *rank.Plan, hit *rank.Hit) *Explanation {
	why := &Explanation{Keyword: hit.Keyword, Cosine: hit.Cosine, Words: []string{}, Named: hit.Named, Taught: hit.Asked}
	for _, term := range s.Matched(plan, hit) {
		switch term.Origin {
		case rank.Added, rank.FromContext:
		case rank.Corrected:
			why.Fuzzy = append(why.Fuzzy, plan.Text[term.Start:term.End])
		default:
			why.Words = append(why.Words, plan.Text[term.Start:term.End])
		}
	}
	if len(plan.Clauses) > 1 && hit.Clause >= 0 {
		clause := plan.Clauses[hit.Clause]
		why.Intent = strings.TrimSuffix(strings.TrimRight(plan.Text[clause.Start:clause.End], " ,\t\r\n"), " and")
	}
	if hit.Supplies >= 0 {
		key := ix.key(int(hit.Supplies))
		why.NeededBy = &key
	}
	return why
}
