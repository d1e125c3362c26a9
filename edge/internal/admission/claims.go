package admission

import (
	"context"
	"errors"

	"github.com/toolsift/toolsift/edge/internal/problem"
)

// busyError refuses work that would fit once other work has ended.
type busyError struct {
	*problem.Problem
	needed int64
}

func (e busyError) Unwrap() error { return e.Problem }

// Claim counts more bytes as held by a caller that holds some already, and fails at once if other claims leave no
// room. All claims fit the budget together, so their holders never wait for each other's memory. A claim frees
// nothing in the cache, so by itself it suits only an index that the caller will lease.
func (c *Controller) Claim(held, more int64, what, advice string) (release func(), err error) {
	if err := c.Fits(what, held+more, advice); err != nil {
		return nil, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if more > 0 && c.claimed+more > c.room() {
		const format = "%s would take about %s of memory, and other writes leave only %s for now; nothing was changed, so send it again shortly"
		left := max(0, c.room()-c.claimed+held)
		return nil, busyError{problem.Busy.Errorf(format, what, megabytes(held+more), megabytes(left)), held + more}
	}
	c.claimed += more
	return func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.claimed -= more
		if c.released != nil {
			close(c.released)
			c.released = nil
		}
	}, nil
}

// WhenRoom runs work that must not be refused for the sake of other work, such as a read. If a claim of its fails,
// it starts again once there is room. It holds nothing meanwhile.
func (c *Controller) WhenRoom(ctx context.Context, work func() error) error {
	for {
		err := work()
		busy, isBusy := errors.AsType[busyError](err)
		if !isBusy {
			return err
		}
		for released := c.lacks(busy.needed); released != nil; released = c.lacks(busy.needed) {
			select {
			case <-released:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

// lacks returns nil if waiting can't bring more room for the bytes, and otherwise a channel that closes when a claim ends.
func (c *Controller) lacks(bytes int64) <-chan struct{} {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.claimed == 0 || c.claimed+bytes <= c.room() {
		return nil
	}
	if c.released == nil {
		c.released = make(chan struct{})
	}
	return c.released
}
