package service

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/jsonio"
)

// Decode reads a request's JSON. It refuses unknown fields, so that a misspelt filter can't pass unnoticed.
func Decode(data []byte, into any) error {
	if len(bytes.TrimSpace(data)) == 0 {
		data = []byte("{}")
	}
	err := jsonio.DecodeStrict(data, into)
	wrong, isWrong := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err != nil && gjson.ValidBytes(data) && !gjson.ParseBytes(data).IsObject():
		return core.ErrInvalid.Errorf("the request must be a JSON object")
	case isWrong:
		return core.ErrInvalid.Errorf("%s", jsonio.Expected(jsonio.Key(wrong), wrong))
	case err != nil:
		return core.ErrInvalid.Errorf("malformed request: %.200s", err)
	}
	return nil
}

// Encode writes a response's JSON. It leaves <, > and & as they are, so that a tool comes back as it went in.
func Encode(value any) ([]byte, error) {
	if result, isResult := value.(core.Result); isResult {
		size := 0
		for i := range result.Hits {
			size += len(result.Hits[i].JSON) + 256
		}
		return append(result.AppendJSON(make([]byte, 0, size)), '\n'), nil
	}
	return jsonio.Line(value)
}
