package core

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/toolsift/toolsift/core/internal/fault"
)

// Turns are the earlier turns of a conversation, oldest first. In JSON they are a list of strings, or one string.
type Turns []string

// UnmarshalJSON reads a list of strings, or one string.
func (t *Turns) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*[]string)(t)) == nil {
		return nil
	}
	var one string
	if json.Unmarshal(data, &one) != nil {
		return errors.New(`"context" must be a string or a list of strings`)
	}
	*t = Turns{one}
	return nil
}

func (t Turns) text() string { return strings.Join(t, " ") }

func (t Turns) check() error {
	if size := len(t.text()); size > maxQueryBytes {
		return fault.Limit.Errorf("the context has %d bytes, over the limit of %d; give only the last few turns", size, maxQueryBytes)
	}
	return nil
}
