// Package load reads users' files into the sources that the engine takes.
package load

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core"
)

const maxFileBytes = 1<<31 - 1

var catalogExtensions = []string{".json", ".jsonl", ".ndjson", ".yaml", ".yml"}

// Sources reads each argument: a file, a folder of catalogs, - for standard input, or LABEL=FILE.
func Sources(args []string) ([]core.Source, error) {
	var sources []core.Source
	for _, arg := range args {
		label, path := "", arg
		if _, err := os.Stat(arg); err != nil {
			if before, after, labelled := strings.Cut(arg, "="); labelled && before != "" && !strings.ContainsAny(before, `/\`) {
				label, path = before, after
			}
		}
		paths, err := expand(path)
		if err != nil {
			return nil, err
		}
		for _, file := range paths {
			source := core.Source{Label: Label(file)}
			if label != "" && file == path {
				source.Label = label
			} else if label != "" {
				source.Label = label + "/" + source.Label
			}
			if source.Data, err = File(file); err != nil {
				return nil, err
			}
			if label != "" && core.IsIndex(source.Data) {
				return nil, fmt.Errorf("%s: an index keeps the labels of its sources, and takes no other", file)
			}
			if source.Data, err = AsJSON(source.Label, source.Data); err != nil {
				return nil, err
			}
			sources = append(sources, source)
		}
	}
	return sources, nil
}

// Label returns the default label of a file.
func Label(path string) string {
	if path == "-" {
		return "stdin"
	}
	return filepath.Base(path)
}

func expand(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // reading the file reports it
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() && name[0] != '.' && slices.Contains(catalogExtensions, strings.ToLower(filepath.Ext(name))) {
			paths = append(paths, filepath.Join(path, name))
		}
	}
	if paths == nil {
		return nil, fmt.Errorf("%s: the folder holds no %s files", path, strings.Join(catalogExtensions, ", "))
	}
	return paths, nil
}

// File reads a file, or standard input for -. It refuses one that is too large before reading it.
func File(path string) ([]byte, error) {
	tooLarge := &core.Error{Code: core.ErrLimit, Source: path, Message: "the file is over the limit of 1 GiB for a catalog, or 2 GiB for an index"}
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, plain(path, err)
		}
		defer file.Close()
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && path != "-" {
		head := make([]byte, 8)
		_, _ = file.ReadAt(head, 0)
		if info.Size() > maxFileBytes || info.Size() > 1<<30 && !core.IsIndex(head) {
			return nil, tooLarge
		}
		data := make([]byte, info.Size())
		_, err := io.ReadFull(file, data)
		return data, plain(path, err)
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes))
	if len(data) == maxFileBytes {
		return nil, tooLarge
	}
	return data, plain(path, err)
}

// plain leaves out the name of the system call.
func plain(path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
