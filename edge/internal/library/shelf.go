package library

import (
	"context"
	"runtime"
	"sync"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/engine"
)

// key names what is loaded: a version of an index, or the part of it that some groups make.
type key struct{ name, version, groups string }

// Lease is a loaded index, which stays so until Release.
type Lease struct {
	engine.Index
	info  core.Info
	key   key
	shelf *shelf

	cost     int64
	users    int
	lastUse  int64
	replaced bool
}

// Info describes the index.
func (l *Lease) Info() core.Info { return l.info }

// Version is that of the whole index.
func (l *Lease) Version() string { return l.key.version }

// Release ends one use.
func (l *Lease) Release() {
	l.shelf.mutex.Lock()
	defer l.shelf.mutex.Unlock()
	l.users--
	l.shelf.tidy(l)
	l.shelf.announce()
}

// costOf allows for the working memory of searches.
func costOf(fileBytes int64) int64 { return fileBytes + fileBytes/8 }

// shelf keeps indexes loaded within a budget, which the work of writes counts against too.
type shelf struct {
	budget int64

	mutex   sync.Mutex
	used    int64
	clock   int64
	loaded  map[key]*Lease
	loading map[key]chan struct{}
	freed   chan struct{} // closed when there may be more room, if anyone waits
}

func newShelf(budget int64) *shelf {
	return &shelf{budget: budget, loaded: map[key]*Lease{}, loading: map[key]chan struct{}{}}
}

func (s *shelf) announce() {
	if s.freed != nil {
		close(s.freed)
		s.freed = nil
	}
}

func (s *shelf) use(l *Lease) *Lease {
	s.clock++
	l.users, l.lastUse = l.users+1, s.clock
	return l
}

func (s *shelf) drop(l *Lease) {
	delete(s.loaded, l.key)
	s.used -= l.cost
	l.Close()
}

// tidy drops an old version once it is idle. A large one stays until its room is wanted: linear
// memory never shrinks, and small objects would break up the only gap that the next one fits.
func (s *shelf) tidy(l *Lease) {
	if l.replaced && l.users == 0 && l.cost < s.budget/4 {
		s.drop(l)
	}
}

// take returns what is loaded under a key. Otherwise one caller runs load, and the others wait for it.
func (s *shelf) take(ctx context.Context, k key, load func() (*Lease, error)) (*Lease, error) {
	for {
		s.mutex.Lock()
		if l := s.loaded[k]; l != nil {
			defer s.mutex.Unlock()
			return s.use(l), nil
		}
		done := s.loading[k]
		if done == nil {
			break
		}
		s.mutex.Unlock()
		select {
		case <-done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	s.loading[k] = make(chan struct{})
	s.mutex.Unlock()
	defer func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		close(s.loading[k])
		delete(s.loading, k)
	}()
	return load()
}

// put takes an index over, as the latest version of its name.
func (s *shelf) put(k key, ix engine.Index) *Lease {
	info := ix.Info()
	info.Warnings = nil
	s.mutex.Lock()
	defer s.mutex.Unlock()
	l := s.loaded[k]
	if l == nil {
		l = &Lease{Index: ix, info: info, key: k, shelf: s, cost: costOf(int64(info.Bytes))}
		s.loaded[k], s.used = l, s.used+l.cost
	} else {
		ix.Close()
	}
	if s.use(l); k.groups == "" {
		s.supersede(k.name, k.version)
	}
	return l
}

func (s *shelf) supersede(name, version string) {
	for _, l := range s.loaded {
		if l.key.name == name {
			l.replaced = l.key.version != version
			s.tidy(l)
		}
	}
}

func (s *shelf) forget(name string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.supersede(name, "")
}

// reserve makes room by dropping idle indexes, and waits for busy ones. The caller has checked that
// the bytes can fit, and allocates them next.
func (s *shelf) reserve(ctx context.Context, bytes int64) (release func(), err error) {
	for freed := s.tryReserve(bytes); freed != nil; freed = s.tryReserve(bytes) {
		select {
		case <-freed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if bytes > s.budget/32 {
		runtime.GC()
	}
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.used -= bytes
		s.announce()
	}, nil
}

// tryReserve returns nil if it has reserved the bytes, and else what to wait for.
func (s *shelf) tryReserve(bytes int64) <-chan struct{} {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for s.used+bytes > s.budget {
		var next *Lease
		for _, l := range s.loaded {
			if l.users == 0 && (next == nil || l.replaced && !next.replaced || l.replaced == next.replaced && l.lastUse < next.lastUse) {
				next = l
			}
		}
		if next == nil {
			if s.freed == nil {
				s.freed = make(chan struct{})
			}
			return s.freed
		}
		s.drop(next)
	}
	s.used += bytes
	return nil
}
