package question

import (
	"fmt"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/internal/jsonio"
)

var opSigns = map[string]string{"eq": "is", "ne": "is not", "in": "is one of", "lt": "<", "lte": "≤", "gt": ">", "gte": "≥", "between": "is between", "contains": "mentions"}

// Describe puts a condition into words.
func Describe(where toolbox.Condition) string {
	join := func(parts []toolbox.Condition, word string) string {
		var said []string
		for _, part := range parts {
			if said = append(said, Describe(part)); part.Or != nil || part.And != nil {
				said[len(said)-1] = "(" + said[len(said)-1] + ")"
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
		return "not (" + Describe(*where.Not) + ")"
	case where.Op == "exists":
		return where.Field + " has a value"
	case where.Field == "":
		where.Field = "the text"
	}
	return where.Field + " " + opSigns[where.Op] + " " + jsonio.String(where.Value)
}

// String says how the question was read.
func (r Reading) String() string {
	documents := "all documents"
	if where := r.Where(); where != nil {
		documents = "the documents where " + Describe(*where)
	}
	said := r.Work.describe(documents)
	if nouns := r.spans(&r.passed); nouns != nil {
		said += fmt.Sprintf("; %q is taken to set no condition", strings.Join(nouns, `, `))
	}
	return said
}

// Unread returns the words that no condition accounts for.
func (r Reading) Unread() []string { return r.spans(&r.unread) }

func (r Reading) spans(m *marks) (spans []string) {
	for from := 0; from < min(len(r.Tokens), maxTokens); from++ {
		if !m[from] {
			continue
		}
		to := from + 1
		for next := to; next < min(len(r.Tokens), to+3) && !r.held[next] && (m[next] || determiners[r.at(next)] || prepositions[r.at(next)] || r.at(next) == "-"); next++ {
			if m[next] {
				to = next + 1
			}
		}
		spans, from = append(spans, r.span(from, to)), to-1
	}
	return spans
}

func (w *Work) describe(documents string) string {
	a := w.Args
	end := map[bool]string{true: "highest", false: "lowest"}[a.Order == "desc" || a.Op == "max"]
	switch {
	case w.Answer == AnswerGroups:
		return fmt.Sprintf("give the %s for each %s among %s", strings.TrimSpace(a.Metric+" "+a.Field), a.By, documents)
	case w.Answer == AnswerDistinct:
		return fmt.Sprintf("count the values of %s among %s", a.By, documents)
	case a.Op == "group_by":
		return fmt.Sprintf("find the %s with the %s %s among %s", a.By, end, strings.TrimSpace(strings.Replace(a.Metric+" "+a.Field, "count ", "count of documents", 1)), documents)
	case w.Answer == AnswerField && a.Op == "list":
		return fmt.Sprintf("give the %s of %s", w.Field, documents)
	case w.Answer == AnswerField:
		return fmt.Sprintf("give the %s of the one with the %s %s among %s", w.Field, end, a.Field, documents)
	case a.Op == "count" || a.Op == "list":
		return a.Op + " " + documents
	case a.Op == "sort":
		return fmt.Sprintf("sort %s by %s, %s first", documents, a.Field, end)
	case a.Op == "top_k":
		return fmt.Sprintf("take the %d with the %s %s among %s", a.K, end, a.Field, documents)
	case w.Answer == AnswerIDs:
		return fmt.Sprintf("take the one with the %s %s among %s", end, a.Field, documents)
	}
	return fmt.Sprintf("take the %s of %s over %s", a.Op, a.Field, documents)
}

// Doubts returns the nouns that were taken to mean any document, though the corpus hardly suggests it.
func (r Reading) Doubts() []string {
	doubts := r.nouns
	for i := range doubts {
		doubts[i] = doubts[i] && r.Model != nil && r.centrality(i) < kindLike
	}
	return r.spans(&doubts)
}

// TooLong reports whether the question has too many words to be read for conditions.
func (q *Question) TooLong() bool { return len(q.Tokens) > maxTokens }
