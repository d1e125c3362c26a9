package gateway

import (
	"errors"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/edge/internal/problem"
)

var errMalformed = errors.New("json: the answer is malformed, or nested too deeply")

// decodingFailure finds the cause in the SDK's errors for a result that it can't read. Most have no type of their own.
var decodingFailure = regexp.MustCompile(
	`: ((json: |illegal base64|nil content|(unrecognized|invalid) content type|unsupported InputRequest|unmarshaling jsonrpc message).*)`)

// goType is where such a cause goes on to name one of the SDK's types.
var goType = regexp.MustCompile(` into Go .*`)

// undecodable returns what to tell the client if a request failed because of the form of its answer, and otherwise nil.
func (u *upstream) undecodable(err error) *problem.Problem {
	cause := decodingFailure.FindStringSubmatch(u.redacted(err))
	if cause == nil {
		return nil
	}
	return problem.Upstream.Errorf("the server %q answered, but its result can't be decoded: %.200s", u.name, goType.ReplaceAllString(cause[1], ""))
}

// undecodableAnswer returns an error in place of a result that isn't JSON, such as one with NaN, and nil for other text.
func undecodableAnswer(text []byte) jsonrpc.Message {
	fields := gjson.GetManyBytes(text, "jsonrpc", "result", "id")
	id, err := jsonrpc.MakeID(fields[2].Value())
	if fields[0].Str != "2.0" || !fields[1].Exists() || err != nil || !id.IsValid() {
		return nil
	}
	return &jsonrpc.Response{ID: id, Error: errMalformed}
}
