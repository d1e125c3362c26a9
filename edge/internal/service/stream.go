package service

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
const patience = 10 * time.Second

// patient holds the end of the input back until the calls before it are answered. The SDK would drop
// them, so that messages piped in from a file would get no answers.
type patient struct {
	mcp.Transport
	mcp.Connection
	mutex    sync.Mutex
	waiting  map[jsonrpc.ID]bool
	answered chan struct{}
}

func (p *patient) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	p.waiting, p.answered = map[jsonrpc.ID]bool{}, make(chan struct{}, 1)
	p.Connection, err = p.Transport.Connect(ctx)
	return p, err
}

func (p *patient) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := p.Connection.Read(ctx)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		p.waiting[request.ID] = true
	}
	for errors.Is(err, io.EOF) && len(p.waiting) > 0 {
		p.mutex.Unlock()
		select {
		case <-p.answered:
			p.mutex.Lock()
		case <-time.After(patience):
			p.mutex.Lock()
			return message, err
		}
	}
	return message, err
}

func (p *patient) Write(ctx context.Context, message jsonrpc.Message) error {
	err := p.Connection.Write(ctx, message)
	if response, ok := message.(*jsonrpc.Response); ok {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		delete(p.waiting, response.ID)
		select {
		case p.answered <- struct{}{}:
		default:
		}
	}
	return err
}
