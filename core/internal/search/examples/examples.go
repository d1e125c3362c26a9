// Package examples reads files of labelled queries, which teach and evaluate both search and the agent.
package examples

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/text"
)

// Example is one labelled query. core.Example documents its fields.
type Example struct {
	ID, Query           string
	Gold, Any           []string // nil where the field is absent
	Steps               [][]string
	Context             []string
	Answer, Type, Style string
	Values, Groups, Now string
	Vector              []float32
	Line                int
}

// Read parses JSON Lines or a JSON array of examples.
func Read(data []byte) ([]Example, error) {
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
		examples[i].Line = lines.At(value.Index)
		if err := examples[i].parse(value); err != nil {
			return nil, fault.OnLine(examples[i].Line, err)
		}
	}
	return examples, nil
}

func (e *Example) parse(value gjson.Result) (err error) {
	e.ID, e.Query = value.Get("id").String(), value.Get("query").Str
	e.Answer, e.Type, e.Style = value.Get("answer").Raw, value.Get("type").Str, value.Get("style").Str
	e.Values, e.Groups, e.Now = value.Get("values").Raw, value.Get("groups").Raw, value.Get("now").Str
	if e.Query == "" {
		return fault.Invalid.Errorf(`expected an object with a "query" that is a string and not empty`)
	}
	if e.Gold, err = idsOf(`"gold"`, value.Get("gold")); err != nil {
		return err
	}
	if e.Any, err = idsOf(`"any"`, value.Get("any")); err != nil {
		return err
	}
	for _, step := range value.Get("steps").Array() {
		ids, err := idsOf(`each of "steps"`, step)
		if err != nil {
			return err
		}
		e.Steps = append(e.Steps, ids)
	}
	for _, turn := range value.Get("context").Array() {
		if turn.Type != gjson.String {
			return fault.Invalid.Errorf(`"context" must be a list of earlier turns as strings, and holds %.40s`, turn.Raw)
		}
		e.Context = append(e.Context, turn.Str)
	}
	for _, x := range value.Get("vector").Array() {
		if x.Type != gjson.Number {
			return fault.Invalid.Errorf(`"vector" must be a list of numbers, and holds %.40s`, x.Raw)
		}
		e.Vector = append(e.Vector, float32(x.Num))
	}
	return nil
}

// idsOf reads one id or a list of them. An empty list gives an empty slice, and null gives nil.
func idsOf(field string, value gjson.Result) (ids []string, _ error) {
	if value.IsArray() {
		ids = []string{}
	}
	for _, id := range value.Array() {
		if id.Type != gjson.String && id.Type != gjson.Number {
			return nil, fault.Invalid.Errorf(`%s must be a list of ids, and holds %.40s`, field, id.Raw)
		}
		ids = append(ids, id.String())
	}
	return ids, nil
}

// ResolveGold turns the ids or names of records into their ids, sorted and each once.
func ResolveGold(ix *index.Index, names []string) ([]string, error) {
	var ids []string
	for _, name := range names {
		first, end := ix.Resolve(name)
		if first == end {
			return nil, fault.NotFound.Errorf("the index has no record with the id %q", name)
		}
		ids = append(ids, ix.IDs.At(first))
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}
