package gateway

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"
)

// readLimit is the most that is read of one message. It is over maxMessageBytes where memory allows, since a list
// may fit once a huge tool is taken out of it.
func (u *upstream) readLimit() int {
	if u.resident() {
		return 4 * maxMessageBytes
	}
	return maxMessageBytes
}

// tidy returns a message in a form that the SDK accepts. One that is too long becomes an error for its request alone.
func (u *upstream) tidy(message []byte) []byte {
	if len(message) <= u.readLimit() {
		message = u.tidyProgress(tidyBase64(u.tidyTask(u.tidyList(message))))
	}
	if len(message) > maxMessageBytes {
		return tooLong(message)
	}
	return message
}

// lastID finds an id that ends a message, where the TypeScript SDK puts it.
var lastID = regexp.MustCompile(`"id"\s*:\s*(\d+)\s*(,\s*"jsonrpc"\s*:\s*"2.0"\s*)?}\s*$`)

// tooLong returns an error in place of a response of which only the two ends may be left, or nil if it is no response.
func tooLong(message []byte) []byte {
	head := message[:endBytes]
	id := gjson.GetBytes(head, "id").Raw
	if found := lastID.FindSubmatch(message[len(message)-endBytes:]); id == "" && found != nil {
		id = string(found[1])
	}
	if id == "" || gjson.GetBytes(head, "method").Exists() {
		return nil
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":"its answer is over the limit of %d MiB"}}`, id, jsonrpc.CodeInternalError, maxMessageBytes>>20)
}

// tidyEvent tidies a line of an event stream.
func (u *upstream) tidyEvent(line []byte) []byte {
	data, isData := bytes.CutPrefix(line, []byte("data:"))
	if !isData {
		return line
	}
	return fmt.Appendf(nil, "data: %s\n", u.tidy(bytes.TrimSpace(data)))
}

// tidyResponses tidies the messages of a remote server, and tells an attempt to connect how its POSTs were answered.
type tidyResponses struct {
	*upstream
	next    http.RoundTripper
	attempt *attempt
}

func (t tidyResponses) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if request.Method == http.MethodPost {
		t.attempt.status.Store(int32(response.StatusCode))
	}
	original := response.Body
	var body io.Reader
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		body = &mapper{convert: t.tidyEvent, next: lineReader(original, t.readLimit())}
	} else {
		body = &mapper{convert: t.tidy, next: func() ([]byte, error) {
			whole, err := io.ReadAll(io.LimitReader(original, int64(t.readLimit())+1))
			if err == nil {
				err = io.EOF
			}
			return whole, err
		}}
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{body, original}
	return response, nil
}

// mapper reads the pieces that next gives, each as convert changes it.
type mapper struct {
	next    func() ([]byte, error)
	convert func([]byte) []byte
	pending []byte
	err     error
}

func (m *mapper) Read(into []byte) (int, error) {
	for len(m.pending) == 0 {
		if m.err != nil {
			return 0, m.err
		}
		m.pending, m.err = m.next()
		if len(m.pending) > 0 {
			m.pending = m.convert(m.pending)
		}
	}
	n := copy(into, m.pending)
	m.pending = m.pending[n:]
	return n, nil
}

// endBytes is how much of each end of a message is searched for its id.
const endBytes = 256

// lineReader reads a line at each call. Of a line that is over the limit, it keeps a little more than the limit, and the end.
func lineReader(in io.Reader, limit int) func() ([]byte, error) {
	lines := bufio.NewReaderSize(in, 16<<10)
	return func() (line []byte, err error) {
		for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
			if len(line) > limit+2*endBytes {
				line = append(line[:limit+endBytes], line[len(line)-endBytes:]...)
			}
			var part []byte
			part, err = lines.ReadSlice('\n')
			line = append(line, part...)
		}
		return line, err
	}
}
