//go:build !js

package load

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/toolsift/toolsift/core"
)

const maxPartsBytes = 1 << 30

var documentExtensions = []string{".json", ".yaml", ".yml"}

// enginePath is absolute, so that files find each other however their paths were typed.
func enginePath(file string) string {
	if whole, err := filepath.Abs(file); err == nil {
		file = whole
	}
	return filepath.ToSlash(file)
}

// partsOf reads the files that the engine asks for, if data is a split OpenAPI document. The document
// lies in the subfolder within of folder.
func partsOf(data []byte, folder, within string) (map[string][]byte, error) {
	var failure error
	reader := partReader{folder: folder}
	parts := core.FindParts(data, within, func(name string) (part []byte) {
		if failure == nil {
			part, failure = reader.read(name)
		}
		return part
	})
	return parts, failure
}

type partReader struct {
	folder string
	bytes  int64
}

// read returns a file as JSON, or nil if the folder has no such file, which the engine then warns of.
func (r *partReader) read(name string) ([]byte, error) {
	root, err := os.OpenRoot(r.folder) // which follows no link out of the folder
	if err != nil {
		return nil, withoutSyscall(r.folder, err)
	}
	defer root.Close()
	info, _ := root.Stat(name)
	if info == nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	r.bytes += info.Size()
	if r.bytes > maxPartsBytes {
		return nil, &core.Error{Code: core.ErrLimit, Source: name, Message: "the files of the document are over the limit of 1 GiB"}
	}
	data, err := root.ReadFile(name)
	if err != nil {
		return nil, withoutSyscall(name, err)
	}
	converted, err := AsJSON(name, data)
	// Prose and code samples are referred to as well, and can start as YAML does.
	if err != nil && !hasExtension(name, documentExtensions) {
		return data, nil
	}
	return converted, err
}

// holdsSplitDocument tells the folder of an API, which may have many pages of prose, from a folder of pages.
func holdsSplitDocument(folder string, entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		if !entry.Type().IsRegular() {
			return false
		}
		sources, err := readFile("", filepath.Join(folder, entry.Name()))
		return err == nil && len(sources[0].Parts) > 0
	})
}

// splitDocumentsBelow reads the split documents one level down, as in spec/api.yaml beside
// common/error.yaml. The files that they refer to can lie anywhere in folder.
func splitDocumentsBelow(label, folder string) (sources []core.Source, err error) {
	names, _ := fs.Glob(os.DirFS(folder), "[^.]*/[^.]*")
	for _, name := range names {
		if !hasExtension(name, documentExtensions) {
			continue
		}
		data, err := (&partReader{folder: folder}).read(name)
		if err != nil {
			continue // a folder of pages may hold any file
		}
		source := core.Source{Label: path.Join(label, name), Path: enginePath(filepath.Join(folder, name)), Data: data}
		source.Parts, err = partsOf(data, folder, path.Dir(name))
		if err != nil {
			return nil, err
		}
		if len(source.Parts) > 0 {
			sources = append(sources, source)
		}
	}
	return sources, nil
}

func linksLast(entries []fs.DirEntry) []fs.DirEntry {
	return slices.SortedStableFunc(slices.Values(entries), func(a, b fs.DirEntry) int {
		return cmp.Compare(a.Type()&fs.ModeSymlink, b.Type()&fs.ModeSymlink)
	})
}

func isPartOf(sources []core.Source, name string) bool {
	return slices.ContainsFunc(sources, func(source core.Source) bool {
		_, named := source.Parts[name]
		return named
	})
}
