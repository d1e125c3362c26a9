package stdio

import (
	"context"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// Writer is the sending half of an mcp.Connection that has a message on each line. It is safe for concurrent use.
type Writer struct {
	out  io.Writer
	turn chan struct{}
}

// NewWriter returns a Writer that writes to out.
func NewWriter(out io.Writer) *Writer { return &Writer{out, make(chan struct{}, 1)} }

// Write sends a message, unless ctx ends before its turn.
func (w *Writer) Write(ctx context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return w.writeLine(ctx, data)
}

func (w *Writer) writeLine(ctx context.Context, line []byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case w.turn <- struct{}{}:
		defer func() { <-w.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	_, err := w.out.Write(append(line, '\n'))
	return err
}

// SessionID is empty, since stdio has no sessions.
func (*Writer) SessionID() string { return "" }
