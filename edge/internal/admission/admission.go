// Package admission decides whether work fits the service's memory, before the work starts. It refuses what
// could never fit, and makes the rest wait until there is room.
package admission

import (
	"context"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/toolsift/toolsift/edge/internal/indexcache"
	"github.com/toolsift/toolsift/edge/internal/problem"
)

// These end the message of a refusal.
const (
	SplitAdvice = "split it into smaller indexes"
	BuildAdvice = "build it beforehand with `toolsift build`, and upload the .sift file"
)

// Controller admits work against the budget of a cache. It is safe for concurrent use.
type Controller struct {
	cache  *indexcache.Cache
	pinned atomic.Int64
	// Only one index is made at a time, so that two writes can't each hold the memory that the other waits for.
	writeLock chan struct{}
	queued    *semaphore.Weighted // the bytes of uploads that wait for writeLock
}

// New returns a Controller that reserves memory in cache.
func New(cache *indexcache.Cache) *Controller {
	c := &Controller{cache: cache, writeLock: make(chan struct{}, 1)}
	c.queued = semaphore.NewWeighted(c.QueueBytes())
	return c
}

// QueueBytes is how much the uploads that wait for the write lock may hold together.
func (c *Controller) QueueBytes() int64 { return c.cache.Budget() / 8 }

// SetPinned records the memory of the index that is never evicted, which no other work can have.
func (c *Controller) SetPinned(bytes int64) { c.pinned.Store(bytes) }

// Fits returns an error if the bytes would not fit even with every other index evicted.
func (c *Controller) Fits(what string, bytes int64, advice string) error {
	if room := max(0, c.cache.Budget()-c.pinned.Load()); bytes > room {
		return problem.TooLarge.Errorf("%s would take about %s of memory, and the service has %s; %s", what, megabytes(bytes), megabytes(room), advice)
	}
	return nil
}

// Reserve waits for more bytes, for a caller that already holds some. It fails at once if the two can't fit together.
func (c *Controller) Reserve(ctx context.Context, held, more int64, what, advice string) (release func(), err error) {
	if err := c.Fits(what, held+more, advice); err != nil {
		return nil, err
	}
	return c.cache.Reserve(ctx, more)
}

// WithWriteLock runs work that makes an index, once no other such work is running.
func (c *Controller) WithWriteLock(ctx context.Context, work func() error) error {
	select {
	case c.writeLock <- struct{}{}:
		defer func() { <-c.writeLock }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }
