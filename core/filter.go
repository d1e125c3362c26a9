package core

import (
	"bytes"
	"encoding/json"

	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/search/filter"
)

// Filter narrows a search before its best hits are taken. A record must meet every part that is
// set. A nil list sets no condition, and an empty one lets nothing through, except for Deny.
type Filter struct {
	Kind    Kind     `json:"kind,omitempty"`
	Groups  []string `json:"groups,omitzero"`
	Sources []string `json:"sources,omitzero"`
	// Allow and Deny hold ids or names, in which * stands for any text. Deny wins.
	Allow []string `json:"allow,omitzero"`
	Deny  []string `json:"deny,omitzero"`
	// Fields maps a dotted path in a record's JSON to the string, number or boolean that it must
	// have, or to a list of those that it may have. A field that is a list needs one such element.
	Fields FieldValues `json:"fields,omitzero"`
}

// FieldValues maps the paths of fields to their wanted values.
type FieldValues map[string]any

// UnmarshalJSON keeps numbers as they were written, since a float64 would round a long id.
func (v *FieldValues) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode((*map[string]any)(v))
}

func (f Filter) compile(ix *index.Index) (func(record int32) bool, error) {
	kind, err := f.Kind.inner()
	if err != nil {
		return nil, err
	}
	return filter.Compile(ix, filter.Spec{Kind: kind, Groups: f.Groups, Sources: f.Sources, Allow: f.Allow, Deny: f.Deny, Fields: f.Fields})
}
