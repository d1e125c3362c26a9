package load

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/toolsift/toolsift/core"
)

const maxPartsBytes = 1 << 30

// enginePath is absolute, so that files find each other however their paths were typed.
func enginePath(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		path = whole
	}
	return filepath.ToSlash(path)
}

// partsOf reads the files that the engine asks for, if data is an OpenAPI document that is split.
func partsOf(data []byte, folder string) (map[string][]byte, error) {
	var failure error
	room := int64(maxPartsBytes)
	parts := core.FindParts(data, func(name string) []byte {
		root, err := os.OpenRoot(folder) // which follows no link out of the folder
		if err != nil {
			return nil
		}
		defer root.Close()
		info, err := root.Stat(name)
		if err != nil || !info.Mode().IsRegular() || failure != nil {
			return nil // the engine warns of it
		}
		if room -= info.Size(); room < 0 {
			failure = &core.Error{Code: core.ErrLimit, Source: name, Message: "the files of the document are over the limit of 1 GiB"}
			return nil
		}
		part, err := root.ReadFile(name)
		if failure = plain(name, err); failure != nil {
			return nil
		}
		converted, err := AsJSON(name, part)
		// Prose and code samples are referred to as well, and can start as YAML does.
		if hasExtension(name, catalogExtensions) {
			failure = err
		}
		return converted
	})
	return parts, failure
}

// holdsSplitDocument tells the folder of an API, which may have many pages of prose, from a folder of pages.
func holdsSplitDocument(folder string, entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		if !entry.Type().IsRegular() {
			return false
		}
		sources, err := inFile("", filepath.Join(folder, entry.Name()))
		return err == nil && len(sources[0].Parts) > 0
	})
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
