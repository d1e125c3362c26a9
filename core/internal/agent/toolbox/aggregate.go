package toolbox

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/text"
)

func (sess *Session) aggregate(set *Set, a Args) (*Result, error) {
	if a.Op != "group_by" && (a.By != "" || a.Metric != "" && a.Op != "subtract" && a.Op != "share") {
		return nil, fault.Invalid.Errorf(`"by" and "metric" go with the op group_by, as in {"op": "group_by", "by": ..., "metric": "average", "field": ...}`)
	}
	switch a.Op {
	case "count":
		return &Result{Count: len(set.Records), Value: float64(len(set.Records))}, nil
	case "list":
		return &Result{Set: set, Offset: a.Offset, Shown: cmp.Or(a.K, previewSize)}, nil
	case "fields":
		return &Result{Count: len(sess.All.Records), Fields: sess.Fields()}, nil
	case "union", "intersection", "difference":
		return sess.combine(set, a)
	case "distinct":
		column, err := sess.Column(a.Field)
		if err != nil {
			return nil, err
		}
		return &Result{Count: len(set.Records), Value: float64(sess.countDistinct(set, column))}, nil
	case "share", "subtract":
		return sess.compareSets(set, a)
	case "group_by":
		return sess.groupBy(set, a)
	case "min", "max", "sum", "average", "median", "sort", "top_k":
	default:
		return nil, fault.Invalid.Errorf("the op %.40q is none of count, distinct, share, subtract, min, max, sum, average, median, sort, top_k, group_by, union, intersection, difference, list and fields", a.Op)
	}
	column, err := sess.columnToMeasure(a.Field, a.Op)
	if err != nil {
		return nil, err
	}
	having := set.where(func(record int32) bool { return sess.has(column, record) })
	result := &Result{Count: len(having.Records), Missing: len(set.Records) - len(having.Records)}
	having.Scores, having.By = nil, column
	switch a.Op {
	case "sort":
		result.Set, _ = sess.sorted(having, a.Order == "desc", len(having.Records))
	case "top_k":
		var tied bool
		result.Shown = cmp.Or(a.K, previewSize)
		result.Set, tied = sess.sorted(having, a.Order != "asc", a.Offset+result.Shown)
		result.Set.Records = result.Set.Records[min(a.Offset, len(result.Set.Records)):]
		if tied {
			result.Notes = []string{"the last place is a tie, which went to the lowest id"}
		}
	default:
		x := measure(a.Op, column, having.Records)
		result.Value = aggregateValue(a.Op, column, x)
		if a.Op == "min" || a.Op == "max" {
			result.Set = having.where(func(record int32) bool { return column.Numbers[record] == x })
		}
	}
	return result, nil
}

func (sess *Session) columnToMeasure(name, op string) (*field.Column, error) {
	if name == "" {
		return nil, fault.Invalid.Errorf(`%s needs a "field"`, op)
	}
	column, err := sess.Column(name)
	switch {
	case err != nil:
		return nil, err
	case column.Type == field.List:
		return nil, fault.Invalid.Errorf("the field %q is a list; use group_by, or %q for its number of items", column.Name, column.Name+LengthSuffix)
	case op != "sort" && op != "top_k" && !column.Type.Numeric() || op == "sum" && column.Type == field.Date:
		return nil, fault.Invalid.Errorf("the field %q is a %s, and %s needs a number", column.Name, column.Type, op)
	}
	return column, nil
}

// aggregateValue formats a result as its column's type, except that a count or a share of booleans is a number.
func aggregateValue(op string, column *field.Column, x float64) any {
	if op == "count" || column.Type == field.Boolean && op != "min" && op != "max" {
		return jsonValue(&field.Column{Type: field.Number}, x)
	}
	return jsonValue(column, x)
}

// measure computes an aggregate over the values that are present. If there are none, a count or a sum is 0 and any other is NaN.
func measure(op string, column *field.Column, records []int32) float64 {
	if op == "count" {
		return float64(len(records))
	}
	values := make([]float64, 0, len(records))
	sum, lost := 0.0, 0.0 // Neumaier's sum, so that prices add up to the cent
	for _, record := range records {
		if x := column.Numbers[record]; !math.IsNaN(x) {
			next := sum + x
			if math.Abs(sum) >= math.Abs(x) {
				lost += sum - next + x
			} else {
				lost += x - next + sum
			}
			values, sum = append(values, x), next
		}
	}
	switch {
	case op == "sum":
		return sum + lost
	case len(values) == 0:
		return math.NaN()
	case op == "min":
		return slices.Min(values)
	case op == "max":
		return slices.Max(values)
	case op == "median":
		sort.Slice(values, func(i, j int) bool { return values[i] < values[j] })
		return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	return (sum + lost) / float64(len(values))
}

// sorted returns the first k of a set by its field, and whether the next one ties with the last.
func (sess *Session) sorted(set *Set, descending bool, k int) (*Set, bool) {
	order := func(x, y int32) int { return cmp.Compare(set.By.Numbers[x], set.By.Numbers[y]) }
	if !set.By.Type.Numeric() {
		keys := make([]string, sess.Index.Len())
		for _, record := range set.Records {
			s, _ := stringOf(sess.Value(set.By, record))
			keys[record] = text.Key(text.Clip(s, 256))
		}
		order = func(x, y int32) int { return cmp.Compare(keys[x], keys[y]) }
	}
	before := func(x, y int32) bool {
		if c := order(x, y); c != 0 {
			return c < 0 != descending
		}
		return x < y
	}
	// The candidates are cut back to the best k whenever they have doubled, so a small k costs about one pass.
	best, cut := make([]int32, 0, min(2*k+2, len(set.Records))), false
	arrange := func() {
		sort.Slice(best, func(i, j int) bool { return before(best[i], best[j]) })
		best = best[:min(len(best), k+1)]
	}
	for _, record := range set.Records {
		if cut && !before(record, best[k]) {
			continue
		}
		best = append(best, record)
		if len(best) == 2*k+2 {
			arrange()
			cut = true
		}
	}
	arrange()
	return &Set{Records: best[:min(len(best), k)], Query: set.Query, By: set.By}, len(best) > k && k > 0 && order(best[k-1], best[k]) == 0
}

// compareSets measures two sets alike, and gives the first as a percentage of the other, or less the other.
func (sess *Session) compareSets(set *Set, a Args) (*Result, error) {
	if a.Other == "" && a.Op == "subtract" {
		return nil, fault.Invalid.Errorf(`subtract needs the handle of a second set as "other"`)
	}
	other, err := sess.Set(a.Other)
	if err != nil {
		return nil, err
	}
	metric := cmp.Or(a.Metric, "count")
	var column *field.Column
	switch metric {
	case "count":
		if a.Metric == "" && a.Field != "" {
			err = fault.Invalid.Errorf(`%s needs a "metric" to say what to measure of %.60q`, a.Op, a.Field)
		}
	case "sum", "average", "median", "min", "max":
		column, err = sess.columnToMeasure(a.Field, metric)
	default:
		err = fault.Invalid.Errorf("the metric %.40q is none of count, sum, average, median, min and max", metric)
	}
	if err != nil {
		return nil, err
	}
	first, second := measure(metric, column, set.Records), measure(metric, column, other.Records)
	x := first - second
	if a.Op == "share" {
		x = 100 * first / second
	} else if column != nil && column.Type == field.Date {
		x /= (24 * time.Hour).Seconds()
	}
	return &Result{Count: len(set.Records), Value: jsonValue(&field.Column{Type: field.Number}, x)}, nil
}

func (sess *Session) combine(set *Set, a Args) (*Result, error) {
	if a.Other == "" {
		return nil, fault.Invalid.Errorf(`%s needs the handle of a second set as "other"`, a.Op)
	}
	other, err := sess.Set(a.Other)
	if err != nil {
		return nil, err
	}
	marked := sess.bitsOf(other.Records)
	if a.Op != "union" {
		return &Result{Set: set.where(func(record int32) bool { return marked.has(record) == (a.Op == "intersection") })}, nil
	}
	for _, record := range set.Records {
		marked.add(record)
	}
	return &Result{Set: sess.All.where(marked.has)}, nil
}
