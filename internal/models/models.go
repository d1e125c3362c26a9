// Package models finds the embedding model that a user names.
package models

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/core/precisemodel"
	"github.com/toolsift/toolsift/internal/atomicfile"
	"github.com/toolsift/toolsift/internal/hub"
	"github.com/toolsift/toolsift/internal/load"
)

// The names that need no file.
const (
	Fast    = "fast"
	Precise = "precise"
	None    = "none"
)

const extension = ".siftmodel"

// CacheFolder is $TOOLSIFT_CACHE, or else a folder in the user's cache.
func CacheFolder() (string, error) {
	if folder := os.Getenv("TOOLSIFT_CACHE"); folder != "" {
		return folder, nil
	}
	folder, err := os.UserCacheDir()
	return filepath.Join(folder, "toolsift"), err
}

// Store gets models, and keeps converted ones in the cache folder so that each is converted once.
type Store struct {
	OnProgress func(core.Progress)
	OnWarning  func(error)
}

// Get returns the model of a name, a hub name, a folder or a file, or nil for None.
func (s Store) Get(ctx context.Context, name string) (*core.Model, error) {
	switch name {
	case Fast:
		return fastmodel.Model(), nil
	case Precise:
		return precisemodel.Model(), nil
	case None:
		return nil, nil
	}
	info, err := os.Stat(name)
	switch {
	case err == nil && info.IsDir():
		return s.fromFolder(name)
	case err == nil:
		return s.fromFile(name)
	case strings.HasPrefix(name, "all-MiniLM-") || strings.HasPrefix(name, "paraphrase-") && !strings.HasSuffix(name, extension):
		return s.fromHub(ctx, "sentence-transformers/"+name)
	case strings.HasPrefix(name, "e5-"):
		return s.fromHub(ctx, "intfloat/"+name)
	case hub.IsName(name) && !strings.HasSuffix(name, extension):
		return s.fromHub(ctx, name)
	}
	return nil, fmt.Errorf("there is no model %q: give fast, precise, none, a hub name such as sentence-transformers/all-MiniLM-L6-v2, a folder or a file", name)
}

// For returns the model that an index was built with, or nil if it has none. It downloads nothing,
// since the name comes from a file and not from the user.
func (s Store) For(wanted *core.ModelInfo) (*core.Model, error) {
	if wanted == nil {
		return nil, nil
	}
	if wanted.Name == Fast {
		return fastmodel.Model(), nil
	}
	if model := cached(wanted.Fingerprint); model != nil {
		return model, nil
	}
	if wanted.Name == Precise {
		return precisemodel.Model(), nil
	}
	return nil, fmt.Errorf("the index was built with the model %q, which isn't in the cache; name it, or its folder or file, with --model", wanted.Name)
}

func (s Store) fromFile(path string) (*core.Model, error) {
	data, err := load.File(path)
	if err != nil {
		return nil, err
	}
	model, err := core.OpenModel(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if _, err := os.Stat(cachePath(model.Info().Fingerprint + extension)); err != nil {
		s.keep("", model)
	}
	return model, nil
}

func (s Store) fromHub(ctx context.Context, name string) (*core.Model, error) {
	client := hub.FromEnvironment()
	client.OnProgress = s.OnProgress
	files := client.Model(name)
	return s.convertOnce(client.Endpoint+" "+name, name, func(path string) ([]byte, error) {
		data, err := files.Read(ctx, path)
		if errors.Is(err, fs.ErrNotExist) && path == "config.json" {
			return nil, fmt.Errorf("%s: there is no such folder, and the hub has no such model with a config.json", name)
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return data, nil
	})
}

// fromFolder converts a folder's model again whenever the sizes or times of its files change.
func (s Store) fromFolder(folder string) (*core.Model, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	files, key := os.DirFS(folder), folder
	top, _ := fs.Glob(files, "*")
	inner, _ := fs.Glob(files, "*/config.json")
	for _, path := range append(top, inner...) {
		if info, err := fs.Stat(files, path); err == nil && !info.IsDir() {
			key += fmt.Sprint(" ", path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return s.convertOnce(key, filepath.Base(folder), func(path string) ([]byte, error) { return fs.ReadFile(files, path) })
}

// The cache holds each model under its fingerprint, and for each origin a small file with that fingerprint.
func (s Store) convertOnce(origin, name string, read func(string) ([]byte, error)) (*core.Model, error) {
	pointer := fmt.Sprintf("%x.origin", sha256.Sum256([]byte(origin)))
	if fingerprint, err := os.ReadFile(cachePath(pointer)); err == nil {
		if model := cached(string(fingerprint)); model != nil {
			return model, nil
		}
	}
	model, err := core.ConvertModel(name, read)
	if err == nil {
		s.keep(pointer, model)
	}
	return model, err
}

// cachePath is empty if there is no cache folder.
func cachePath(name string) string {
	folder, err := CacheFolder()
	if err != nil {
		return ""
	}
	return filepath.Join(folder, "models", filepath.Base(name))
}

// cached treats a damaged file as absent, so that it is made again.
func cached(fingerprint string) *core.Model {
	data, _ := os.ReadFile(cachePath(fingerprint + extension))
	model, _ := core.OpenModel(data)
	return model
}

func (s Store) keep(pointer string, model *core.Model) {
	fingerprint := model.Info().Fingerprint
	path := cachePath(fingerprint + extension)
	_, err := CacheFolder()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err == nil {
		err = atomicfile.Write(path, model.Bytes())
	}
	if err == nil && pointer != "" {
		err = atomicfile.Write(cachePath(pointer), []byte(fingerprint))
	}
	if err != nil && s.OnWarning != nil {
		s.OnWarning(fmt.Errorf("the model wasn't cached: %w", err))
	}
}
