package toolbox

import (
	"cmp"
	"math"
	"sort"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/text"
)

const (
	defaultGroups = 20
	maxGroups     = 1000
	fieldExamples = 8
)

// Group is the documents that share a value.
type Group struct {
	Value  any `json:"value"`
	Count  int `json:"count"`
	Result any `json:"result,omitempty"` // the metric's value, unless the metric is count

	key     string
	records []int32
	score   float64
}

var unitLengths = map[string]int{"year": len("2006"), "quarter": len("2006-Q1"), "month": len("2006-01"), "day": len("2006-01-02")}

func (sess *Session) groupBy(set *Set, a Args) (*Result, error) {
	if a.By == "" && a.Metric == "" {
		a.By, a.Field = a.Field, "" // an LLM may name the column in "field", and can mean nothing else
	}
	if a.By == "" {
		return nil, fault.Invalid.Errorf(`group_by needs the field to group by as "by"`)
	}
	by, err := sess.Column(a.By)
	var of *field.Column
	switch metric := cmp.Or(a.Metric, "count"); {
	case err != nil:
	case a.Unit != "" && unitLengths[a.Unit] == 0:
		err = fault.Invalid.Errorf("the unit %.40q is none of year, quarter, month and day", a.Unit)
	case metric == "sum" || metric == "average" || metric == "median" || metric == "min" || metric == "max":
		of, err = sess.columnToMeasure(a.Field, metric)
	case metric == "distinct":
		of, err = sess.Column(a.Field)
	case a.Metric == "" && a.Field != "":
		err = fault.Invalid.Errorf(`group_by needs a "metric" to say what to measure of %.60q`, a.Field)
	case metric != "count":
		err = fault.Invalid.Errorf("the metric %.40q is none of count, distinct, sum, average, median, min and max", metric)
	}
	if err != nil {
		return nil, err
	}
	groups, missing := sess.groups(set, by, cmp.Or(a.Unit, "year"))
	for _, g := range groups {
		g.score = float64(g.Count)
		if a.Metric == "distinct" {
			g.score = float64(sess.countDistinct(&Set{Records: g.records}, of))
			g.Result = g.score
		} else if of != nil {
			g.score = measure(a.Metric, of, g.records)
			g.Result = aggregateValue(a.Metric, of, g.score)
		}
	}
	sortGroups(groups, a.Order == "asc")
	from := min(a.Offset, len(groups))
	page := groups[from:min(len(groups), from+min(cmp.Or(a.K, defaultGroups), maxGroups))]
	return &Result{Count: len(set.Records) - missing, Missing: missing, Groups: page, GroupCount: len(groups), Offset: from}, nil
}

func (c *Corpus) countDistinct(set *Set, column *field.Column) int {
	groups, _ := c.groups(set, column, "day")
	return len(groups)
}

// sortGroups puts those with no score last.
func sortGroups(groups []*Group, ascending bool) {
	sort.Slice(groups, func(i, j int) bool {
		x, y := groups[i], groups[j]
		if math.IsNaN(x.score) != math.IsNaN(y.score) {
			return math.IsNaN(y.score)
		} else if c := cmp.Compare(x.score, y.score); c != 0 {
			return c < 0 == ascending
		}
		return x.key < y.key
	})
}

// groups counts a document once for each value that it has. Values that a filter can't tell apart are one.
func (c *Corpus) groups(set *Set, by *field.Column, unit string) (groups []*Group, missing int) {
	byKey := map[string]*Group{}
	groupOf := func(value any) *Group {
		s, _ := stringOf(value)
		key := text.Key(s)
		if byKey[key] == nil {
			byKey[key] = &Group{Value: value, key: key}
			groups = append(groups, byKey[key])
		}
		return byKey[key]
	}
	add := func(g *Group, record int32) {
		if g.Count == 0 || g.records[g.Count-1] != record {
			g.records, g.Count = append(g.records, record), g.Count+1
		}
	}
	byCode, byNumber := make([]*Group, by.Values.Len()), map[uint64]*Group{}
	isText := by.Type == field.Text
	isCoded := !isText && !by.Type.Numeric()
	for _, record := range set.Records {
		switch {
		case !isCoded && !c.has(by, record):
			missing++
		case isText:
			add(groupOf(c.Text(by, record)), record)
		case !isCoded:
			x := by.Numbers[record]
			key := groupKey(by, x, unit)
			g := byNumber[key]
			if g == nil {
				g = groupOf(groupValue(by, x, unit))
				byNumber[key] = g
			}
			add(g, record)
		default:
			codes, _ := by.Codes(int(record))
			if len(codes) == 0 {
				missing++
			}
			for _, code := range codes {
				if byCode[code] == nil {
					byCode[code] = groupOf(by.Values.At(int(code)))
				}
				add(byCode[code], record)
			}
		}
	}
	return groups, missing
}

// groupKey is the same for numbers or dates of one group, as far as that is quick to tell.
func groupKey(by *field.Column, x float64, unit string) uint64 {
	if by.Type != field.Date || unit == "day" {
		return math.Float64bits(x)
	}
	year, month, _ := timeOf(math.Round(x)).Date()
	return uint64(12*year + int(month))
}

// groupValue returns the value of the group that a number or a date is in.
func groupValue(by *field.Column, x float64, unit string) any {
	if by.Type == field.Date {
		return periodName(x, unit)
	}
	return jsonValue(by, x)
}

// Field tells a model what a field of the documents holds.
type Field struct {
	Name      string   `json:"name"`
	Type      string   `json:"type"`
	Documents int      `json:"documents"`
	Distinct  int      `json:"distinct,omitempty"`
	Commonest []string `json:"commonest,omitempty"`
	Min       any      `json:"min,omitempty"`
	Max       any      `json:"max,omitempty"`
}

// Fields describes every field, with its range or its commonest values.
func (c *Corpus) Fields() []Field {
	fields := make([]Field, len(c.Columns))
	for i, column := range c.Columns {
		f := &fields[i]
		*f = Field{Name: column.Name, Type: string(column.Type), Documents: column.Present}
		switch column.Type {
		case field.Number, field.Date:
			f.Min, f.Max = jsonValue(column, measure("min", column, c.All.Records)), jsonValue(column, measure("max", column, c.All.Records))
		case field.Keyword, field.List:
			groups, _ := c.groups(c.All, column, "")
			for _, g := range groups {
				g.score = float64(g.Count)
			}
			sortGroups(groups, false)
			for _, g := range groups[:min(len(groups), fieldExamples)] {
				s, _ := stringOf(g.Value)
				f.Commonest = append(f.Commonest, clipped(s, maxValueBytes))
			}
			f.Distinct = len(groups)
		}
	}
	return fields
}
