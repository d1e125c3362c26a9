package core

import (
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/internal/jsonio"
)

// AppendJSON appends the result as JSON. It is for servers, since encoding/json takes as long as the search.
func (r Result) AppendJSON(out []byte) []byte {
	out = append(out, `{"hits":[`...)
	for i := range r.Hits {
		hit := &r.Hits[i]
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
	out = strconv.AppendBool(append(out, `],"noMatch":`...), r.NoMatch)
	out = appendString(out, `,"match":`, string(r.Match))
	out = appendString(out, `,"mode":`, string(r.Mode))
	out = strconv.AppendInt(append(out, `,"tokens":`...), int64(r.Tokens), 10)
	if r.OverBudget != nil {
		out = appendJSON(append(out, `,"overBudget":`...), r.OverBudget)
	}
	if r.Rewrite != nil {
		out = appendJSON(append(out, `,"rewrite":`...), r.Rewrite)
	}
	return append(out, '}')
}

func appendString(out []byte, key, value string) []byte {
	return gjson.AppendJSONString(append(out, key...), value)
}

func appendJSON(out []byte, value any) []byte { return append(out, jsonio.String(value)...) }
