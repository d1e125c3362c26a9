package stdio

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// Writer is the sending half of an mcp.Connection that has a message on each line. It is safe for concurrent use.
type Writer struct {
	out  io.Writer
	pipe *os.File // out, if it takes deadlines
	turn chan struct{}
}

// NewWriter returns a Writer that writes to out.
func NewWriter(out io.Writer) *Writer {
	w := &Writer{out: out, turn: make(chan struct{}, 1)}
	if file, isFile := out.(*os.File); isFile && file.SetWriteDeadline(time.Time{}) == nil {
		w.pipe = file
	}
	return w
}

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
	line = append(line, '\n')
	switch {
	case ctx.Done() == nil: // as for every response
		return w.finish(line)
	case w.pipe != nil:
		return w.writeUntil(ctx, line)
	}
	// Without deadlines, as on Windows, only another goroutine can wait for a peer that isn't reading.
	written := make(chan error, 1)
	go func() { written <- w.finish(line) }()
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// finish writes the rest of a line, and ends the turn.
func (w *Writer) finish(rest []byte) error {
	_, err := w.out.Write(rest)
	<-w.turn
	return err
}

// writeUntil interrupts the write if ctx ends. A line that was begun goes on alone, since half of it would spoil the next.
func (w *Writer) writeUntil(ctx context.Context, line []byte) error {
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = w.pipe.SetWriteDeadline(time.Now())
		close(interrupted)
	})
	n, err := w.pipe.Write(line)
	if !stop() {
		<-interrupted
		_ = w.pipe.SetWriteDeadline(time.Time{})
	}
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		<-w.turn
		return err
	}
	if n == 0 {
		<-w.turn
	} else {
		go func() { _ = w.finish(line[n:]) }() // the next write reports a broken pipe
	}
	return ctx.Err()
}

// SessionID is empty, since stdio has no sessions.
func (*Writer) SessionID() string { return "" }
