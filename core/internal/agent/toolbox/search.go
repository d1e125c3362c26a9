package toolbox

import (
	"cmp"
	"strings"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/search/rank"
	"github.com/toolsift/toolsift/core/internal/text"
)

const (
	defaultHits   = 10
	maxQueryBytes = 4096
)

func checkQuery(query string) error {
	if len(query) > maxQueryBytes {
		return fault.Limit.Errorf("the query has %d bytes, over the limit of %d", len(query), maxQueryBytes)
	} else if strings.TrimSpace(query) == "" {
		return fault.Invalid.Errorf(`a search needs a "query"`)
	}
	return nil
}

func (sess *Session) semanticSearch(set *Set, a Args) (*Result, error) {
	switch err := checkQuery(a.Query); {
	case err != nil:
		return nil, err
	case a.Vector == nil && sess.Model == nil:
		return nil, fault.Invalid.Errorf("the index has no model to search by meaning with; use keyword_search")
	case a.Vector != nil && (len(a.Vector) != sess.Index.Dims || sess.Index.Dims == 0 || !num.Finite(a.Vector)):
		return nil, fault.Invalid.Errorf("the query's vector must have %d finite values", sess.Index.Dims)
	}
	return sess.ranked(set, rank.Vector, a), nil
}

func (sess *Session) keywordSearch(set *Set, a Args) (*Result, error) {
	if err := checkQuery(a.Query); err != nil {
		return nil, err
	}
	var phrases, words []Condition
	for i, part := range strings.Split(text.Fold(a.Query), `"`) {
		if i%2 == 1 && len(phraseOf(part)) > 0 {
			phrases = append(phrases, Condition{Field: a.Field, Op: "contains", Value: part})
			continue
		}
		for word := range strings.FieldsSeq(part) {
			if p := phraseOf(word); len(p) > 1 || len(p) == 1 && !text.IsStop(p[0]) {
				words = append(words, Condition{Field: a.Field, Op: "contains", Value: word})
			}
		}
	}
	where, err := Condition{And: append(phrases, words...)}, error(nil)
	switch a.Match {
	case "", "ranked":
		if a.Field != "" {
			return nil, fault.Invalid.Errorf(`a ranked search reads every field; "field" goes with the match all or any`)
		}
		if phrases != nil {
			set, err = sess.withPhrases(set, phrases)
		}
		if err != nil {
			return nil, err
		}
		return sess.ranked(set, rank.Keyword, a), nil
	case "any":
		where = Condition{Or: where.And}
	case "all":
	default:
		return nil, fault.Invalid.Errorf("the match %.40q is none of ranked, all and any", a.Match)
	}
	if len(phrases)+len(words) == 0 {
		return nil, fault.Invalid.Errorf("the query has only very common words; put them in double quotes")
	}
	result, err := sess.filter(set, Args{Where: &where})
	if err == nil && a.Field == "" && len(result.Set.Records) == 0 {
		result.Notes = append(result.Notes, `only the text was searched; "field" looks in the title or another field`)
	}
	return result, err
}

// withPhrases keeps the documents that hold the phrases. It looks in every field, as a ranked search does.
func (sess *Session) withPhrases(set *Set, phrases []Condition) (*Set, error) {
	for _, phrase := range phrases {
		var anywhere Condition
		for _, column := range sess.Columns[1:] {
			phrase.Field = column.Name
			if !column.Type.Numeric() && !column.Links && len(anywhere.Or) < maxConditions-1 {
				anywhere.Or = append(anywhere.Or, phrase)
			}
		}
		found, err := sess.Filter(set, anywhere)
		if err != nil {
			return nil, err
		}
		set = found.Set
	}
	return set, nil
}

func (sess *Session) ranked(set *Set, mode rank.Mode, a Args) *Result {
	s := sess.Searcher
	s.Accept = nil
	if len(set.Records) < sess.Index.Len() {
		s.Accept = sess.bitsOf(set.Records).has
	}
	s.Mode = mode
	found := &Set{Query: a.Query}
	for _, hit := range s.Rank(s.Parse(rank.Query{Text: a.Query, Vector: a.Vector}), cmp.Or(a.K, defaultHits)) {
		found.Records, found.Scores = append(found.Records, hit.Record), append(found.Scores, hit.Score)
	}
	return &Result{Set: found, Shown: min(a.K, defaultHits), Notes: []string{"these are the best hits, not every match"}}
}
