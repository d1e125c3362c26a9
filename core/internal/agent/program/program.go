// Package program is a question's meaning as a typed program over the four tools. It runs programs, and
// puts them into words.
package program

import "github.com/toolsift/toolsift/core/internal/agent/toolbox"

// Kind is what a program does with the documents that meet its conditions.
type Kind uint8

// The kinds of program.
const (
	Measure    Kind = iota // gives their Metric
	Show                   // gives their Show field
	Rank                   // gives the Show field of the best by Field
	Group                  // gives the Metric for each value of By
	RankGroups             // gives the values of By that have the best Metric
	Share                  // gives the Metric of those that meet Parts[0], as a percentage
	Difference             // gives the distance between the Metric of those that meet each of Parts
	Neighbour              // gives the Show field of the row after the one document, or before it if Descending
)

// The metrics.
const (
	Count    = "count"
	Distinct = "distinct"
	Sum      = "sum"
	Average  = "average"
	Median   = "median"
	Min      = "min"
	Max      = "max"
)

// All is the K of a program that gives a whole sorted list.
const All = -1

// Program is one reading of a question.
type Program struct {
	Kind          Kind
	Metric, Field string
	By, Unit      string // Unit is the period by which a date is grouped
	Show          string
	Descending    bool
	K             int
	OnlyKth       bool
	Where, Parts  []toolbox.Condition

	// ShowsDocuments tells that Show names the documents themselves, so that the answer is their ids.
	ShowsDocuments bool
	// AsPercent tells that the result is a fraction, which was asked for as a percentage.
	AsPercent bool
}

func joined(conditions []toolbox.Condition) toolbox.Condition {
	if len(conditions) == 1 {
		return conditions[0]
	}
	return toolbox.Condition{And: conditions}
}

func (p *Program) order() string {
	if p.Descending {
		return "desc"
	}
	return "asc"
}
