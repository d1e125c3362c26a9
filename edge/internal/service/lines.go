package service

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

// lines is both ends of a stdio connection. It answers a line that is no message itself, since the SDK would hang up.
type lines struct {
	in      *bufio.Reader
	limit   int
	pending []byte
	// onMessage sees each message before the server does.
	onMessage func([]byte)

	writing sync.Mutex
	out     io.Writer
}

func (l *lines) Read(into []byte) (int, error) {
	for len(l.pending) == 0 {
		line, err := l.next()
		if tooLong := len(line) > l.limit; tooLong {
			l.refuse(jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is over the limit of %d bytes", l.limit))
		} else if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) > 0 {
			l.accept(line)
		}
		if err != nil && len(l.pending) == 0 {
			return 0, err
		}
	}
	n := copy(into, l.pending)
	l.pending = l.pending[n:]
	return n, nil
}

// next reads a whole line, and keeps little more of it than the limit.
func (l *lines) next() (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		if part, err = l.in.ReadSlice('\n'); len(line) <= l.limit {
			line = append(line, part...)
		}
	}
	return line, err
}

func (l *lines) accept(line []byte) {
	if !json.Valid(line) {
		l.refuse(jsonrpc.CodeParseError, "the line is not JSON")
	} else if _, err := jsonrpc.DecodeMessage(line); err != nil {
		l.refuse(jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message")
	} else {
		l.onMessage(line)
		l.pending = append(line, '\n') //nolint:gocritic // the line has no other use
	}
}

func (l *lines) refuse(code int, message string) {
	_, _ = fmt.Fprintf(l, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, message)
}

func (l *lines) Write(data []byte) (int, error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	return l.out.Write(data)
}

// Close leaves both ends to their owner.
func (l *lines) Close() error { return nil }
