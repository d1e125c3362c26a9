package toolbox

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/order"
)

// These endings make a field out of another.
const (
	LengthSuffix  = ".length"  // a list's number of items
	MonthSuffix   = ".month"   // a date's month, from 1 to 12
	QuarterSuffix = ".quarter" // its quarter, from 1 to 4
	WeekdaySuffix = ".weekday" // the name of its day
	NumberSuffix  = ".number"  // an id as a number, which is a row's place in a table that has no ids of its own
)

// deriveColumns names the fields that can be made from the stored ones. Each is made on first use.
func (c *Corpus) deriveColumns() {
	c.derived = map[string]func() *field.Column{}
	addNumbers := func(name string, valueOf func(record int32) float64) {
		c.derived[name] = sync.OnceValue(func() *field.Column { return c.numberColumn(name, valueOf) })
	}
	addNumbers(IDField+NumberSuffix, func(record int32) float64 {
		if n, err := strconv.Atoi(c.Index.IDs.At(int(record))); err == nil {
			return float64(n)
		}
		return math.NaN()
	})
	for _, column := range c.Columns {
		switch column.Type {
		case field.List:
			addNumbers(column.Name+LengthSuffix, func(record int32) float64 {
				if codes, has := column.Codes(int(record)); has {
					return float64(len(codes))
				}
				return math.NaN()
			})
		case field.Date:
			addNumbers(column.Name+MonthSuffix, datePart(column, func(t time.Time) int { return int(t.Month()) }))
			addNumbers(column.Name+QuarterSuffix, datePart(column, quarterOf))
			c.derived[column.Name+WeekdaySuffix] = sync.OnceValue(func() *field.Column { return weekdayColumn(column) })
		}
	}
}

func (c *Corpus) numberColumn(name string, valueOf func(record int32) float64) *field.Column {
	column := &field.Column{Name: name, Type: field.Number, Numbers: make([]float64, c.Index.Len())}
	for record := range column.Numbers {
		column.Numbers[record] = math.NaN()
	}
	for _, record := range c.All.Records {
		column.Numbers[record] = valueOf(record)
		if !math.IsNaN(column.Numbers[record]) {
			column.Present++
		}
	}
	return column
}

// sortRows returns the rows in their files' order, or nil if the table has ids of its own.
func (c *Corpus) sortRows() []int32 {
	places := c.derived[IDField+NumberSuffix]()
	if places.Present < len(c.All.Records) {
		return nil
	}
	return order.SortFunc(slices.Clone(c.All.Records), func(a, b int32) int {
		return cmp.Or(c.Index.ServerOf(a)-c.Index.ServerOf(b), cmp.Compare(places.Numbers[a], places.Numbers[b]))
	})
}

// InRowOrder sorts some rows of a table that has no ids of its own, which as text would put 10 before 2.
func (c *Corpus) InRowOrder(records []int32) []int32 {
	if len(records) < 2 || c.rowOrder() == nil {
		return records
	}
	sorted, wanted := make([]int32, 0, len(records)), c.bitsOf(records)
	for _, record := range c.rowOrder() {
		if wanted.has(record) {
			sorted = append(sorted, record)
		}
	}
	return sorted
}

func timeOf(seconds float64) time.Time { return time.Unix(int64(seconds), 0).UTC() }

func quarterOf(t time.Time) int { return (int(t.Month()) + 2) / 3 }

func datePart(dates *field.Column, part func(time.Time) int) func(record int32) float64 {
	return func(record int32) float64 {
		if math.IsNaN(dates.Numbers[record]) {
			return math.NaN()
		}
		return float64(part(timeOf(dates.Numbers[record])))
	}
}

func weekdayColumn(dates *field.Column) *field.Column {
	var names []string
	for day := time.Sunday; day <= time.Saturday; day++ {
		names = append(names, day.String())
	}
	codes := make([]uint32, len(dates.Numbers))
	for record, seconds := range dates.Numbers {
		codes[record] = field.Absent
		if !math.IsNaN(seconds) {
			codes[record] = uint32(timeOf(seconds).Weekday())
		}
	}
	column := field.KeywordColumn(dates.Name+WeekdaySuffix, names, codes)
	column.Present = dates.Present
	return column
}

// periodName writes the year, quarter, month or day that a moment is in.
func periodName(seconds float64, unit string) string {
	date := field.FormatDate(math.Round(seconds))
	if unit == "quarter" {
		return date[:len("2006")] + "-Q" + strconv.Itoa(quarterOf(timeOf(seconds)))
	}
	return date[:min(len(date), unitLengths[unit])]
}
