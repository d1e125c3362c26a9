package mcpserver

import (
	"context"
	"sync"
	"time"
)

// timeLimit is a context that is cancelled after a time, which can be stopped and started again.
type timeLimit struct {
	context.Context
	limit time.Duration
	timer *time.Timer
	mutex sync.Mutex
	holds int
}

func withTimeLimit(ctx context.Context, limit time.Duration) (*timeLimit, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	t := &timeLimit{Context: ctx, limit: limit, timer: time.AfterFunc(limit, func() { cancel(context.DeadlineExceeded) })}
	return t, func() { t.hold(); cancel(nil) }
}

func (t *timeLimit) hold() (release func()) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.holds++
	t.timer.Stop()
	return func() {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		t.holds--
		if t.holds == 0 {
			t.timer.Reset(t.limit)
		}
	}
}
