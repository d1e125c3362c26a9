//go:build !js

package load

import (
	"cmp"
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

var (
	tableExtensions   = []string{".csv", ".tsv", ".xlsx", ".xlsm"}
	catalogExtensions = append([]string{".json", ".jsonl", ".ndjson", ".yaml", ".yml"}, tableExtensions...)
)

// Sources reads each argument: a file, a folder, - for standard input, or LABEL=FILE.
func Sources(args []string) ([]core.Source, error) {
	var sources []core.Source
	for _, arg := range args {
		label, path := "", arg
		if _, err := os.Stat(arg); err != nil {
			if before, after, labelled := strings.Cut(arg, "="); labelled && before != "" && !strings.ContainsAny(before, `/\`) {
				label, path = before, after
			}
		}
		read := readFile
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			read = readFolder
		} else if err != nil && strings.Contains(path, "://") {
			return nil, fmt.Errorf("%s: a source can't be a URL; download it first, and give the file", path)
		}
		more, err := read(label, path)
		if err != nil {
			return nil, err
		}
		sources = append(sources, more...)
	}
	return sources, nil
}

func readFile(label, path string) ([]core.Source, error) {
	source := core.Source{Label: cmp.Or(label, Label(path))}
	var err error
	// Spreadsheets save tables as .txt too, so a .txt file given by itself is recognised by its content.
	if hasExtension(path, markdownExtensions) {
		source, err = pages(source.Label, filepath.Dir(path), []string{path})
		return []core.Source{source}, err
	}
	source.Data, err = File(path)
	if err != nil {
		return nil, err
	}
	if label != "" && core.IsIndex(source.Data) {
		return nil, fmt.Errorf("%s: an index keeps the labels of its sources, and takes no other", path)
	}
	if WorkbookBytes(source.Data) > 0 {
		return Sheets(source)
	}
	if vectors, found, err := kelindarIndex(source.Label, source.Data); found {
		return []core.Source{vectors}, err
	}
	source.Path = enginePath(path)
	source.Data, err = ForEngine(source.Label, path, source.Data)
	if err == nil && path != "-" {
		source.Parts, err = partsOf(source.Data, filepath.Dir(path), ".")
	}
	return []core.Source{source}, err
}

// readFolder reads a folder's catalogs and corpora, a source each. If it has more pages than those, it
// is a folder of pages, and the other files are their settings.
func readFolder(label, folder string) (sources []core.Source, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		isHidden := entry.Name()[0] == '.' || strings.HasPrefix(entry.Name(), "~$") // Excel's lock on an open file
		return entry.IsDir() || isHidden || !hasExtension(entry.Name(), catalogExtensions)
	})
	paths, err := pagesIn(folder)
	whole, _ := filepath.Abs(folder)
	if err == nil && len(entries) == 0 {
		if sources, err := splitDocumentsBelow(label, folder); sources != nil || err != nil {
			return sources, err
		}
	}
	switch {
	case err != nil:
		return nil, err
	case len(paths) > len(entries) && !holdsSplitDocument(folder, entries):
		source, err := pages(cmp.Or(label, Label(whole)), folder, paths)
		return []core.Source{source}, err
	case len(entries) == 0:
		return nil, fmt.Errorf("%s: the folder holds no %s files", folder, strings.Join(slices.Concat(catalogExtensions, pageExtensions), ", "))
	}
	for _, entry := range linksLast(entries) {
		if isPartOf(sources, entry.Name()) && entry.Type()&fs.ModeSymlink != 0 {
			continue // it has been read as a part, or it leads out of the folder
		}
		more, err := readFile(strings.TrimPrefix(label+"/", "/")+entry.Name(), filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		sources = append(sources, more...)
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

// File reads a file, or standard input for -. It refuses one that is too large before reading it.
func File(path string) ([]byte, error) {
	tooLarge := &core.Error{Code: core.ErrLimit, Source: path, Message: "the file is over the limit of 1 GiB for a catalog, or 2 GiB for an index"}
	file := os.Stdin
	if path != "-" {
		var err error
		file, err = os.Open(path)
		if err != nil {
			return nil, withoutSyscall(path, err)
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
		return data, withoutSyscall(path, err)
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes))
	if len(data) == maxFileBytes {
		return nil, tooLarge
	}
	return data, withoutSyscall(path, err)
}

// withoutSyscall removes the name of the system call from a file's error.
func withoutSyscall(path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
