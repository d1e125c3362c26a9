// Package store persists index files. A file is replaced whole, and only if nobody has changed it since the writer read it.
package store

import (
	"context"
	"encoding/hex"
	"errors"
	"io"
	"strings"
)

// ErrConflict is the error of a Put whose file has another version.
var ErrConflict = errors.New("the file has changed")

// Entry describes a file. One that is absent has no Bytes, though it may have a Version.
type Entry struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Bytes   int64  `json:"bytes"`
}

// Store keeps files. Other processes may be using it too.
type Store interface {
	Stat(ctx context.Context, name string) (Entry, error)
	// Open returns no reader for a file that is absent.
	Open(ctx context.Context, name string) (Entry, io.ReadCloser, error)
	// Put replaces the file that old describes, or deletes it if data is empty. It returns once that is durable.
	Put(ctx context.Context, old Entry, data []byte) (Entry, error)
	List(ctx context.Context) ([]Entry, error)
}

// Extension is added to an index's name to make its file's name.
const Extension = ".sift"

// Lower case only, since some file systems don't tell cases apart.
const nameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789_-"

const maxNameBytes = 64

// IsName reports whether an index can have a name.
func IsName(name string) bool {
	return name != "" && len(name) <= maxNameBytes && name[0] != '_' && name[0] != '-' && strings.Trim(name, nameCharacters) == ""
}

const checksumBytes = 8

// VersionOf returns the checksum that ends a .sift file.
func VersionOf(data []byte) string {
	return hex.EncodeToString(data[max(0, len(data)-checksumBytes):])
}
