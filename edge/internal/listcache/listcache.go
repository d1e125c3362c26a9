// Package listcache keeps each MCP server's last list of tools on disk, so that a restart needn't wait for the servers.
package listcache

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/internal/atomicfile"
)

const (
	// format changes whenever a stored list would be written differently.
	format = 1
	// maxAge is how long a list is kept after its server last gave it.
	maxAge = 30 * 24 * time.Hour
)

// Folder holds one file for each server's entry. Several processes can share one.
type Folder string

// Open makes the folder, closes it to other users, and removes the lists that are too old.
func Open(path string) (Folder, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", err
	}
	// This fails for a folder of another user's, whose lists can't be trusted.
	if err := os.Chmod(path, 0o700); err != nil {
		return "", err
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		info, err := entry.Info()
		isOwn := filepath.Ext(entry.Name()) == ".tools" || atomicfile.IsTemporary(entry.Name())
		if err == nil && isOwn && time.Since(info.ModTime()) > maxAge {
			_ = os.Remove(filepath.Join(path, entry.Name()))
		}
	}
	return Folder(path), err
}

// path depends on all that an entry sets, so that no list is used for another entry than the one that it came from.
func (f Folder) path(name string, server config.Server) string {
	server.Transport = nil
	if server.Command != "" { // whose arguments may be relative paths
		server.Folder, _ = filepath.Abs(server.Folder)
	}
	parts := []any{format, name}
	// The fields are taken one by one, since the entry's JSON leaves out its restrictions.
	for _, value := range reflect.ValueOf(server).Fields() {
		parts = append(parts, value.Interface())
	}
	key, _ := json.Marshal(parts)
	return filepath.Join(string(f), fmt.Sprintf("%x.tools", sha256.Sum256(key)))
}

// Load returns a server's last list, or nil if there is none or it is damaged.
func (f Folder) Load(name string, server config.Server) []byte {
	stored, err := os.ReadFile(f.path(name, server))
	if err != nil {
		return nil
	}
	catalog := []byte(unmasker(server).Replace(string(stored)))
	if !gjson.ValidBytes(catalog) || !gjson.GetBytes(catalog, "tools").IsArray() {
		return nil
	}
	return catalog
}

// Save replaces a server's list in one step.
func (f Folder) Save(name string, server config.Server, catalog []byte) error {
	return atomicfile.WritePrivate(f.path(name, server), []byte(masker(server).Replace(string(catalog))))
}

// Touch records that the server still gives its stored list.
func (f Folder) Touch(name string, server config.Server) {
	_ = os.Chtimes(f.path(name, server), time.Time{}, time.Now())
}
