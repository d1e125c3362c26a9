package core

import "github.com/toolsift/toolsift/core/internal/fault"

// Error is every failure that the engine reports, as a *Error. It is a struct of these fields:
//
//	Code    ErrorCode // the kind of failure
//	Message string    // the cause, without its place
//	Source  string    // the label of the source or file at fault, or ""
//	Line    int       // the line there, from 1, or 0 if the cause has none
//	Column  int       // the column in that line, from 1, or 0
//
// Its Error method puts the place before the message, and errors.Is matches it with its Code.
type Error = fault.Error

// ErrorCode is the kind of an [Error]: a string, such as "not_found", that is an error itself.
type ErrorCode = fault.Code

// The kinds of Error.
const (
	ErrInvalid  ErrorCode = fault.Invalid  // malformed input or options
	ErrLimit    ErrorCode = fault.Limit    // input past a stated limit
	ErrCorrupt  ErrorCode = fault.Corrupt  // a damaged index or model file
	ErrMismatch ErrorCode = fault.Mismatch // another model, analyzer or format version than the one needed
	ErrNotFound ErrorCode = fault.NotFound // no such record, source or handle
	ErrYAML     ErrorCode = fault.YAML     // a source that must be converted from YAML to JSON first
)
