//go:build !js

package load

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
)

var (
	markdownExtensions = []string{".md", ".markdown", ".mdx"}
	pageExtensions     = append([]string{".txt"}, markdownExtensions...)
	frontMatter        = regexp.MustCompile(`(?s)\A\s*?---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\z)`)
	tomlMatter         = regexp.MustCompile(`(?s)\A\s*?\+\+\+[ \t]*\n(.*?)\+\+\+[ \t]*(?:\n|\z)`)
	// Site generators take "a, b" for a list under these keys.
	listKeys = []string{"tags", "categories", "keywords", "aliases"}
)

func hasExtension(name string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

// pagesIn lists the Markdown and text files in a folder and below it.
func pagesIn(folder string) (paths []string, err error) {
	err = filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		hidden := err == nil && filepath.Clean(path) != filepath.Clean(folder) && (entry.Name()[0] == '.' || entry.Name() == "node_modules")
		switch {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case err == nil && !hidden && !entry.IsDir() && hasExtension(path, pageExtensions):
			paths = append(paths, path)
		}
		return withoutSyscall(path, err)
	})
	return paths, err
}

// pages makes one source of files, as JSON Lines. A page's id is its path within the folder.
func pages(label, folder string, paths []string) (core.Source, error) {
	source := core.Source{Label: label, Kind: core.KindDocument}
	for _, path := range paths {
		data, err := File(path)
		if err != nil {
			return source, err
		}
		id, err := filepath.Rel(folder, path)
		if err != nil {
			return source, err
		}
		source.Data, err = appendPage(source.Data, filepath.ToSlash(id), data)
		if err != nil {
			if failure, ok := errors.AsType[*core.Error](err); ok {
				failure.Source = path
			}
			return source, err
		}
	}
	return source, nil
}

func appendPage(out []byte, id string, data []byte) ([]byte, error) {
	text := bytes.ReplaceAll(bytes.ReplaceAll(AsUTF8(data), []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return nil, core.ErrInvalid.Errorf("the file is not text in UTF-8, UTF-16 or Windows-1252")
	}
	var fields gjson.Result
	if found := frontMatter.FindSubmatchIndex(text); found != nil {
		converted, err := AsJSON(id, text[:max(found[3], 0)])
		if err != nil {
			return nil, err
		}
		// Prose between two rules parses as a string, and is no front matter.
		fields = gjson.ParseBytes(converted)
		if fields.IsObject() || !fields.Exists() {
			text = text[found[1]:]
		}
	} else if found := tomlMatter.FindSubmatch(text); found != nil {
		var values map[string]any
		err := toml.Unmarshal(found[1], &values)
		converted, unwritable := json.Marshal(values)
		if err = cmp.Or(err, unwritable); err != nil {
			return nil, core.ErrInvalid.Errorf("malformed TOML front matter: %v", err)
		}
		fields, text = gjson.ParseBytes(converted), text[len(found[0]):]
	}
	title := cmp.Or(openingHeading(text), strings.TrimSuffix(filepath.Base(id), filepath.Ext(id)))
	out = append(out, '{')
	own := []string{"id", id, "title", title, "text", strings.TrimSpace(string(text))}
	for key, value := range fields.ForEach {
		name := key.String()
		switch at := slices.Index([]string{"id", "title", "text"}, strings.ToLower(name)); {
		case !fields.IsObject():
		case at == 2:
			own[5] = asWritten(value) + "\n\n" + own[5]
		case at >= 0:
			own[2*at+1] = cmp.Or(asWritten(value), own[2*at+1])
		case value.Type == gjson.String && slices.Contains(listKeys, strings.ToLower(name)):
			items, _ := json.Marshal(strings.Split(value.Str, ","))
			out = append(append(append(gjson.AppendJSONString(out, name), ':'), items...), ',')
		default:
			out = append(append(append(gjson.AppendJSONString(out, name), ':'), strings.ReplaceAll(value.Raw, "\n", "")...), ',')
		}
	}
	for i, s := range own {
		out = append(gjson.AppendJSONString(out, s), ":,"[i%2])
	}
	return append(out[:len(out)-1], "}\n"...), nil
}

// asWritten keeps a number as it is written, so that a page titled 1.10 isn't taken for 1.1.
func asWritten(value gjson.Result) string {
	if value.Type == gjson.Number {
		return value.Raw
	}
	return value.String()
}
