package stdio

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A client that closes the input is about to end the process, so the wait is short.
const drainTimeout = 10 * time.Second

// drainingTransport reports the end of the input only once the calls before it are answered. The SDK would drop
// those calls, so messages piped in from a file would get no answers.
type drainingTransport struct {
	mcp.Transport
	mcp.Connection
	mutex    sync.Mutex
	waiting  map[jsonrpc.ID]bool
	answered chan struct{}
}

func (t *drainingTransport) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	t.waiting, t.answered = map[jsonrpc.ID]bool{}, make(chan struct{}, 1)
	t.Connection, err = t.Transport.Connect(ctx)
	return t, err
}

func (t *drainingTransport) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		t.waiting[request.ID] = true
	}
	for errors.Is(err, io.EOF) && len(t.waiting) > 0 {
		t.mutex.Unlock()
		select {
		case <-t.answered:
			t.mutex.Lock()
		case <-time.After(drainTimeout):
			t.mutex.Lock()
			return message, err
		}
	}
	return message, err
}

func (t *drainingTransport) Write(ctx context.Context, message jsonrpc.Message) error {
	err := t.Connection.Write(ctx, message)
	if response, ok := message.(*jsonrpc.Response); ok {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		delete(t.waiting, response.ID)
		select {
		case t.answered <- struct{}{}:
		default:
		}
	}
	return err
}
