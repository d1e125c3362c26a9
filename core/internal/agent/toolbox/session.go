package toolbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/search/rank"
	"github.com/toolsift/toolsift/internal/jsonio"
)

// The names of the tools.
const (
	SemanticSearch = "semantic_search"
	KeywordSearch  = "keyword_search"
	Filter         = "filter"
	Aggregate      = "aggregate"
)

const (
	keptSets         = 128
	maxArgumentBytes = 1 << 20
	// MaxJudged is the most documents that an LLM reads for one condition in plain words.
	MaxJudged = 200
)

// Args are the arguments of any tool. tools.json says which each takes.
type Args struct {
	Query     string     `json:"query,omitempty"`
	Vector    []float32  `json:"vector,omitempty"`
	Match     string     `json:"match,omitempty"`
	Op        string     `json:"op,omitempty"`
	Set       string     `json:"set,omitempty"`
	Other     string     `json:"other,omitempty"`
	Where     *Condition `json:"where,omitempty"`
	Condition string     `json:"condition,omitempty"`
	By        string     `json:"by,omitempty"`
	Unit      string     `json:"unit,omitempty"`
	Metric    string     `json:"metric,omitempty"`
	Field     string     `json:"field,omitempty"`
	Order     string     `json:"order,omitempty"`
	K         int        `json:"k,omitempty"`
	Offset    int        `json:"offset,omitempty"`
}

// Result is all that a call found. A model sees only the bounded View of it.
type Result struct {
	Handle         string
	Set            *Set
	Count, Missing int
	Value          any
	Groups         []*Group
	GroupCount     int
	Fields         []Field
	Notes          []string
	Offset, Shown  int
}

// Session holds the result sets of one conversation, for one caller at a time. Calls on a copy of
// it don't affect the original, so an episode can branch.
type Session struct {
	*Corpus
	Searcher *rank.Searcher
	// Judge, if set, returns the documents that meet a condition in plain words.
	Judge func(condition string, records []int32) ([]int32, error)
	Memo  *Memo

	sets    []*Set
	dropped int
}

// NewSession returns a Session with no sets.
func (c *Corpus) NewSession() *Session {
	return &Session{Corpus: c, Searcher: rank.NewSearcher(c.Index, c.Model, rank.Keyword)}
}

// Set returns the set with a handle. No handle means every document.
func (sess *Session) Set(handle string) (*Set, error) {
	if handle == "" || handle == "all" {
		return sess.All, nil
	}
	n, _ := strconv.Atoi(strings.TrimPrefix(handle, "s"))
	switch {
	case n < 1 || n > sess.dropped+len(sess.sets):
		return nil, fault.NotFound.Errorf("there is no set %.40q; use the handle that an earlier result gave, or none for every document", handle)
	case n <= sess.dropped:
		return nil, fault.NotFound.Errorf("the set %s is gone, since only the last %d are kept; make it again", handle, keptSets)
	}
	return sess.sets[n-sess.dropped-1], nil
}

// Parse checks a call's JSON against its tool's schema.
func Parse(tool, arguments string) (a Args, err error) {
	at := slices.IndexFunc(Definitions(), func(d Definition) bool { return d.Name == tool })
	arguments = strings.TrimSpace(arguments)
	if strings.HasPrefix(arguments, `"`) {
		arguments = strings.TrimSpace(gjson.Parse(arguments).Str) // as OpenAI sends them
	}
	if arguments == "" || arguments == "null" {
		arguments = "{}"
	}
	switch {
	case at < 0:
		return a, fault.NotFound.Errorf("there is no tool %.60q; there are semantic_search, keyword_search, filter and aggregate", tool)
	case len(arguments) > maxArgumentBytes:
		return a, fault.Limit.Errorf("the arguments are over the limit of 1 MiB")
	case !catalog.IsRecordJSON(arguments):
		return a, fault.Invalid.Errorf("the arguments must be one well-formed JSON object")
	}
	known := gjson.Get(Definitions()[at].Schema, "properties")
	for key, value := range gjson.Parse(arguments).ForEach {
		if !known.Get(gjson.Escape(key.Str)).Exists() && value.Type != gjson.Null && (key.Str != "vector" || tool != SemanticSearch) {
			var names []string
			for name := range known.Keys() {
				names = append(names, name.Str)
			}
			return a, fault.Invalid.Errorf("%s takes no %.40q; it takes %s", tool, key.Str, strings.Join(names, ", "))
		}
	}
	err = jsonio.DecodeStrict([]byte(arguments), &a)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return a, fault.Invalid.Errorf("%s", jsonio.Expected(wrong.Field, wrong))
	} else if err != nil {
		return a, fault.Invalid.Errorf(`the condition has an %v; it takes and, or, not, field, op, value and other`, err)
	}
	return a, nil
}

// Run calls a tool. A set that it finds gets the next handle.
func (sess *Session) Run(tool string, a Args) (result *Result, err error) {
	set, err := sess.Set(a.Set)
	switch {
	case err != nil:
	case a.K < 0 || a.K > rank.MaxK || a.Offset < 0:
		err = fault.Limit.Errorf("k must be from 1 to %d, and offset can't be negative", rank.MaxK)
	case a.Order != "" && a.Order != "asc" && a.Order != "desc":
		err = fault.Invalid.Errorf("the order %.40q is neither asc nor desc", a.Order)
	case tool == SemanticSearch:
		result, err = sess.semanticSearch(set, a)
	case tool == KeywordSearch:
		result, err = sess.keywordSearch(set, a)
	case tool == Filter:
		result, err = sess.Memo.recall(tool, set, a, sess.filter)
	default:
		result, err = sess.Memo.recall(tool, set, a, sess.aggregate)
	}
	if err != nil || result.Set == nil {
		return result, err
	}
	result.Count, result.Handle = len(result.Set.Records), cmp.Or(a.Set, "all")
	if a.Op != "list" {
		if len(sess.sets) == keptSets {
			sess.sets, sess.dropped = sess.sets[1:], sess.dropped+1
		}
		sess.sets = append(slices.Clip(sess.sets), result.Set)
		result.Handle = "s" + strconv.Itoa(sess.dropped+len(sess.sets))
	}
	return result, nil
}

func (sess *Session) filter(set *Set, a Args) (result *Result, err error) {
	result = &Result{Set: set}
	if a.Where != nil {
		if result, err = sess.Filter(set, *a.Where); err != nil {
			return nil, err
		}
		result.Set.Query += a.Where.phrases()
	}
	switch records := result.Set.Records; {
	case a.Condition == "" && a.Where == nil:
		return nil, fault.Invalid.Errorf(`filter needs "where" or "condition"`)
	case a.Condition == "":
		return result, nil
	case sess.Judge == nil:
		return nil, fault.Invalid.Errorf(`a condition in plain words needs an LLM; use "where"`)
	case len(records) > MaxJudged:
		return nil, fault.Limit.Errorf("a condition in plain words can be checked on at most %d documents, and the set has %d; narrow it first", MaxJudged, len(records))
	}
	kept, err := sess.Judge(a.Condition, result.Set.Records)
	return &Result{Set: result.Set.where(sess.bitsOf(kept).has), Notes: append(result.Notes, "an LLM judged the condition, and can be wrong")}, err
}

// phrases returns the text that a condition looks for, so that previews can show it.
func (c Condition) phrases() (s string) {
	if c.Op == "contains" {
		s, _ = stringOf(c.Value)
		return " " + s
	}
	for _, inner := range slices.Concat(c.And, c.Or) {
		s += inner.phrases()
	}
	return s
}
