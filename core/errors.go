package core

import "github.com/toolsift/toolsift/core/internal/fault"

// Error is every failure that the engine reports. Its fields are Code, Message and, where the cause
// has a place, Source, Line and Column. errors.Is matches it with the constant of its Code.
type Error = fault.Error

// The kinds of Error.
const (
	ErrInvalid  = fault.Invalid  // malformed input or options
	ErrLimit    = fault.Limit    // input past a stated limit
	ErrCorrupt  = fault.Corrupt  // a damaged index or model file
	ErrMismatch = fault.Mismatch // another model, analyzer or format version than the one needed
	ErrNotFound = fault.NotFound // no such record, source or handle
)
