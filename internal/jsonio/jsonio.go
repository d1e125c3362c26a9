// Package jsonio holds what the engine and its hosts both add to encoding/json. It imports neither.
package jsonio

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
)

// Line encodes a value, and a line end. It leaves <, > and & as they are, so that a tool comes back as it went in.
func Line(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// Key returns the last key of the path to a wrong value. The others may be the names of embedded Go types.
func Key(wrong *json.UnmarshalTypeError) string {
	return wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:]
}

// Expected says what a key takes, and what it was given. The fault may be in one of its elements.
func Expected(key string, wrong *json.UnmarshalTypeError) string {
	want := "an object"
	switch kind := wrong.Type.Kind(); {
	case kind == reflect.Bool:
		want = "true or false"
	case kind <= reflect.Int64:
		want = "a whole number"
	case kind <= reflect.Uintptr:
		want = "a whole number from 0 up"
	case kind <= reflect.Float64:
		want = "a number"
	case kind == reflect.String:
		want = "a string"
	case kind == reflect.Slice:
		want = "a list"
	}
	found, isLiteral := strings.CutPrefix(wrong.Value, "number ")
	switch {
	case found == "array":
		found = "a list"
	case found == "object":
		found = "an object"
	case found == "bool":
		found = "a boolean"
	case !isLiteral:
		found = "a " + found
	}
	return fmt.Sprintf("expected %s in %q, found %.40s", want, key, found)
}
