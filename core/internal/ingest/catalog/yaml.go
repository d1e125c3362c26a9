package catalog

import (
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/text"
)

const sampledYAMLLines = 50

// IsYAML is the one place where YAML is told from JSON and tables. The file's name counts only
// where a text could be either.
func IsYAML(name, s string) bool {
	extension := strings.ToLower(path.Ext(name))
	if extension == ".csv" || extension == ".tsv" {
		return false
	}
	named := extension == ".yaml" || extension == ".yml"
	s = skipComments(s)
	if strings.HasPrefix(s, "{") || strings.HasPrefix(s, "[") {
		return hasYAMLKey(s) || named && !startsWithJSON(s)
	}
	first, rest := cutLine(s)
	if !startsYAMLNode(first) {
		return false
	}
	return named || strings.HasPrefix(first, "---") || !hasTableRows(rest)
}

func cutLine(s string) (line, rest string) {
	if end := strings.IndexAny(s, "\r\n"); end >= 0 {
		return s[:end], s[end+1:]
	}
	return s, ""
}

func skipComments(s string) string {
	s = strings.TrimLeft(s, jsonSpace)
	for strings.HasPrefix(s, "#") {
		_, s = cutLine(s)
		s = strings.TrimLeft(s, jsonSpace)
	}
	return s
}

// hasYAMLKey reports whether the first key in brackets is one that JSON would have had in double quotes.
func hasYAMLKey(s string) bool {
	s = skipComments(strings.TrimLeft(s, "["+jsonSpace))
	s, isMapping := strings.CutPrefix(s, "{")
	line, _ := cutLine(text.Clip(skipComments(s), MaxNameBytes))
	key, _, found := strings.Cut(line, ":")
	isComment := strings.HasPrefix(key, "//") || strings.HasPrefix(key, "/*")
	return isMapping && found && !isComment && !strings.ContainsAny(key, `"“}`)
}

// startsWithJSON is also true for JSON that is nested too deeply, so that the error names the depth.
func startsWithJSON(s string) bool {
	end, tooDeep := valueEnd(s, 0, MaxDepth)
	return tooDeep || gjson.Valid(s[:end])
}

// startsYAMLNode reports whether a line starts with a directive, a marker, an anchor, a tag, a list's item or a key.
func startsYAMLNode(line string) bool {
	line = strings.ReplaceAll(text.Clip(line, MaxNameBytes), "\t", " ") + " "
	word, _, _ := strings.Cut(line, " ")
	switch {
	case word == "---", word == "...", word == "%YAML", word == "%TAG", word == "-", word == "?":
		return true
	case line[0] == '&', line[0] == '!':
		return true
	case line[0] == '"':
		afterKey := line[min(stringEnd(line, 0)+1, len(line)):]
		return strings.HasPrefix(strings.TrimLeft(afterKey, " "), ": ")
	}
	key, _, found := strings.Cut(line, ": ")
	return found && !strings.ContainsAny(key, ",;") && !strings.HasPrefix(key, "//")
}

// hasTableRows reports whether rows of a table follow. A table's title, such as "Report: March", can look like YAML.
func hasTableRows(s string) bool {
	for range sampledYAMLLines {
		var line string
		line, s = cutLine(s)
		if line == "" || strings.IndexByte(" \t#:{}[]", line[0]) >= 0 {
			continue
		}
		if strings.ContainsAny(line, ",;\t|") && !startsYAMLNode(line) {
			return true
		}
	}
	return false
}
