package program

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/order"
)

// maxGroups is the most groups that an answer lists.
const maxGroups = 1000

// Call runs a tool, and reports false if it isn't allowed or fails.
type Call func(thought, tool string, args toolbox.Args) (*toolbox.Result, bool)

// Result is what a program found.
type Result struct {
	Answer any            // a float64, a string, a []string of ids, or nil
	Values []any          // the answer as a person would be told it: numbers and strings
	Groups map[string]any // a figure for each group
	Ranked bool           // the order of the values is part of the answer
	Cited  []int32        // the documents that meet the conditions
	Picked []int32        // those of them that the answer names, in its order, if it names any
	Notes  []string
}

// execution is one run of a program.
type execution struct {
	*Program
	Result
	corpus  *toolbox.Corpus
	call    Call
	matched *toolbox.Result
}

// Run makes the program's calls. It reports false if one of them couldn't be made.
func (p *Program) Run(corpus *toolbox.Corpus, call Call) (Result, bool) {
	e := &execution{Program: p, corpus: corpus, call: call, matched: &toolbox.Result{Set: corpus.All, Count: len(corpus.All.Records)}}
	if conditions := p.conditionsIn(corpus); len(conditions) > 0 {
		where := joined(conditions)
		matched, ok := e.filter(where)
		if !ok {
			return Result{}, false
		}
		e.matched = matched
		if matched.Missing > 0 && where.HasNegation() {
			e.note("%d documents lack a field of the condition, and don't count", matched.Missing)
		}
	}
	e.Cited, e.Ranked = e.matched.Set.Records, p.K != 0
	var ok bool
	switch p.Kind {
	case Measure:
		ok = e.measureAll()
	case Show:
		e.showRecords(corpus.InRowOrder(e.Cited))
		ok = true
	case Rank:
		ok = e.rank()
	case Group, RankGroups:
		ok = e.group()
	case Share, Difference:
		ok = e.compare()
	case Neighbour:
		ok = e.neighbour()
	}
	return e.Result, ok
}

// conditionsIn returns Where, with a test that keeps an unrelated file's rows out of a share's whole, or out of
// those that lack a value. Any other condition leaves them out by itself.
func (p *Program) conditionsIn(corpus *toolbox.Corpus) []toolbox.Condition {
	var files *toolbox.Condition
	if p.Kind == Share {
		files = corpus.FilesLike(p.Parts[0].Field)
	}
	for i := range p.Where {
		if where := &p.Where[i]; where.Op == "exists" && where.Value == false {
			files = corpus.FilesLike(where.Field)
		}
	}
	if files == nil {
		return p.Where
	}
	return append(slices.Clip(p.Where), *files)
}

func (e *execution) note(format string, args ...any) {
	e.Notes = append(e.Notes, fmt.Sprintf(format, args...))
}

func (e *execution) filter(where toolbox.Condition) (*toolbox.Result, bool) {
	return e.call("Keep the documents where "+describe(where)+".", toolbox.Filter, toolbox.Args{Set: e.matched.Handle, Where: &where})
}

func (e *execution) aggregate(args toolbox.Args) (*toolbox.Result, bool) {
	args.Set = cmp.Or(args.Set, e.matched.Handle)
	result, ok := e.call("Compute the answer over the whole set.", toolbox.Aggregate, args)
	if !ok {
		return nil, false
	}
	e.Notes = append(e.Notes, result.Notes...)
	if result.Missing > 0 {
		e.note("%d of the %d documents have no %s, and don't count", result.Missing, e.matched.Count, cmp.Or(args.By, args.Field))
	}
	return result, true
}

func (e *execution) measureAll() bool {
	result, ok := e.aggregate(toolbox.Args{Op: e.Metric, Field: e.Field})
	switch {
	case ok:
		e.citeFirst(result.Set)
		e.answerWith([]any{result.Value})
	case e.Metric == Count && len(e.Where) > 0: // a filter's own result has its count
		e.answerWith([]any{float64(e.matched.Count)})
	default:
		return false
	}
	return true
}

func (e *execution) rank() bool {
	args := toolbox.Args{Op: "top_k", Field: e.Field, Order: e.order(), K: e.K}
	if e.K == All {
		args.Op, args.K = "sort", 0
	} else if e.OnlyKth {
		args.K, args.Offset = 1, e.K-1
	}
	result, ok := e.aggregate(args)
	if ok {
		e.citeFirst(result.Set)
		e.showRecords(result.Set.Records)
	}
	return ok
}

func (e *execution) group() bool {
	args := toolbox.Args{Op: "group_by", By: e.By, Unit: e.Unit, Metric: e.Metric, Field: e.Field, K: maxGroups}
	if e.Kind == RankGroups {
		args.Order = e.order()
		if e.K != All {
			args.K = e.K + 1 // one more than is asked for, so that a tie shows
		}
	}
	result, ok := e.aggregate(args)
	if !ok {
		return false
	}
	// The transcript still shows the result, so its groups are left as they are.
	groups := slices.DeleteFunc(slices.Clone(result.Groups), func(g *toolbox.Group) bool { return e.Metric != Count && g.Result == nil })
	if e.Kind == Group {
		e.answerWithGroups(groups, result.GroupCount)
	} else {
		e.answerWithBestGroups(groups)
	}
	return true
}

func (e *execution) compare() bool {
	first, ok := e.filter(e.Parts[0])
	if !ok {
		return false
	}
	args := toolbox.Args{Op: "share", Set: first.Handle, Other: e.matched.Handle, Metric: e.Metric, Field: e.Field}
	if e.Kind == Difference {
		second, ok := e.filter(e.Parts[1])
		if !ok {
			return false
		}
		args.Op, args.Other = "subtract", second.Handle
		e.Cited = slices.Compact(order.Sort(slices.Concat(first.Set.Records, second.Set.Records)))
	}
	result, ok := e.aggregate(args)
	if !ok {
		return false
	}
	value := result.Value
	if x, _ := value.(float64); x < 0 && e.Kind == Difference {
		value = -x
		e.note("the figure is lower where %s than where %s", describe(e.Parts[0]), describe(e.Parts[1]))
	}
	e.answerWith([]any{value})
	return true
}

func (e *execution) neighbour() bool {
	places, err := e.corpus.Column(rowNumber)
	if err != nil || len(e.Cited) != 1 {
		return true
	}
	place := places.Numbers[e.Cited[0]] + 1
	if e.Descending {
		place -= 2
	}
	e.matched = &toolbox.Result{}
	found, ok := e.filter(toolbox.Condition{Field: rowNumber, Op: "eq", Value: place})
	if ok {
		// Every file numbers its rows from 1.
		source := e.corpus.Index.SourceOf(int(e.Cited[0]))
		next := slices.DeleteFunc(slices.Clone(found.Set.Records), func(record int32) bool { return e.corpus.Index.SourceOf(int(record)) != source })
		e.Cited = slices.Concat(next, e.Cited)
		e.showRecords(next)
	}
	return ok
}

// citeFirst moves the documents that an aggregate picked to the front.
func (e *execution) citeFirst(picked *toolbox.Set) {
	if picked == nil {
		return
	}
	isPicked := map[int32]bool{}
	for _, record := range picked.Records {
		isPicked[record] = true
	}
	rest := slices.DeleteFunc(slices.Clone(e.Cited), func(record int32) bool { return isPicked[record] })
	e.Cited, e.Picked = slices.Concat(picked.Records, rest), picked.Records
}

// Basis returns the documents that a result rests on: those that it names, or else those that counted toward it.
func (p *Program) Basis(corpus *toolbox.Corpus, result *Result) []int32 {
	if result.Picked != nil {
		return result.Picked
	}
	return corpus.InRowOrder(corpus.Having(corpus.Having(result.Cited, p.By), p.Field))
}
