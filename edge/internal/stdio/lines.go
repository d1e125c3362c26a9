package stdio

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lineConnection has a message on each line. It answers a bad line itself, where the SDK's would close the connection.
type lineConnection struct {
	*Writer
	in    io.Reader
	limit int
	// onMessage sees each message before the server does.
	onMessage func([]byte)

	messages chan jsonrpc.Message
	err      error // why messages was closed
	closed   chan struct{}
	close    func()
}

func (l *lineConnection) Connect(context.Context) (mcp.Connection, error) {
	in, release := pollable(l.in)
	l.messages, l.closed = make(chan jsonrpc.Message), make(chan struct{})
	l.close = sync.OnceFunc(func() { close(l.closed); release() })
	// Closing the connection can't end a read of just any reader, so the reads have their own goroutine.
	go l.readLines(bufio.NewReader(in))
	return l, nil
}

func (l *lineConnection) readLines(in *bufio.Reader) {
	defer close(l.messages)
	for l.err == nil {
		var line []byte
		line, l.err = l.next(in)
		if message := l.decode(line); message != nil {
			select {
			case l.messages <- message:
			case <-l.closed:
				l.err = io.EOF
			}
		}
	}
}

func (l *lineConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, isOpen := <-l.messages:
		if isOpen {
			return message, nil
		}
		if !l.isClosed() {
			return nil, l.err
		}
	case <-l.closed:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return nil, io.EOF
}

func (l *lineConnection) isClosed() bool {
	select {
	case <-l.closed:
		return true
	default:
		return false
	}
}

// next reads a whole line. It discards most of what is past the limit.
func (l *lineConnection) next(in *bufio.Reader) (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = in.ReadSlice('\n')
		if len(line) <= l.limit {
			line = append(line, part...)
		}
	}
	return line, err
}

// decode returns nil for a line that is empty or that it has refused.
func (l *lineConnection) decode(line []byte) jsonrpc.Message {
	text := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	switch {
	case len(line) > l.limit:
		l.refuse(jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is over the limit of %d bytes", l.limit))
		return nil
	case len(text) == 0:
		return nil
	case !json.Valid(text):
		l.refuse(jsonrpc.CodeParseError, "the line is not JSON")
		return nil
	}
	message, err := jsonrpc.DecodeMessage(text)
	if err != nil {
		l.refuse(jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message")
		return nil
	}
	l.onMessage(text)
	return message
}

func (l *lineConnection) refuse(code int, message string) {
	_ = l.writeLine(context.Background(), fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`, code, message))
}

// Close leaves the reader and the writer open, since they belong to the caller.
func (l *lineConnection) Close() error {
	l.close()
	return nil
}
