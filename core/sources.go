package core

import (
	"io/fs"
	"path"
	"slices"

	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/text"
)

// DetectYAML reports whether a file is YAML, which [Build] refuses with [ErrYAML], and returns its
// text for a converter. The name, which may be empty, counts only where the content leaves doubt.
func DetectYAML(name string, data []byte) (yaml string, found bool) {
	if IsIndex(data) {
		return "", false
	}
	decoded, err := text.Decode(data)
	if err != nil || !catalog.IsYAML(name, decoded) {
		return "", false
	}
	return decoded, true
}

// FindParts returns the [Source.Parts] of an OpenAPI document in JSON, or nil for other data. The
// document lies in the subfolder within, or ".", of a folder that may be read. FindParts calls read once
// for each file there that the $refs lead to, with its slash-separated path in that folder. read returns
// the file as JSON, or nil, and must not follow a link out of the folder.
func FindParts(data []byte, within string, read func(name string) []byte) map[string][]byte {
	return catalog.FindParts(data, func(relative string) []byte {
		name := path.Join(within, relative)
		if !fs.ValidPath(name) {
			return nil
		}
		return read(name)
	})
}

func (s Source) file() catalog.File {
	return catalog.File{Label: s.Label, Path: s.Path, Data: s.Data, Parts: s.Parts}
}

// assemble moves the sources that an OpenAPI document refers to into its Parts. Beside a split
// document, a fragment that nothing refers to is left out with a warning.
func assemble(sources []Source) (whole []Source, warnings []string) {
	files := make([]catalog.File, len(sources))
	for i, source := range sources {
		files[i] = source.file()
	}
	isPart := catalog.Assemble(files)
	anySplit := slices.ContainsFunc(files, catalog.File.IsSplit)
	for i, source := range sources {
		switch {
		case isPart[i]:
		case anySplit && source.Kind == "" && catalog.IsFragment(files[i]):
			warnings = append(warnings, source.Label+": it is no catalog and no $ref names it, so it is left out")
		default:
			source.Parts = files[i].Parts
			whole = append(whole, source)
		}
	}
	return whole, warnings
}
