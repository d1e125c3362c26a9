// Package fault holds the one error type of the engine.
package fault

import (
	"errors"
	"fmt"
	"strings"
)

// Code is the kind of an error. It is an error itself, so that errors.Is can test for it.
type Code string

// The kinds of error.
const (
	Invalid  Code = "invalid"
	Limit    Code = "limit"
	Corrupt  Code = "corrupt"
	Mismatch Code = "mismatch"
	NotFound Code = "not_found"
	YAML     Code = "yaml"
)

func (c Code) Error() string { return string(c) }

// Errorf returns an error of this kind with no place.
func (c Code) Errorf(format string, args ...any) *Error {
	return &Error{Code: c, Message: fmt.Sprintf(format, args...)}
}

// Error is a failure with its cause and, where it has one, its place.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Source  string `json:"source,omitempty"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
}

func (e *Error) Error() string {
	var place []string
	if e.Source != "" {
		place = append(place, e.Source)
	}
	if e.Line > 0 {
		line := fmt.Sprintf("line %d", e.Line)
		if e.Column > 0 {
			line += fmt.Sprintf(", column %d", e.Column)
		}
		place = append(place, line)
	}
	return strings.Join(append(place, e.Message), ": ")
}

// Unwrap returns the error's Code.
func (e *Error) Unwrap() error { return e.Code }

// In names the source of err, unless it has one.
func In(source string, err error) error {
	if e, ok := errors.AsType[*Error](err); ok && e.Source == "" {
		e.Source = source
	}
	return err
}

// OnLine gives err a line, unless it has one.
func OnLine(line int, err error) error {
	if e, ok := errors.AsType[*Error](err); ok && e.Line == 0 {
		e.Line = line
	}
	return err
}

// Within puts a place in the structure of a source before the message of err.
func Within(place string, err error) error {
	if e, ok := errors.AsType[*Error](err); ok {
		e.Message = place + ": " + e.Message
	}
	return err
}
