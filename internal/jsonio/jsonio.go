// Package jsonio holds the JSON helpers that the engine and its hosts share.
package jsonio

import (
	"bytes"
	"encoding/json"
	"errors"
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

// String encodes a value as Line does, without the line end. It gives null for one that JSON can't hold, such as NaN.
func String(value any) string {
	line, err := Line(value)
	if err != nil {
		return "null"
	}
	return string(line[:len(line)-1])
}

// DecodeStrict decodes one JSON value. It refuses unknown fields, so that a misspelt one can't pass
// unnoticed, and text after the value. A number that goes into an interface stays a json.Number, since a
// float64 would round a long id. A value of the wrong type gives a *json.UnmarshalTypeError, for Expected.
func DecodeStrict(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	err := decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return wrong
	}
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	if len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return errors.New("text follows its end")
	}
	return nil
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
