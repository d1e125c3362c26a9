// Package indexcache keeps indexes loaded within a budget of memory, and evicts the least recently used.
package indexcache

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/engine"
)

// Key identifies a version of an index or, if Groups is set, the part of it that those groups hold.
type Key struct{ Name, Version, Groups string }

// Lease is a loaded index. It is not evicted until every user has called Release.
type Lease struct {
	engine.Index
	info  core.Info
	key   Key
	cache *Cache

	cost     int64
	users    int
	lastUse  int64
	replaced bool
}

// Info describes the index.
func (l *Lease) Info() core.Info { return l.info }

// Version is the version of the whole index, even if the lease holds only a part.
func (l *Lease) Version() string { return l.key.Version }

// Key returns the key that the index is cached under.
func (l *Lease) Key() Key { return l.key }

// Cost is the memory that the index counts for.
func (l *Lease) Cost() int64 { return l.cost }

// Retain starts another use, which needs its own Release.
func (l *Lease) Retain() *Lease {
	l.cache.mutex.Lock()
	defer l.cache.mutex.Unlock()
	return l.cache.use(l)
}

// Release ends one use.
func (l *Lease) Release() {
	l.cache.mutex.Lock()
	defer l.cache.mutex.Unlock()
	l.users--
	l.cache.evictIfStale(l)
	l.cache.wakeWaiters()
}

// Cache holds the loaded indexes. Memory reserved for writes counts against the same budget. It is safe for concurrent use.
type Cache struct {
	budget       int64
	everReserved atomic.Int64

	mutex   sync.Mutex
	used    int64
	clock   int64
	loaded  map[Key]*Lease
	loading map[Key]chan struct{}
	freed   chan struct{} // made by a caller that waits for room, and closed when there may be some
}

// New returns an empty Cache with a budget in bytes.
func New(budget int64) *Cache {
	return &Cache{budget: budget, loaded: map[Key]*Lease{}, loading: map[Key]chan struct{}{}}
}

func (c *Cache) wakeWaiters() {
	if c.freed != nil {
		close(c.freed)
		c.freed = nil
	}
}

func (c *Cache) use(l *Lease) *Lease {
	c.clock++
	l.users, l.lastUse = l.users+1, c.clock
	return l
}

func (c *Cache) evict(l *Lease) {
	delete(c.loaded, l.key)
	c.used -= l.cost
	l.Close()
}

// evictIfStale evicts a replaced version once it is idle. A large one stays until its room is needed: WebAssembly
// memory never shrinks, and small objects would fragment the only gap that the next large index fits in.
func (c *Cache) evictIfStale(l *Lease) {
	if l.replaced && l.users == 0 && l.cost < c.budget/4 {
		c.evict(l)
	}
}

// GetOrLoad returns the index under a key. If there is none, one caller runs load, and the others wait for it.
func (c *Cache) GetOrLoad(ctx context.Context, k Key, load func() (*Lease, error)) (*Lease, error) {
	for {
		c.mutex.Lock()
		if l := c.loaded[k]; l != nil {
			defer c.mutex.Unlock()
			return c.use(l), nil
		}
		done := c.loading[k]
		if done == nil {
			break
		}
		c.mutex.Unlock()
		select {
		case <-done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	c.loading[k] = make(chan struct{})
	c.mutex.Unlock()
	defer func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		close(c.loading[k])
		delete(c.loading, k)
	}()
	return load()
}

// Put takes ownership of an index, and marks other versions of its name as replaced.
func (c *Cache) Put(k Key, ix engine.Index) *Lease {
	info := ix.Info()
	info.Warnings = nil
	c.mutex.Lock()
	defer c.mutex.Unlock()
	l := c.loaded[k]
	if l == nil {
		l = &Lease{Index: ix, info: info, key: k, cache: c, cost: Cost(int64(info.Bytes))}
		c.loaded[k], c.used = l, c.used+l.cost
	} else {
		ix.Close()
	}
	c.use(l)
	if k.Groups == "" {
		c.supersede(k.Name, k.Version)
	}
	return l
}

func (c *Cache) supersede(name, version string) {
	for _, l := range c.loaded {
		if l.key.Name == name {
			l.replaced = l.key.Version != version
			c.evictIfStale(l)
		}
	}
}

// Forget marks every version of a deleted index as replaced.
func (c *Cache) Forget(name string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.supersede(name, "")
}

// Reserve makes room by evicting idle indexes, and waits for busy ones. The caller must have checked that
// the bytes can fit in the budget.
func (c *Cache) Reserve(ctx context.Context, bytes int64) (release func(), err error) {
	for freed := c.tryReserve(bytes); freed != nil; freed = c.tryReserve(bytes) {
		select {
		case <-freed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	// A process that has just started has little to collect, and its first search would wait for that.
	isYoung := c.everReserved.Add(bytes) <= c.budget/4
	if bytes > c.budget/32 && !isYoung {
		runtime.GC()
	}
	return func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.used -= bytes
		c.wakeWaiters()
	}, nil
}

// tryReserve returns nil if it has reserved the bytes, and otherwise a channel that closes when it is worth trying again.
func (c *Cache) tryReserve(bytes int64) <-chan struct{} {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for c.used+bytes > c.budget {
		next := c.nextToEvict()
		if next == nil {
			if c.freed == nil {
				c.freed = make(chan struct{})
			}
			return c.freed
		}
		c.evict(next)
	}
	c.used += bytes
	return nil
}

// nextToEvict picks an idle index: a replaced version if there is one, and otherwise the least recently used.
func (c *Cache) nextToEvict() (next *Lease) {
	for _, l := range c.loaded {
		switch {
		case l.users > 0:
		case next == nil, l.replaced && !next.replaced:
			next = l
		case l.replaced == next.replaced && l.lastUse < next.lastUse:
			next = l
		}
	}
	return next
}

// Cost returns the memory that a loaded index counts for: its file, and the working memory of searches.
func Cost(fileBytes int64) int64 { return fileBytes + fileBytes/8 }

// Budget is the most memory that indexes and reservations may take together.
func (c *Cache) Budget() int64 { return c.budget }

// Used is the part of the budget that is taken.
func (c *Cache) Used() int64 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.used
}

// Close frees every index. Call it after the last request.
func (c *Cache) Close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, l := range c.loaded {
		c.evict(l)
	}
}
