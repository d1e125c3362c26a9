package main

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/toolsift/toolsift/core/internal/agent/parser"
	"github.com/toolsift/toolsift/core/internal/agent/program"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
)

// The notation of the written programs, which tables/README.md describes.
const (
	columnPattern  = `\[((?:[^\[\]]|\[[^\]]*\])+)\]`
	measurePattern = `(count|distinct|sum|avg|median|min|max)(?: ` + columnPattern + `)?`
	rankPattern    = `(highest|lowest) (all|#?\d+) `
)

var (
	measureAction = regexp.MustCompile(`^(share |diff )?` + measurePattern + `$`)
	showAction    = regexp.MustCompile(`^(?:` + rankPattern + columnPattern + ` )?show ` + columnPattern + `$`)
	groupAction   = regexp.MustCompile(`^(?:` + rankPattern + `)?group ` + columnPattern + `(?::(\w+))? ` + measurePattern + `$`)
	testPattern   = regexp.MustCompile(`^(\*?)` + columnPattern + ` (=|!=|>=|<=|>|<|between|has|!has|missing|present) ?(.*)$`)
	testSeparator = regexp.MustCompile(` & (\*?\[)`)
	otherColumn   = regexp.MustCompile(`^` + columnPattern + `$`)
	opNames       = map[string]string{"=": "eq", "!=": "ne", ">": "gt", ">=": "gte", "<": "lt", "<=": "lte", "between": "eq"}
)

// notation reads the programs of one table. It keeps its first error.
type notation struct {
	table *parser.Table
	now   time.Time
	err   error
}

func (n *notation) column(header string) *field.Column {
	column, err := n.table.Column(header)
	if header == "" || err != nil {
		column = &field.Column{}
	}
	if header != "" {
		n.err = errors.Join(n.err, err)
	}
	return column
}

func readProgram(table *parser.Table, now time.Time, action, conditions string) (*program.Program, error) {
	n := &notation{table: table, now: now}
	p := n.action(action)
	for written := range strings.SplitSeq(testSeparator.ReplaceAllString(conditions, "\n$1"), "\n") {
		if written != "" {
			n.addTest(p, written)
		}
	}
	if wanted := map[program.Kind]int{program.Share: 1, program.Difference: 2}[p.Kind]; len(p.Parts) != wanted {
		return nil, fmt.Errorf("it marks %d parts, and needs %d", len(p.Parts), wanted)
	}
	return p, n.err
}

func (n *notation) action(written string) *program.Program {
	p := &program.Program{}
	measure := func(metric, header string) {
		p.Metric, p.Field = strings.Replace(metric, "avg", program.Average, 1), n.column(header).Name
	}
	rank := func(kind program.Kind, end, places string) {
		if end == "" {
			return
		}
		p.Kind, p.Descending, p.K, p.OnlyKth = kind, end == "highest", program.All, places[0] == '#'
		if k, err := strconv.Atoi(strings.TrimPrefix(places, "#")); err == nil {
			p.K = k
		}
	}
	if m := measureAction.FindStringSubmatch(written); m != nil {
		p.Kind = map[string]program.Kind{"share ": program.Share, "diff ": program.Difference}[m[1]]
		measure(m[2], m[3])
	} else if m := showAction.FindStringSubmatch(written); m != nil {
		p.Kind, p.Field, p.Show = program.Show, n.column(m[3]).Name, n.column(m[4]).Name
		rank(program.Rank, m[1], m[2])
	} else if m := groupAction.FindStringSubmatch(written); m != nil {
		by := n.column(m[3])
		p.Kind, p.By, p.Unit = program.Group, by.Name, m[4]
		if p.Unit == "weekday" {
			p.By, p.Unit = p.By+toolbox.WeekdaySuffix, ""
		} else if p.Unit == "" && by.Type == field.Date {
			p.Unit = "day"
		}
		rank(program.RankGroups, m[1], m[2])
		measure(m[5], m[6])
	} else {
		n.err = fmt.Errorf("the action %q is unknown", written)
	}
	return p
}

func (n *notation) addTest(p *program.Program, written string) {
	m := testPattern.FindStringSubmatch(written)
	if m == nil {
		n.err = fmt.Errorf("the condition %q is unknown", written)
		return
	}
	column, op, values := n.column(m[2]), m[3], strings.Split(m[4], " ; ")
	if op == "between" {
		values = []string{strings.Join(values, " to ")}
	}
	var tests []toolbox.Condition
	for _, value := range values {
		tests = append(tests, n.test(column, op, value))
	}
	if len(tests) > 1 && op[0] != '!' && (m[1] == "" || p.Kind != program.Difference) {
		tests = []toolbox.Condition{{Or: tests}}
	}
	if m[1] == "*" {
		p.Parts = append(p.Parts, tests...)
	} else {
		p.Where = append(p.Where, tests...)
	}
}

func (n *notation) test(column *field.Column, op, value string) toolbox.Condition {
	where := toolbox.Condition{Field: column.Name, Op: opNames[op], Value: value}
	switch other := otherColumn.FindStringSubmatch(value); {
	case op == "missing" || op == "present":
		where.Op, where.Value = "exists", op == "present"
	case op == "has":
		where.Op = "contains"
	case op == "!has":
		return toolbox.Condition{Not: &toolbox.Condition{Field: column.Name, Op: "contains", Value: value}}
	case other != nil:
		where.Value, where.Other = nil, n.column(other[1]).Name
	case column.Type == field.Date:
		dated, isTime := n.table.TimeTest(column.Name, where.Op, value, n.now)
		if !isTime {
			n.err = fmt.Errorf("%q is no time", value)
		}
		return dated
	case op == "between":
		low, high, _ := strings.Cut(value, " to ")
		where.Op, where.Value = op, []any{low, high}
	}
	return where
}
