package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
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
		return append(appendResult(append(out, `{"result":`...), result), '}')
	}
	encoded, err := encode(result)
	if err != nil {
		return appendResponse(out, nil, err)
	}
	return append(append(append(out, `{"result":`...), encoded...), '}')
}

// encode leaves <, > and & as they are, so that JSON within a result reaches the host unchanged.
func encode(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

func appendJSON(out []byte, value any) []byte {
	encoded, err := encode(value)
	if err != nil {
		return append(out, "null"...) // only a score that a damaged file made infinite
	}
	return append(out, encoded...)
}

// appendResult writes what encoding/json would, which would take as long as the search itself.
func appendResult(out []byte, result core.Result) []byte {
	out = append(out, `{"hits":[`...)
	for i := range result.Hits {
		hit := &result.Hits[i]
		if i > 0 {
			out = append(out, ',')
		}
		out = appendString(out, `{"id":`, hit.ID)
		out = appendString(out, `,"source":`, hit.Source)
		out = appendString(out, `,"name":`, hit.Name)
		out = appendString(out, `,"group":`, hit.Group)
		out = appendString(out, `,"kind":`, string(hit.Kind))
		out = append(append(out, `,"record":`...), hit.JSON...)
		out = strconv.AppendFloat(append(out, `,"score":`...), float64(hit.Score), 'f', -1, 32)
		out = strconv.AppendInt(append(out, `,"tokens":`...), int64(hit.Tokens), 10)
		if hit.Explanation != nil {
			out = appendJSON(append(out, `,"explanation":`...), hit.Explanation)
		}
		out = append(out, '}')
	}
	out = strconv.AppendBool(append(out, `],"noMatch":`...), result.NoMatch)
	out = appendString(out, `,"mode":`, string(result.Mode))
	out = strconv.AppendInt(append(out, `,"tokens":`...), int64(result.Tokens), 10)
	if result.OverBudget != nil {
		out = appendJSON(append(out, `,"overBudget":`...), result.OverBudget)
	}
	if result.Rewrite != nil {
		out = appendJSON(append(out, `,"rewrite":`...), result.Rewrite)
	}
	return append(out, '}')
}

func appendString(out []byte, key, value string) []byte {
	return gjson.AppendJSONString(append(out, key...), value)
}
