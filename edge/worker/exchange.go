//go:build js

package main

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"syscall/js"
)

// exchange is Go's side of exchange.ts: a request's own I/O. A goroutine may be woken during any
// request, and workerd allows I/O only within the one that it belongs to, so all I/O goes through here.
type exchange struct {
	js.Value
	holds atomic.Int32
	over  chan struct{}
}

type exchangeKey struct{}

var errOver = errors.New("the request that this work belonged to is over")

// release ends the exchange, once the response and all work in the background are done.
func (e *exchange) release() {
	if e.holds.Add(-1) == 0 {
		close(e.over)
		e.Call("end")
	}
}

func detach(ctx context.Context) (context.Context, func()) {
	e := ctx.Value(exchangeKey{}).(*exchange)
	e.holds.Add(1)
	return context.WithoutCancel(ctx), e.release
}

type outcome struct {
	value js.Value
	err   error
}

// One callback receives the outcome of every operation, since a js.Func that is never called would never be freed.
var (
	waiters sync.Map
	lastID  atomic.Int32
	settle  = js.FuncOf(func(_ js.Value, args []js.Value) any {
		if waiter, waiting := waiters.LoadAndDelete(int32(args[0].Int())); waiting {
			result := outcome{value: args[1]}
			if args[2].Truthy() {
				result.err = errors.New(args[2].String())
			}
			waiter.(func(outcome))(result)
		}
		return nil
	})
)

// expect returns the id under which settle finds a waiter. The caller deletes it.
func expect(waiter func(outcome)) int32 {
	id := lastID.Add(1)
	waiters.Store(id, waiter)
	return id
}

// await runs one of the operations in operations.ts, within the request that ctx comes from.
func await(ctx context.Context, operation string, args ...any) (js.Value, error) {
	e, _ := ctx.Value(exchangeKey{}).(*exchange)
	if e == nil || e.holds.Load() == 0 {
		return js.Null(), errOver
	} else if err := ctx.Err(); err != nil {
		return js.Null(), err
	}
	done := make(chan outcome, 1)
	id := expect(func(result outcome) { done <- result })
	defer waiters.Delete(id)
	e.Call("run", append([]any{settle, id, operation}, args...)...)
	select {
	case result := <-done:
		return result.value, result.err
	case <-ctx.Done():
		return js.Null(), ctx.Err()
	case <-e.over:
		return js.Null(), errOver
	}
}

// stream reads an Inflow of streams.ts.
type stream struct {
	ctx    context.Context
	inflow js.Value
	chunk  js.Value
	left   int
}

func (s *stream) Read(into []byte) (_ int, err error) {
	if s.left == 0 {
		s.chunk, err = await(s.ctx, "read", s.inflow)
		if err != nil {
			return 0, err
		} else if s.chunk.IsNull() {
			return 0, io.EOF
		}
		s.left = s.chunk.Length()
	}
	n := js.CopyBytesToGo(into, s.chunk)
	s.left -= n
	if s.left > 0 {
		s.chunk = s.chunk.Call("subarray", n)
	}
	return n, nil
}

func (s *stream) Close() error {
	if e := s.ctx.Value(exchangeKey{}).(*exchange); e.holds.Load() > 0 {
		e.Call("run", settle, 0, "cancel", s.inflow)
	}
	return nil
}

// send writes to an Outflow of streams.ts through its one buffer, so that a large file is never copied whole.
func send(ctx context.Context, outflow js.Value, data []byte) error {
	for buffer := outflow.Get("buffer"); len(data) > 0; {
		n := js.CopyBytesToJS(buffer, data)
		if _, err := await(ctx, "write", outflow, n); err != nil {
			return err
		}
		data = data[n:]
	}
	return nil
}

func arrayOf(data []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}
