package catalog

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/pace"
	"github.com/toolsift/toolsift/core/internal/text"
)

// File is a source as it was given.
type File struct {
	Label string
	Path  string // empty if the host doesn't know where it lies
	Data  []byte
	// Parts has the files that an OpenAPI document refers to, by their paths from its folder.
	Parts map[string][]byte
	// Pacer, if set, counts the work of Read.
	Pacer *pace.Pacer
}

func (f File) name() string { return cmp.Or(f.Path, f.Label) }

// IsSplit reports whether the file is an OpenAPI document that has parts.
func (f File) IsSplit() bool {
	for _, data := range f.Parts {
		if data != nil {
			return true
		}
	}
	return false
}

// jsonIn returns the one JSON value of a file.
func jsonIn(name string, data []byte) (string, error) {
	decoded, err := text.Decode(data)
	if err != nil {
		return "", err
	}
	if IsYAML(name, decoded) {
		return "", errYAML()
	}
	values, err := SplitJSON(decoded)
	if err == nil && len(values) > 1 {
		err = fault.Invalid.Errorf("a file that a $ref names must hold one document")
	}
	return decoded, err
}

func errYAML() error {
	return fault.YAML.Errorf("it is YAML, which package core takes only once it is converted to JSON")
}

// FindParts follows the $refs of an OpenAPI document from file to file. It calls read once for each
// path, which is relative to the document's folder. It returns nil for any other source.
func FindParts(data []byte, read func(path string) []byte) map[string][]byte {
	// This quick check saves parsing most large sources twice.
	if !bytes.Contains(data, []byte("$ref")) && !bytes.Contains(data, []byte("$\x00r\x00e\x00f")) {
		return nil
	}
	root, err := jsonIn("", data)
	if err != nil || !isOpenAPI(gjson.Parse(root)) {
		return nil
	}
	parts := map[string][]byte{}
	self := gjson.Get(root, "$self").Str
	var visit func(file, json string)
	visit = func(file, json string) {
		scanKeywords(json, func(keyword, value string, _ int) {
			if keyword != "$ref" {
				return
			}
			name := localPath(self, file, value)
			if _, seen := parts[name]; seen || name == "" {
				return
			}
			parts[name] = read(name)
			if json, err := jsonIn(name, parts[name]); err == nil {
				visit(name, json)
			}
		})
	}
	visit("", root)
	return parts
}

// Assemble gives each OpenAPI document the files among the others that it refers to. It reports
// which files are such parts, and so are no sources of their own.
func Assemble(files []File) (isPart []bool) {
	isPart = make([]bool, len(files))
	if len(files) < 2 {
		return isPart
	}
	for i := range files {
		parts := partsAmong(files[i], files)
		for _, data := range parts {
			for other, file := range files {
				if other != i && !isPart[other] && data != nil && bytes.Equal(file.Data, data) {
					isPart[other] = !hasOperations(file)
				}
			}
		}
		files[i].Parts = parts
	}
	return isPart
}

func hasOperations(file File) bool {
	json, err := jsonIn("", file.Data)
	return err == nil && isOpenAPI(gjson.Parse(json)) && gjson.Get(json, "paths").Get("@keys.#").Int() > 0
}

// partsAmong finds a part by its path. A browser's files have only base names, so a base name also
// matches if it can mean only one part.
func partsAmong(root File, files []File) map[string][]byte {
	guesses := map[string]string{} // the base names, by the paths that they stand for
	parts := FindParts(root.Data, func(name string) []byte {
		if data := root.Parts[name]; data != nil {
			return data
		}
		if data := onlyFile(files, path.Join(path.Dir(root.name()), name), File.name); data != nil {
			return data
		}
		if strings.HasPrefix(name, "../") {
			return nil
		}
		guesses[name] = path.Base(name)
		return onlyFile(files, path.Base(name), func(file File) string {
			if file.Path != "" {
				return ""
			}
			return file.Label
		})
	})
	namesakes := map[string]int{}
	for name := range parts {
		namesakes[path.Base(name)]++
	}
	for name, base := range guesses {
		if namesakes[base] > 1 {
			parts[name] = nil
		}
	}
	return parts
}

func onlyFile(files []File, name string, nameOf func(File) string) []byte {
	matches := func(file File) bool { return path.Clean(nameOf(file)) == name }
	at := slices.IndexFunc(files, matches)
	if at < 0 || slices.ContainsFunc(files[at+1:], matches) {
		return nil
	}
	return files[at].Data
}

// IsFragment reports whether a file is a lone object that is no catalog, as a schema is.
func IsFragment(file File) bool {
	json, err := jsonIn(file.name(), file.Data)
	value := gjson.Parse(json)
	if err != nil || !value.IsObject() || isOpenAPI(value) {
		return false
	}
	w := wrappingOf(value)
	holdsRecords := w.tools.Exists() || w.others.Exists() || w.result.Exists() || w.isReply
	return !holdsRecords && kindOf([]gjson.Result{value}, true) == Auto
}
