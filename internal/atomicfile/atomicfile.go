// Package atomicfile writes files so that a reader, or a crash, sees the old one or the new one.
package atomicfile

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	temporaryPrefix = ".toolsift-"
	pieceBytes      = 16 << 20
)

// Write replaces the file at path, or the one that a link there points to, and keeps its mode.
func Write(path string, data []byte) error { return WriteContext(context.Background(), path, data) }

// WriteContext is Write for a large file. If ctx ends before the file is complete, the old one stays.
func WriteContext(ctx context.Context, path string, data []byte) error {
	if err := write(ctx, path, data, false); err != nil {
		return cantWrite(path, err)
	}
	return nil
}

// WritePrivate is Write for a file that only its owner may read, whatever its mode was.
func WritePrivate(path string, data []byte) error {
	if err := write(context.Background(), path, data, true); err != nil {
		return cantWrite(path, err)
	}
	return nil
}

func cantWrite(path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err // its path is that of a temporary file or a lock
	}
	return fmt.Errorf("can't write %s: %w", path, err)
}

func write(ctx context.Context, path string, data []byte, private bool) error {
	old, err := os.Stat(path)
	exists := err == nil
	if exists && !old.Mode().IsRegular() {
		return os.WriteFile(path, data, 0) // a device or a pipe must not be renamed over
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temporary := filepath.Join(filepath.Dir(path), temporaryPrefix+rand.Text())
	mode := fs.FileMode(0o666)
	if private {
		mode = 0o600
	}
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	if exists && !private {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	err = writePieces(ctx, file, data)
	if closing := file.Close(); err == nil {
		err = closing
	}
	if err != nil {
		return err
	}
	if err := os.Rename(temporary, path); err != nil {
		return err
	}
	syncFolderOf(path)
	return nil
}

// writePieces syncs each piece, since one sync of a large file can't be interrupted and may take seconds.
func writePieces(ctx context.Context, file *os.File, data []byte) error {
	for piece := range slices.Chunk(data, pieceBytes) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := file.Write(piece); err != nil {
			return err
		}
		if err := file.Sync(); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// syncFolderOf makes a change of name durable, where the system can.
func syncFolderOf(path string) {
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

// Remove removes a file, and syncs its folder so that the removal survives a crash.
func Remove(path string) error {
	defer syncFolderOf(path)
	return os.Remove(path)
}

// MakeFolder makes a folder unless it exists, and syncs its parent so that it survives a crash.
func MakeFolder(path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	defer syncFolderOf(filepath.Clean(path))
	return os.MkdirAll(path, 0o700)
}

// IsTemporary reports whether a file's name is that of a write which is under way, or was killed.
func IsTemporary(name string) bool { return strings.HasPrefix(name, temporaryPrefix) }

// Sweep removes what killed writers left in a folder. No write to it may be under way.
func Sweep(folder string) {
	left, _ := fs.Glob(os.DirFS(folder), temporaryPrefix+"*")
	for _, name := range left {
		_ = os.Remove(filepath.Join(folder, name))
	}
}
