package toolbox

import (
	"slices"

	"github.com/toolsift/toolsift/internal/jsonio"
)

// Memo keeps the results of filters and aggregates, so that the sessions of one question compute each once.
// A nil pointer to one keeps nothing.
type Memo []remembered

type remembered struct {
	set    *Set
	call   string
	result Result
}

// recall returns a copy of what a call found, and computes that if it is new.
func (m *Memo) recall(tool string, set *Set, a Args, compute func(*Set, Args) (*Result, error)) (*Result, error) {
	if m == nil || a.Condition != "" || a.Other != "" {
		return compute(set, a)
	}
	unnamed := a
	unnamed.Set = "" // each session has its own handle for a set
	line, err := jsonio.Line(unnamed)
	if err != nil {
		return compute(set, a)
	}
	call := tool + string(line)
	at := 0
	for at < len(*m) && ((*m)[at].set != set || (*m)[at].call != call) {
		at++
	}
	if at == len(*m) {
		result, err := compute(set, a)
		if err != nil {
			return nil, err
		}
		*m = append(*m, remembered{set, call, *result})
	}
	result := (*m)[at].result
	result.Groups, result.Notes = slices.Clone(result.Groups), slices.Clip(result.Notes)
	return &result, nil
}
