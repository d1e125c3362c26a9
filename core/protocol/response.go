package protocol

import (
	"bytes"
	"errors"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/jsonio"
)

func appendResponse(out []byte, result any, err error) []byte {
	if err != nil {
		failure, ok := errors.AsType[*core.Error](err)
		if !ok {
			failure = core.ErrInvalid.Errorf("%v", err)
		}
		return append(appendJSON(append(out, `{"error":`...), failure), '}')
	}
	switch result := result.(type) {
	case pending:
		return appendJSON(out, result)
	case core.RawJSON:
		return append(append(append(out, `{"result":`...), result...), '}')
	case core.Result:
		return append(result.AppendJSON(append(out, `{"result":`...)), '}')
	}
	encoded, err := encode(result)
	if err != nil {
		return appendResponse(out, nil, err)
	}
	return append(append(append(out, `{"result":`...), encoded...), '}')
}

func encode(value any) ([]byte, error) {
	line, err := jsonio.Line(value)
	return bytes.TrimSuffix(line, []byte("\n")), err
}

func appendJSON(out []byte, value any) []byte { return append(out, jsonio.String(value)...) }
