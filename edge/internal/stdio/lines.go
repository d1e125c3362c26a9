package stdio

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// lineFilter passes valid messages to the SDK. It answers a bad line itself, since the SDK would close the connection.
type lineFilter struct {
	in      *bufio.Reader
	limit   int
	pending []byte
	// onMessage sees each message before the server does.
	onMessage func([]byte)

	writing sync.Mutex
	out     io.Writer
}

func (l *lineFilter) Read(into []byte) (int, error) {
	for len(l.pending) == 0 {
		line, err := l.next()
		message := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		if len(line) > l.limit {
			l.refuse(jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is over the limit of %d bytes", l.limit))
		} else if len(message) > 0 {
			l.accept(message)
		}
		if err != nil && len(l.pending) == 0 {
			return 0, err
		}
	}
	n := copy(into, l.pending)
	l.pending = l.pending[n:]
	return n, nil
}

// next reads a whole line. It discards most of what is past the limit.
func (l *lineFilter) next() (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = l.in.ReadSlice('\n')
		if len(line) <= l.limit {
			line = append(line, part...)
		}
	}
	return line, err
}

func (l *lineFilter) accept(line []byte) {
	if !json.Valid(line) {
		l.refuse(jsonrpc.CodeParseError, "the line is not JSON")
	} else if _, err := jsonrpc.DecodeMessage(line); err != nil {
		l.refuse(jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message")
	} else {
		l.onMessage(line)
		l.pending = append(line, '\n') //nolint:gocritic // the line has no other use
	}
}

func (l *lineFilter) refuse(code int, message string) {
	_, _ = fmt.Fprintf(l, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, message)
}

func (l *lineFilter) Write(data []byte) (int, error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	return l.out.Write(data)
}

// Close does nothing, since the reader and the writer belong to the caller.
func (l *lineFilter) Close() error { return nil }
