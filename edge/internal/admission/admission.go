// Package admission decides whether work fits the service's memory, before the work starts. It refuses what
// could never fit, and for the time being what doesn't fit beside other writes.
package admission

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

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

	mutex    sync.Mutex
	claimed  int64
	released chan struct{} // made by a caller that waits for room, and closed when a claim ends
}

// New returns a Controller that reserves memory in cache.
func New(cache *indexcache.Cache) *Controller { return &Controller{cache: cache} }

// LargeBytes is the size past which a file is not held twice, even briefly.
func (c *Controller) LargeBytes() int64 { return c.cache.Budget() / 8 }

func (c *Controller) room() int64 { return max(0, c.cache.Budget()-c.pinned.Load()) }

// SetPinned records the memory of the index that is never evicted, which no other work can have.
func (c *Controller) SetPinned(bytes int64) { c.pinned.Store(bytes) }

// Fits returns an error if the bytes would not fit even with every other index evicted.
func (c *Controller) Fits(what string, bytes int64, advice string) error {
	if room := c.room(); bytes > room {
		return problem.TooLarge.Errorf("%s would take about %s of memory, and the service has %s; %s", what, megabytes(bytes), megabytes(room), advice)
	}
	return nil
}

// Reserve claims more bytes for a caller that already holds some, and frees them in the cache. It may wait for
// reads to end, but never for a write.
func (c *Controller) Reserve(ctx context.Context, held, more int64, what, advice string) (release func(), err error) {
	unclaim, err := c.Claim(held, more, what, advice)
	if err != nil {
		return nil, err
	}
	free, err := c.cache.Reserve(ctx, more)
	if err != nil {
		unclaim()
		return nil, err
	}
	return func() { free(); unclaim() }, nil
}

// ReserveToLoad waits for the bytes that loading an index takes. The caller holds nothing, or has claimed them.
func (c *Controller) ReserveToLoad(ctx context.Context, held, more int64, what, advice string) (release func(), err error) {
	if err := c.Fits(what, held+more, advice); err != nil {
		return nil, err
	}
	return c.cache.Reserve(ctx, more)
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }
