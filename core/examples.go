package core

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/text"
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
	examples, err := readExamples(label, data)
	return examples, fault.In(label, fault.OnLine(1, err))
}

func readExamples(label string, data []byte) ([]Example, error) {
	decoded, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	values, err := catalog.SplitJSON(decoded)
	if err != nil {
		return nil, err
	}
	if len(values) == 1 && values[0].IsArray() {
		list := values[0]
		values = nil
		for _, value := range list.ForEach {
			values = append(values, value)
		}
	}
	if len(values) == 0 {
		return nil, fault.Invalid.Errorf("the list is empty")
	}
	examples, lines := make([]Example, len(values)), text.NewLineCounter(decoded)
	for i, value := range values {
		examples[i] = Example{Source: label, Line: lines.At(value.Index)}
		if err := examples[i].read(value); err != nil {
			return nil, examples[i].place(i, err)
		}
	}
	return examples, nil
}

func (e *Example) read(value gjson.Result) error {
	if e.ID, e.Query = value.Get("id").String(), value.Get("query").Str; e.Query == "" {
		return fault.Invalid.Errorf(`expected an object with a "query" that is a string and not empty`)
	}
	e.Answer, e.Type = RawJSON(value.Get("answer").Raw), value.Get("type").Str
	for _, id := range value.Get("gold").Array() {
		if id.Type != gjson.String && id.Type != gjson.Number {
			return fault.Invalid.Errorf(`"gold" must be a list of ids, and holds %.40s`, id.Raw)
		}
		e.Gold = append(e.Gold, id.String())
	}
	for _, x := range value.Get("vector").Array() {
		if x.Type != gjson.Number {
			return fault.Invalid.Errorf(`"vector" must be a list of numbers, and holds %.40s`, x.Raw)
		}
		e.Vector = append(e.Vector, float32(x.Num))
	}
	return nil
}

// place says where example i came from, or else which one it is.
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
	var gold []string
	for _, id := range e.Gold {
		first, end := ix.index.Resolve(id)
		if first == end {
			return nil, fault.NotFound.Errorf("the index has no record with the id %q", id)
		}
		gold = append(gold, ix.index.IDs.At(first))
	}
	slices.Sort(gold)
	return slices.Compact(gold), nil
}
