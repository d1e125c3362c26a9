//go:build !js

// Package learning turns a search that leads to a successful call into an example, and teaches the gateway's index with those.
package learning

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/atomicfile"
)

const (
	// maxExamples bounds the file, and the time that training takes.
	maxExamples = 1000
	// Forgetting costs a whole training, so the oldest make room for many at a time.
	keptWhenFull = 900
)

// File is the path of some examples, as the JSON Lines that `toolsift align` reads. Several processes can share one.
type File string

// idOf is the same for queries that the engine takes as one request.
func idOf(query string) string {
	digest := sha256.Sum256([]byte(core.RequestKey(query)))
	return fmt.Sprintf("%x", digest[:5])
}

// Read returns the examples, oldest first.
func (f File) Read() ([]core.Example, error) {
	data, err := os.ReadFile(string(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	}
	examples, err := core.ReadExamples(string(f), data)
	for i := range examples {
		examples[i].ID, examples[i].Source, examples[i].Line = idOf(examples[i].Query), "", 0
	}
	return examples, err
}

// add stores examples, each in place of any with its query.
func (f File) add(ctx context.Context, added []core.Example) error {
	return f.change(ctx, func(examples []core.Example) ([]core.Example, error) {
		for _, example := range added {
			at := slices.IndexFunc(examples, func(old core.Example) bool { return old.ID == example.ID })
			if at < 0 {
				examples = append(examples, example)
			} else {
				examples[at].Gold = example.Gold // in its place, so that a repeat needs no training
			}
		}
		if len(examples) > maxExamples {
			examples = examples[len(examples)-keptWhenFull:]
		}
		return examples, nil
	})
}

// Remove removes the examples with the ids, or none if an id is unknown.
func (f File) Remove(ctx context.Context, ids []string) error {
	return f.change(ctx, func(examples []core.Example) ([]core.Example, error) {
		for _, id := range ids {
			if !slices.ContainsFunc(examples, func(e core.Example) bool { return e.ID == id }) {
				return nil, fmt.Errorf("no learned example has the id %q, so nothing was removed", id)
			}
		}
		return slices.DeleteFunc(examples, func(e core.Example) bool { return slices.Contains(ids, e.ID) }), nil
	})
}

// Clear removes every example, even from a damaged file.
func (f File) Clear(ctx context.Context) error {
	return atomicfile.WithLock(ctx, string(f), func() error { return atomicfile.WritePrivate(string(f), nil) })
}

func (f File) change(ctx context.Context, change func([]core.Example) ([]core.Example, error)) error {
	return atomicfile.WithLock(ctx, string(f), func() error {
		examples, err := f.Read()
		if err == nil {
			examples, err = change(examples)
		}
		if err != nil {
			return err
		}
		var lines bytes.Buffer
		encoder := json.NewEncoder(&lines)
		for _, example := range examples {
			if err := encoder.Encode(example); err != nil {
				return err
			}
		}
		return atomicfile.WritePrivate(string(f), lines.Bytes())
	})
}

// stamp changes whenever the file does.
func (f File) stamp() string {
	info, err := os.Stat(string(f))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.ModTime().UnixNano(), info.Size())
}
