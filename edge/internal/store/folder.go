//go:build !js

package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/toolsift/toolsift/internal/atomicfile"
)

// Folder is a Store at a path. The first write makes the folder.
type Folder string

func (f Folder) path(name string) string { return filepath.Join(string(f), name+Extension) }

// Stat implements Store.
func (f Folder) Stat(ctx context.Context, name string) (Entry, error) {
	entry, file, err := f.Open(ctx, name)
	if file != nil {
		_ = file.Close()
	}
	return entry, err
}

// Open implements Store.
func (f Folder) Open(_ context.Context, name string) (Entry, io.ReadCloser, error) {
	absent := Entry{Name: name}
	file, err := os.Open(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return absent, nil, nil
	} else if err != nil {
		return absent, nil, err
	}
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return absent, nil, errors.Join(err, file.Close())
	}
	end := make([]byte, min(checksumBytes, info.Size()))
	if _, err := file.ReadAt(end, info.Size()-int64(len(end))); err != nil {
		return absent, nil, errors.Join(err, file.Close())
	}
	return Entry{name, VersionOf(end), info.Size()}, file, nil
}

// Put implements Store.
func (f Folder) Put(ctx context.Context, old Entry, data []byte) (Entry, error) {
	if err := atomicfile.MakeFolder(string(f)); err != nil {
		return old, err
	}
	// A command may be writing this file, and holds its lock for as long as it runs.
	unlock, err := atomicfile.Lock(ctx, f.path(old.Name), func() {})
	if err != nil {
		return old, err
	}
	defer unlock()
	// The folder's lock keeps Sweep from deleting the temporary file of another server's write.
	// Writes share it, and only one that finds itself alone sweeps.
	lock := flock.New(filepath.Join(string(f), ".lock"))
	if alone, _ := lock.TryLock(); alone {
		atomicfile.Sweep(string(f))
		_ = lock.Unlock()
	}
	if _, err := lock.TryRLockContext(ctx, 5*time.Millisecond); err != nil {
		return old, err
	}
	defer lock.Close()
	if now, err := f.Stat(ctx, old.Name); err != nil {
		return old, err
	} else if now.Version != old.Version {
		return old, ErrConflict
	}
	if len(data) == 0 {
		return Entry{Name: old.Name}, atomicfile.Remove(f.path(old.Name))
	}
	return Entry{old.Name, VersionOf(data), int64(len(data))}, atomicfile.Write(f.path(old.Name), data)
}

// List implements Store.
func (f Folder) List(ctx context.Context) (entries []Entry, err error) {
	files, err := os.ReadDir(string(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, file := range files {
		if name, isIndex := strings.CutSuffix(file.Name(), Extension); isIndex && IsName(name) && !file.IsDir() {
			entry, err := f.Stat(ctx, name)
			if err != nil {
				return nil, err
			}
			entries = append(entries, entry)
		}
	}
	return entries, nil
}
