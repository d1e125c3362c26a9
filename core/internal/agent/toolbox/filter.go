package toolbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
)

const (
	maxConditions = 200
	maxValues     = 10000
)

// Condition is one of And, Or and Not, or else a test of a field.
type Condition struct {
	And   []Condition `json:"and,omitzero"`
	Or    []Condition `json:"or,omitzero"`
	Not   *Condition  `json:"not,omitempty"`
	Field string      `json:"field,omitempty"`
	Op    string      `json:"op,omitempty"`
	// Other is a field to compare with, in place of a value.
	Other string `json:"other,omitempty"`
	Value any    `json:"value,omitempty"`
}

// truth is true, false or unknown, as in SQL. A missing value meets neither a condition nor its negation.
type truth int8

const (
	no truth = iota - 1
	unknown
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

type test func(record int32) truth

func (t test) negated() test { return func(record int32) truth { return -t(record) } }

type compiler struct {
	*Corpus
	conditions int
	notes      []string
}

// HasNegation reports whether any part of the condition is negated.
func (c *Condition) HasNegation() bool {
	if c == nil {
		return false
	}
	if c.Not != nil || c.Op == "ne" {
		return true
	}
	return slices.ContainsFunc(slices.Concat(c.And, c.Or), func(inner Condition) bool { return inner.HasNegation() })
}

// Filter returns the documents of a set that meet a condition, how many lacked a field that would
// have decided it, and notes on values that none has.
func (c *Corpus) Filter(set *Set, where Condition) (*Result, error) {
	compiler := compiler{Corpus: c}
	meets, err := compiler.compile(where, false)
	if err != nil {
		return nil, err
	}
	kept, missing := set.meeting(meets)
	return &Result{Set: kept, Missing: missing, Notes: compiler.notes}, nil
}

// compile turns a condition into a test. It is told whether the condition is inside a "not", since
// only there does false differ from unknown.
func (c *compiler) compile(where Condition, negated bool) (test, error) {
	c.conditions++
	if c.conditions > maxConditions {
		return nil, fault.Limit.Errorf("the filter has more conditions than the limit of %d", maxConditions)
	}
	kinds := 0
	for _, is := range [...]bool{where.And != nil, where.Or != nil, where.Not != nil, where.Field != "" || where.Op != "" || where.Value != nil} {
		if is {
			kinds++
		}
	}
	switch {
	case kinds != 1 || len(where.And)+len(where.Or) == 0 && (where.And != nil || where.Or != nil):
		return nil, fault.Invalid.Errorf(`a condition is one of {"and": [conditions]}, {"or": [conditions]}, {"not": condition} and {"field", "op", "value"}`)
	case where.Not != nil:
		inner, err := c.compile(*where.Not, !negated)
		return inner.negated(), err
	case where.And != nil:
		return c.compileAll(where.And, no, negated)
	case where.Or != nil:
		return c.compileAll(where.Or, yes, negated)
	case where.Op == "ne":
		where.Op = "eq"
		return c.compile(Condition{Not: &where}, negated)
	case where.Field == "" && where.Op == "contains":
		return c.contains(c.Prose, where.Value, negated)
	}
	column, err := c.Column(where.Field)
	if err != nil {
		return nil, err
	}
	if where.Other != "" {
		return c.compareColumns(column, cmp.Or(where.Op, "eq"), where.Other)
	}
	return c.compileTest(column, cmp.Or(where.Op, "eq"), where.Value, negated)
}

// compileAll joins conditions. The first test whose result is decisive ends it: false for "and", and true for "or".
func (c *compiler) compileAll(conditions []Condition, decisive truth, negated bool) (_ test, err error) {
	tests := make([]test, len(conditions))
	for i, condition := range conditions {
		if tests[i], err = c.compile(condition, negated); err != nil {
			return nil, err
		}
	}
	return func(record int32) truth {
		result := -decisive
		for _, t := range tests {
			if v := t(record); v == decisive {
				return v
			} else if v == unknown {
				result = unknown
			}
		}
		return result
	}, nil
}

func (c *compiler) compileTest(column *field.Column, op string, value any, negated bool) (test, error) {
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	switch op {
	case "exists":
		wanted := value != false && value != "false"
		return func(record int32) truth { return truthOf(c.has(column, record) == wanted) }, nil
	case "contains":
		return c.contains([]*field.Column{column}, value, negated)
	case "in":
		if len(values) > maxValues {
			return nil, fault.Limit.Errorf("the list has more values than the limit of %d", maxValues)
		}
	case "between":
		if len(values) != 2 {
			return nil, fault.Invalid.Errorf("between takes [least, most] as its value")
		}
	case "eq", "lt", "lte", "gt", "gte":
		if isList {
			return nil, fault.Invalid.Errorf("%s takes one value; use in for any of several, or and for all of them", op)
		}
	default:
		return nil, fault.Invalid.Errorf("the op %.40q is none of eq, ne, lt, lte, gt, gte, between, in, contains and exists", op)
	}
	if column.Type.Numeric() {
		return compare(column, op, values)
	} else if op != "eq" && op != "in" {
		return nil, fault.Invalid.Errorf("the field %q is a %s, and %s needs a number or a date", column.Name, column.Type, op)
	}
	return c.equals(column, values)
}

// orderTests tell which results of cmp.Compare meet each op.
var orderTests = map[string][3]truth{
	"lt": {yes, no, no}, "lte": {yes, yes, no}, "eq": {no, yes, no}, "gte": {no, yes, yes}, "gt": {no, no, yes},
}

func (c *compiler) compareColumns(column *field.Column, op, otherName string) (test, error) {
	other, err := c.Column(otherName)
	if err != nil {
		return nil, err
	}
	truths, known := orderTests[op]
	if !known || !column.Type.Numeric() || other.Type != column.Type {
		return nil, fault.Invalid.Errorf(`"other" compares two numbers or two dates, by eq, ne, lt, lte, gt or gte`)
	}
	return func(record int32) truth {
		x, y := column.Numbers[record], other.Numbers[record]
		if math.IsNaN(x) || math.IsNaN(y) {
			return unknown
		}
		return truths[cmp.Compare(x, y)+1]
	}, nil
}

func (c *Corpus) has(column *field.Column, record int32) bool {
	switch {
	case column.Type.Numeric():
		return !math.IsNaN(column.Numbers[record])
	case column.Type == field.Text:
		return c.Text(column, record) != ""
	}
	codes, _ := column.Codes(int(record))
	return len(codes) > 0
}

// periodOf returns the range of a column's numbers that a value stands for. Among dates, 2024 stands for all its days.
func periodOf(column *field.Column, value any) (field.Period, error) {
	s, _ := stringOf(value)
	x, ok := value.(float64)
	if number, isNumber := value.(json.Number); isNumber {
		parsed, err := number.Float64()
		x, ok = parsed, err == nil
	}
	switch year, isYear := field.ParseNumber(s, '.'); {
	case column.Type == field.Boolean:
		x, ok = field.ParseBoolean(s)
	case column.Type == field.Date:
		period, isDate := field.ParseDate(field.ExpandDate(s), true)
		if other, _ := field.ParseDate(field.ExpandDate(s), false); isYear && len(s) == len("2024") && year == math.Trunc(year) {
			period, isDate = field.Span(int(year), 0, 0)
		} else if other != period {
			isDate = false
		}
		if isDate {
			return period, nil
		}
		return period, fault.Invalid.Errorf("the field %q is a date, and %.40q is none; write 2024, 2024-05 or 2024-05-31", column.Name, s)
	case !ok:
		x, ok = year, isYear
	}
	if !ok {
		return field.Period{}, fault.Invalid.Errorf("the field %q is a %s, and %.40q is none", column.Name, column.Type, s)
	}
	return field.Period{From: x, Until: math.Nextafter(x, math.Inf(1))}, nil
}

func compare(column *field.Column, op string, values []any) (_ test, err error) {
	periods := make([]field.Period, len(values))
	for i, value := range values {
		if periods[i], err = periodOf(column, value); err != nil {
			return nil, err
		}
	}
	switch op {
	case "lt":
		periods[0] = field.Period{From: math.Inf(-1), Until: periods[0].From}
	case "lte":
		periods[0].From = math.Inf(-1)
	case "gt":
		periods[0] = field.Period{From: periods[0].Until, Until: math.Inf(1)}
	case "gte":
		periods[0].Until = math.Inf(1)
	case "between":
		periods = []field.Period{{From: periods[0].From, Until: periods[1].Until}}
	}
	numbers := column.Numbers
	return func(record int32) truth {
		x := numbers[record]
		for _, period := range periods {
			if x >= period.From && x < period.Until {
				return yes
			}
		}
		if math.IsNaN(x) {
			return unknown
		}
		return no
	}, nil
}

func stringOf(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case json.Number:
		return gjson.Parse(string(value)).String(), true // this keeps every digit of a long integer
	case float64:
		return field.FormatNumber(value), true
	case bool:
		return fmt.Sprint(value), true
	}
	return "", false
}
