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

// Write sends a message, unless ctx ends before its turn. It returns as soon as ctx ends.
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
	case <-ctx.Done():
		return ctx.Err()
	}
	// A write blocks while the peer isn't reading. It goes on alone if ctx ends, since half a line would spoil the next.
	written := make(chan error, 1)
	go func() {
		_, err := w.out.Write(append(line, '\n'))
		<-w.turn
		written <- err
	}()
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// SessionID is empty, since stdio has no sessions.
func (*Writer) SessionID() string { return "" }
