package core

import (
	"fmt"
	"slices"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/search/examples"
)

// Example is a query, with the records that it needs where those are known.
type Example struct {
	ID    string `json:"id,omitempty"`
	Query string `json:"query"`
	// Gold holds record ids. A name will do where it is no record's id and only one record's name.
	// All of them are needed. An empty Gold or Any that isn't nil, with no other ids, says that no record serves.
	Gold []string `json:"gold,omitzero"`
	// Any holds ids of which one is enough.
	Any []string `json:"any,omitzero"`
	// Steps holds, for each step of a request, ids of which one is enough. With it, Any only names more right records.
	Steps [][]string `json:"steps,omitempty"`
	// Context is the earlier turns of the conversation, as in [SearchOptions].
	Context []string `json:"context,omitempty"`
	// Style groups searches in an evaluation.
	Style string `json:"style,omitempty"`
	// Answer is a question's right answer, if that is known. null means that it should have none.
	Answer RawJSON `json:"answer,omitempty"`
	// Values and Groups are the right answer as an [Answer] has them, and count in its place. Null Values mean that there is none.
	Values RawJSON `json:"values,omitempty"`
	Groups RawJSON `json:"groups,omitempty"`
	// Now is the date on which the question is asked, as in [AskOptions].
	Now string `json:"now,omitempty"`
	// Type groups questions in an evaluation.
	Type   string    `json:"type,omitempty"`
	Vector []float32 `json:"vector,omitempty"`
	// Source and Line tell where the example was read, for errors about it.
	Source string `json:"source,omitempty"`
	Line   int    `json:"line,omitempty"`
}

// ReadExamples reads JSON Lines, or a JSON array, of objects with "query" and maybe "id", "gold",
// "any", "steps", "context", "style", "answer", "values", "groups", "now", "type" and "vector".
// The label names the file in errors.
func ReadExamples(label string, data []byte) ([]Example, error) {
	read, err := examples.Read(data)
	return convertAll(read, func(e examples.Example) Example {
		return Example{
			ID: e.ID, Query: e.Query, Gold: e.Gold, Any: e.Any, Steps: e.Steps, Context: e.Context, Style: e.Style,
			Answer: RawJSON(e.Answer), Values: RawJSON(e.Values), Groups: RawJSON(e.Groups), Now: e.Now,
			Type: e.Type, Vector: e.Vector, Source: label, Line: e.Line,
		}
	}), fault.In(label, fault.OnLine(1, err))
}

// place adds to an error the file and line of example i, or else its number.
func (e *Example) place(i int, err error) error {
	if e.Line == 0 {
		err = fault.Within(fmt.Sprintf("example %d", i+1), err)
	}
	return fault.In(e.Source, fault.OnLine(e.Line, err))
}

// rightIDs returns every id that the example names as right.
func (e *Example) rightIDs() []string {
	return slices.Concat(e.Gold, e.Any, slices.Concat(e.Steps...))
}

// unserved reports whether the example says that no record serves it, as opposed to saying nothing.
func (e *Example) unserved() bool {
	return (e.Gold != nil || e.Any != nil) && len(e.rightIDs()) == 0
}

// goldOf returns the ids that are right for an example, each once.
func (ix *Index) goldOf(e *Example) ([]string, error) {
	ids := e.rightIDs()
	if len(ids) == 0 {
		return nil, fault.Invalid.Errorf(`the query %.60q has no "gold" ids, and none in "any"`, e.Query)
	}
	return examples.ResolveGold(ix.index, ids)
}

// needsOf returns what an example needs, as lists of ids of which one is enough.
func (ix *Index) needsOf(e *Example) ([][]string, error) {
	gold, err := examples.ResolveGold(ix.index, e.Gold)
	if err != nil {
		return nil, err
	}
	needs, choices := slices.Collect(slices.Chunk(gold, 1)), e.Steps
	if len(choices) == 0 && len(e.Any) > 0 {
		choices = [][]string{e.Any}
	}
	for _, choice := range choices {
		if len(choice) == 0 {
			return nil, fault.Invalid.Errorf(`the query %.60q has a step with no ids`, e.Query)
		}
		ids, err := examples.ResolveGold(ix.index, choice)
		if err != nil {
			return nil, err
		}
		needs = append(needs, ids)
	}
	return needs, nil
}

func (e *Example) hasAnswer() bool { return e.Answer+e.Values+e.Groups != "" }
