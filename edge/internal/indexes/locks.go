package indexes

import (
	"context"
	"sync"
)

// writeLocks has a lock for each index that is being written. The zero value is ready to use.
type writeLocks struct {
	mutex sync.Mutex
	locks map[string]*writeLock
}

type writeLock struct {
	held  chan struct{}
	users int // the holder and those that wait
}

// with runs work after the writes to that index that came before it.
func (w *writeLocks) with(ctx context.Context, name string, work func() error) error {
	lock := w.join(name)
	defer w.leave(name, lock)
	select {
	case lock.held <- struct{}{}:
		defer func() { <-lock.held }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *writeLocks) join(name string) *writeLock {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.locks == nil {
		w.locks = map[string]*writeLock{}
	}
	if w.locks[name] == nil {
		w.locks[name] = &writeLock{held: make(chan struct{}, 1)}
	}
	w.locks[name].users++
	return w.locks[name]
}

func (w *writeLocks) leave(name string, lock *writeLock) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	lock.users--
	if lock.users == 0 {
		delete(w.locks, name)
	}
}
