package atomicfile

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const lockInterval = 10 * time.Millisecond

// Lock takes a file's write lock, which works across processes. If another writer holds it, it calls
// onWait once and waits. The system frees the lock of a process that is killed.
func Lock(ctx context.Context, path string, onWait func()) (unlock func(), err error) {
	target := path
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		target = linked
	}
	for waited := false; ; {
		// The file itself can't carry the lock, since each write puts another in its place.
		lock := flock.New(target+".lock", flock.SetPermissions(0o666))
		locked, err := lock.TryLock()
		if err == nil && !locked {
			if !waited {
				onWait()
			}
			waited = true
			_, err = lock.TryLockContext(ctx, lockInterval)
		}
		if err != nil {
			return nil, cantWrite(path, err)
		}
		held, errHeld := lock.Stat()
		named, errNamed := os.Stat(lock.Path())
		if errHeld == nil && errNamed == nil && os.SameFile(held, named) {
			return func() {
				if named.Size() == 0 { // a file with content isn't one that Lock made
					_ = os.Remove(lock.Path())
				}
				_ = lock.Close()
			}, nil
		}
		// The last holder removed this lock file, so a lock on it keeps nobody out.
		_ = lock.Close()
		if err := errors.Join(errHeld, errNamed); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, cantWrite(path, err)
		}
	}
}

// WithLock runs work while it holds the lock of a private file, whose folder it makes if need be.
func WithLock(ctx context.Context, path string, work func() error) error {
	if err := MakeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	unlock, err := Lock(ctx, path, func() {})
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}
