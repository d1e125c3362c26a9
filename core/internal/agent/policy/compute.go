package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/question"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
)

// compute makes the calls that a finished reading stands for.
func (s state) compute() (*state, bool) {
	matched := &toolbox.Result{Set: s.session.All, Count: len(s.session.All.Records)}
	var ok bool
	if where := s.reading.Where(); where != nil {
		matched, ok = s.findMatches(*where)
		if !ok {
			return nil, false
		}
	}
	work := *s.reading.Work
	work.Args.Set = matched.Handle
	result, ok := s.call("Compute the answer over the whole set.", toolbox.Aggregate, work.Args)
	if !ok {
		// Without the aggregate tool, a filter's own result still answers a count or a list.
		result = &toolbox.Result{Set: matched.Set, Value: float64(matched.Count)}
		if len(s.Steps) == 0 || work.Args.Op != "count" && work.Args.Op != "list" {
			return nil, false
		}
	}
	s.Reading, s.Cited, s.Notes = s.reading.String(), matched.Set.Records, result.Notes
	for _, noun := range s.reading.Doubts() {
		s.Notes = append(slices.Clip(s.Notes), fmt.Sprintf("%q matches no field or value, and was taken to mean any document", noun))
	}
	if matched.Missing > 0 && s.reading.Where().HasNegation() {
		s.Notes = append(slices.Clip(s.Notes), fmt.Sprintf("%d documents lack a field of the condition, and don't count", matched.Missing))
	}
	if result.Missing > 0 {
		s.Notes = append(slices.Clip(s.Notes), fmt.Sprintf("%d of the %d documents have no %s, and don't count", result.Missing, matched.Count, work.Args.By+work.Args.Field))
	}
	if result.Set != nil {
		first := map[int32]bool{}
		for _, record := range result.Set.Records {
			first[record] = true
		}
		s.Cited = append(slices.Clone(result.Set.Records), slices.DeleteFunc(slices.Clone(s.Cited), func(record int32) bool { return first[record] })...)
	}
	s.Answer = s.answerOf(work, result)
	return &s, true
}

// findMatches finds the documents that meet a condition: its phrases by a keyword search, and the rest by a filter.
func (s *state) findMatches(where toolbox.Condition) (result *toolbox.Result, ok bool) {
	var phrases []string
	conditions := where.And
	if conditions == nil {
		conditions = []toolbox.Condition{where}
	}
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(c toolbox.Condition) bool {
		phrase, _ := c.Value.(string)
		searchable := c.Op == "contains" && c.Field == "" && !strings.Contains(phrase, `"`) && s.allows(toolbox.KeywordSearch)
		if searchable {
			phrases = append(phrases, `"`+phrase+`"`)
		}
		return searchable
	})
	result = &toolbox.Result{}
	if phrases != nil {
		args := toolbox.Args{Query: strings.Join(phrases, " "), Match: "all"}
		result, ok = s.call("Find every document that has the words.", toolbox.KeywordSearch, args)
		if !ok || len(conditions) == 0 {
			return result, ok
		}
	}
	where = conditions[0]
	if len(conditions) > 1 {
		where = toolbox.Condition{And: conditions}
	}
	return s.call("Keep the documents where "+question.Describe(where)+".", toolbox.Filter, toolbox.Args{Set: result.Handle, Where: &where})
}

func (s *state) answerOf(work question.Work, result *toolbox.Result) any {
	isExtreme := work.Args.Op == "min" || work.Args.Op == "max"
	switch work.Answer {
	case question.AnswerValue:
		return result.Value
	case question.AnswerDistinct:
		return float64(result.GroupCount)
	case question.AnswerGroups, question.AnswerTopGroup:
		return s.answerOfGroups(work, result)
	}
	records := result.Set.Records
	if isExtreme && len(records) > 1 {
		s.Notes, records = append(slices.Clip(s.Notes), fmt.Sprintf("%d documents tie, and the one with the lowest id is given", len(records))), records[:1]
	}
	values := []string{}
	if work.Answer == question.AnswerIDs {
		for _, record := range records {
			values = append(values, s.session.Index.IDs.At(int(record)))
		}
		return values
	}
	column, _ := s.session.Column(work.Field)
	for _, record := range records {
		value := s.session.Value(column, record)
		if x, isNumber := value.(float64); isNumber && len(records) == 1 {
			return x
		} else if value != nil {
			values = append(values, formatValue(value))
		}
	}
	if len(values) == 0 {
		return nil
	}
	return strings.Join(values, "; ")
}

func (s *state) answerOfGroups(work question.Work, result *toolbox.Result) any {
	groups := result.Groups
	if work.Answer == question.AnswerTopGroup && len(groups) > work.Args.K-1 {
		// The call asked for one more group than the question did, so that a tie shows.
		last, next := groups[work.Args.K-2], groups[work.Args.K-1]
		groups = groups[:work.Args.K-1]
		if last.Result == next.Result && (last.Result != nil || last.Count == next.Count) {
			s.Notes = append(slices.Clip(s.Notes), fmt.Sprintf("%s ties with %s", formatValue(last.Value), formatValue(next.Value)))
		}
	}
	var parts []string
	for _, g := range groups {
		parts = append(parts, formatValue(g.Value))
		if work.Answer == question.AnswerGroups {
			parts[len(parts)-1] += ": " + formatValue(cmp.Or(g.Result, any(g.Count)))
		}
	}
	if work.Answer == question.AnswerGroups && result.GroupCount > len(groups) {
		parts = append(parts, fmt.Sprintf("and %d more", result.GroupCount-len(groups)))
	}
	if len(parts) == 0 {
		return nil
	}
	column, _ := s.session.Column(work.Args.By)
	if year, isNumber := field.ParseNumber(parts[0], '.'); isNumber && len(parts) == 1 && column.Type.Numeric() {
		return year
	}
	return strings.Join(parts, "; ")
}

func formatValue(value any) string {
	switch value := value.(type) {
	case float64:
		return field.FormatNumber(value)
	case []string:
		return strings.Join(value, ", ")
	}
	return fmt.Sprint(value)
}
