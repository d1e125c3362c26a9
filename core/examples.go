package core

import (
	"fmt"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/search/examples"
)

// Example is a query, with the records that it needs where those are known.
type Example struct {
	ID    string `json:"id,omitempty"`
	Query string `json:"query"`
	// Gold holds record ids. A name will do where it is no record's id and only one record's name.
	Gold []string `json:"gold,omitempty"`
	// Answer is a question's right answer, if that is known. null means that it should have none.
	Answer RawJSON `json:"answer,omitempty"`
	// Type groups questions in an evaluation.
	Type   string    `json:"type,omitempty"`
	Vector []float32 `json:"vector,omitempty"`
	// Source and Line tell where the example was read, for errors about it.
	Source string `json:"source,omitempty"`
	Line   int    `json:"line,omitempty"`
}

// ReadExamples reads JSON Lines, or a JSON array, of objects with "query" and maybe "id", "gold",
// "answer", "type" and "vector". The label names the file in errors.
func ReadExamples(label string, data []byte) ([]Example, error) {
	read, err := examples.Read(data)
	return convertAll(read, func(e examples.Example) Example {
		return Example{ID: e.ID, Query: e.Query, Gold: e.Gold, Answer: RawJSON(e.Answer), Type: e.Type, Vector: e.Vector, Source: label, Line: e.Line}
	}), fault.In(label, fault.OnLine(1, err))
}

// place adds to an error the file and line of example i, or else its number.
func (e *Example) place(i int, err error) error {
	if e.Line == 0 {
		err = fault.Within(fmt.Sprintf("example %d", i+1), err)
	}
	return fault.In(e.Source, fault.OnLine(e.Line, err))
}

// goldOf returns the ids that an example needs, each once.
func (ix *Index) goldOf(e *Example) ([]string, error) {
	if len(e.Gold) == 0 {
		return nil, fault.Invalid.Errorf(`the query %.60q has no "gold" ids`, e.Query)
	}
	return examples.ResolveGold(ix.index, e.Gold)
}
