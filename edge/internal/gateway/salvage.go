package gateway

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"
)

// salvage finds the message that ends a line after debug text, and returns what is left to log. An answer that is
// malformed becomes an error, so that its request needn't wait for the time limit.
func (p *process) salvage(line []byte) (_ jsonrpc.Message, rest []byte) {
	start := lastObject(line)
	if start < 0 {
		return nil, line
	}
	object := line[start:]
	var message jsonrpc.Message
	if start > 0 { // a whole line has been tried
		message = p.decode(object)
	}
	switch {
	case message == nil:
		return undecodableAnswer(object), line
	case p.isEcho(message):
		return nil, line
	}
	return message, line[:start]
}

// lastObject returns where the JSON object that ends a line starts, or -1. It reads backward, since the text before
// the object may have braces and quotes of its own.
func lastObject(line []byte) int {
	if !bytes.HasSuffix(line, []byte("}")) {
		return -1
	}
	depth, inString := 0, false
	for i, c := range slices.Backward(line) {
		switch {
		case c == '"':
			if backslashes := i - len(bytes.TrimRight(line[:i], `\`)); backslashes%2 == 0 {
				inString = !inString
			}
		case inString:
		case c == '}':
			depth++
		case c == '{' && depth == 1:
			return i
		case c == '{':
			depth--
		}
	}
	return -1
}

// isEcho reports whether a message may be the gateway's own, as in the debug line "received: {...}".
func (p *process) isEcho(message jsonrpc.Message) bool {
	if request, isRequest := message.(*jsonrpc.Request); isRequest {
		return !isServersOwn(request.Method)
	}
	return p.answers.has(message.(*jsonrpc.Response))
}

// isServersOwn reports whether the gateway never sends a method to a server.
func isServersOwn(method string) bool {
	notice, isNotice := strings.CutPrefix(method, "notifications/")
	if isNotice {
		return !slices.Contains([]string{"initialized", "cancelled", "roots/list_changed"}, notice)
	}
	return slices.Contains([]string{"sampling/createMessage", "elicitation/create", "roots/list"}, method)
}

const keptAnswers = 32

// sentAnswers has the latest answers to a server's requests, whose ids may also be those of the gateway's calls.
type sentAnswers struct {
	mutex   sync.Mutex
	digests [keptAnswers][sha256.Size]byte
	count   int
}

func (s *sentAnswers) add(answer *jsonrpc.Response) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.digests[s.count%keptAnswers] = digestOf(answer)
	s.count++
}

func (s *sentAnswers) has(answer *jsonrpc.Response) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Contains(s.digests[:], digestOf(answer))
}

// digestOf doesn't depend on spacing or the order of keys, which a server may change.
func digestOf(answer *jsonrpc.Response) [sha256.Size]byte {
	data, _ := jsonrpc.EncodeMessage(answer)
	data, _ = json.Marshal(gjson.ParseBytes(data).Value())
	return sha256.Sum256(data)
}
