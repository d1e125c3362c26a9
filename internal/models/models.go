// Package models finds the embedding model that a user names.
package models

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/load"
)

// The names that need no file.
const (
	Fast = "fast"
	None = "none"
)

// CacheFolder is $TOOLSIFT_CACHE, or else a folder in the user's cache.
func CacheFolder() (string, error) {
	if folder := os.Getenv("TOOLSIFT_CACHE"); folder != "" {
		return folder, nil
	}
	folder, err := os.UserCacheDir()
	return filepath.Join(folder, "toolsift"), err
}

// Store gets models.
type Store struct {
	OnProgress func(core.Progress)
}

// Get returns the model of a name or a file, or nil for None.
func (s Store) Get(_ context.Context, name string) (*core.Model, error) {
	switch name {
	case Fast:
		return fastmodel.Model(), nil
	case None:
		return nil, nil
	}
	data, err := load.File(name)
	if err != nil {
		return nil, err
	}
	model, err := core.OpenModel(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return model, nil
}

// For returns the model that an index was built with, or nil if it has none.
func (s Store) For(ctx context.Context, wanted *core.ModelInfo) (*core.Model, error) {
	if wanted == nil {
		return nil, nil
	}
	if wanted.Name != Fast {
		return nil, fmt.Errorf("the index was built with the model %s; give its file with --model", wanted.Name)
	}
	return s.Get(ctx, Fast)
}
