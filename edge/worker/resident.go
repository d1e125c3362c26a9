//go:build js

package main

import (
	"context"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"syscall/js"
	"time"
)

// A longer response, whose length is known, is streamed.
const maxBufferedBytes = 1 << 20

// resident adapts a handler to a Go instance that stays running between requests.
type resident struct{ http.Handler }

// head is the writer of syumai/workers. It gets the status and the headers alone, since its piped
// body would end the program, and a stream of its making could belong to another request.
type head interface {
	http.ResponseWriter
	WriteRawJSBody(js.Value)
	Ready()
}

func (h resident) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// entry.ts gives the exchange as the body, which is the one value that comes through untouched.
	e := &exchange{Value: r.Body.(interface{ GetRawJSBody() js.Value }).GetRawJSBody(), over: make(chan struct{})}
	e.holds.Add(1)
	defer e.release()
	ctx, cancel := context.WithCancel(context.WithValue(context.Background(), exchangeKey{}, e))
	defer cancel()
	left := expect(func(outcome) { cancel() })
	defer waiters.Delete(left)
	// Each value that crosses over costs a finalizer, so the headers come as one.
	for line := range strings.Lines(e.Call("begin", settle, left).String()) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ":")
		r.Header.Add(name, value)
	}
	body := &deadlineReader{stream: &stream{ctx: ctx, inflow: e.Get("body")}, request: ctx}
	r = r.WithContext(ctx)
	r.Body, r.Host, r.TransferEncoding, r.ContentLength = body, r.URL.Host, nil, -1
	if length, err := strconv.ParseInt(r.Header.Get("Content-Length"), 10, 64); err == nil {
		r.Body, r.ContentLength = io.NopCloser(io.LimitReader(r.Body, length)), length
	}
	out := &response{head: w.(head), exchange: e, ctx: ctx, body: body}
	defer out.finish()
	out.WriteRawJSBody(js.Null())
	h.Handler.ServeHTTP(out, r)
}

// deadlineReader is a request's body. It reports a missed deadline with the error that a socket would give.
type deadlineReader struct {
	*stream
	request  context.Context
	deadline time.Time
}

func (d *deadlineReader) Read(into []byte) (int, error) {
	d.ctx = d.request
	if d.left == 0 && !d.deadline.IsZero() {
		var stop func()
		d.ctx, stop = context.WithDeadline(d.request, d.deadline)
		defer stop()
	}
	n, err := d.stream.Read(into)
	if err == context.DeadlineExceeded { //nolint:errorlint // await doesn't wrap it
		err = os.ErrDeadlineExceeded
	}
	return n, err
}

type response struct {
	head
	exchange *exchange
	ctx      context.Context
	body     *deadlineReader
	stops    []func()
	buffered []byte
	outflow  js.Value
}

func (r *response) until(deadline time.Time) context.Context {
	ctx, stop := context.WithDeadline(r.ctx, deadline)
	r.stops = append(r.stops, stop)
	return ctx
}

// SetReadDeadline and SetWriteDeadline are for http.ResponseController.
func (r *response) SetReadDeadline(deadline time.Time) error { //nolint:unparam // the interface has it
	r.body.deadline = deadline
	return nil
}

func (r *response) SetWriteDeadline(deadline time.Time) error { //nolint:unparam // the interface has it
	r.ctx = r.until(deadline)
	return nil
}

func (r *response) Write(data []byte) (_ int, err error) {
	if length, _ := strconv.Atoi(r.Header().Get("Content-Length")); length <= maxBufferedBytes {
		r.buffered = append(r.buffered, data...)
		return len(data), nil
	} else if !r.outflow.Truthy() {
		r.outflow, err = await(r.ctx, "stream", length)
		if err != nil {
			return 0, err
		}
		r.Ready()
	}
	return len(data), send(r.ctx, r.outflow, data)
}

func (r *response) finish() {
	if r.outflow.Truthy() {
		_, _ = await(r.ctx, "close", r.outflow)
	} else if len(r.buffered) > 0 {
		r.exchange.Set("reply", arrayOf(r.buffered))
	}
	for _, stop := range r.stops {
		stop()
	}
}
