package program

import (
	"fmt"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/internal/jsonio"
)

var opSigns = map[string]string{
	"eq": "is", "ne": "is not", "in": "is one of", "lt": "<", "lte": "≤", "gt": ">", "gte": "≥", "between": "is between", "contains": "mentions",
}

// describe puts a condition into words.
func describe(where toolbox.Condition) string {
	join := func(parts []toolbox.Condition, word string) string {
		said := make([]string, len(parts))
		for i, part := range parts {
			said[i] = describe(part)
			if part.Or != nil || part.And != nil {
				said[i] = "(" + said[i] + ")"
			}
		}
		return strings.Join(said, word)
	}
	switch {
	case where.And != nil:
		return join(where.And, " and ")
	case where.Or != nil:
		return join(where.Or, " or ")
	case where.Not != nil:
		return "not (" + describe(*where.Not) + ")"
	case where.Op == "exists" && where.Value == false:
		return where.Field + " is missing"
	case where.Op == "exists":
		return where.Field + " has a value"
	case where.Other != "":
		return where.Field + " " + opSigns[where.Op] + " " + where.Other
	case where.Field == "":
		where.Field = "the text"
	}
	return where.Field + " " + opSigns[where.Op] + " " + jsonio.String(where.Value)
}

// String says what the program does.
func (p *Program) String() string {
	documents := "all documents"
	if len(p.Where) > 0 {
		documents = "the documents where " + describe(joined(p.Where))
	}
	by := strings.TrimSuffix(p.Unit+" of "+p.By, " of ")
	if p.Unit == "" {
		by = p.By
	}
	switch p.Kind {
	case Measure:
		if p.Metric == Count {
			return "count " + documents
		}
		return fmt.Sprintf("take the %s over %s", p.measure(), documents)
	case Show:
		return fmt.Sprintf("give the %s of %s", p.Show, documents)
	case Rank:
		return fmt.Sprintf("give the %s of %s %s, among %s", p.Show, p.places(), p.Field, documents)
	case Group:
		return fmt.Sprintf("give the %s for each %s, among %s", p.measure(), by, documents)
	case RankGroups:
		return fmt.Sprintf("group by %s, and give %s %s, among %s", by, p.places(), p.measure(), documents)
	case Share:
		return fmt.Sprintf("give the %s where %s, as a percentage of that of %s", p.measure(), describe(p.Parts[0]), documents)
	case Difference:
		return fmt.Sprintf("give the difference between the %s where %s and where %s, among %s", p.measure(), describe(p.Parts[0]), describe(p.Parts[1]), documents)
	}
	side := map[bool]string{false: "after", true: "before"}[p.Descending]
	return fmt.Sprintf("give the %s of the row %s %s", p.Show, side, documents)
}

func (p *Program) measure() string {
	switch p.Metric {
	case Count:
		return "number of documents"
	case Distinct:
		return "number of values of " + p.Field
	}
	return p.Metric + " of " + p.Field
}

func (p *Program) places() string {
	end := map[bool]string{true: "highest", false: "lowest"}[p.Descending]
	switch {
	case p.K == All:
		return fmt.Sprintf("all, %s first, by", end)
	case p.K == 1:
		return "the one with the " + end
	case p.OnlyKth:
		return fmt.Sprintf("the one in place %d, %s first, by", p.K, end)
	}
	return fmt.Sprintf("the %d with the %s", p.K, end)
}
