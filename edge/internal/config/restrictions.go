package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/toolsift/toolsift/internal/wildcard"
)

// Restrictions say which of a server's tools are offered. In a pattern, * stands for any text.
type Restrictions struct {
	Include [][]string // a tool must match a pattern of each list
	Exclude []string
	// Mentioned holds the patterns of hints and pins. They hide nothing, but each should match a tool.
	Mentioned []string
}

// Offers reports whether the operator has left a tool on.
func (r Restrictions) Offers(tool string) bool {
	for _, patterns := range r.Include {
		if !matchesAny(patterns, tool) {
			return false
		}
	}
	return !matchesAny(r.Exclude, tool)
}

// Unmatched returns the patterns that match none of the tools.
func (r Restrictions) Unmatched(tools []string) []string {
	return slices.DeleteFunc(slices.Concat(slices.Concat(r.Include...), r.Exclude, r.Mentioned), func(pattern string) bool {
		return slices.ContainsFunc(tools, func(tool string) bool { return wildcard.Match(pattern, tool) })
	})
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return wildcard.Match(pattern, name) })
}

// refusal is an error that keeps one server off. The service still starts.
type refusal struct{ error }

func refusalf(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

var (
	includeKeys = []string{"includeTools", "enabledTools", "tools"}
	excludeKeys = []string{"excludeTools", "disabledTools"}
	switchKeys  = []string{"disabled", "enabled", "sandboxEnabled"}
	toolKeys    = []string{hintsKey, pinsKey}
	// clientKeys are keys that MCP clients add for their own use, and that restrict nothing.
	clientKeys = []string{"alwaysAllow", "autoApprove", "autoAllow", "description", "name", "trust", "gallery", "version", "dev"}

	restrictingWord = regexp.MustCompile(`(?i)exclu|inclu|disab|enab|activ|allow|den[yi]|block|forbid|(white|black)_?list|hid(e|den)|ignore|filter|restrict|permi|sandbox|read[_-]?only|tools|hint|^off$`)
	toolsOrServers  = regexp.MustCompile(`(?i)tool|server|^mcp`)
)

func isOneOf(keys []string, key string) bool {
	return slices.ContainsFunc(keys, func(known string) bool { return strings.EqualFold(known, key) })
}

// mayRestrict reports whether an unknown key could be meant as a restriction, by its words or as a misspelling of one.
func mayRestrict(key string) bool {
	resembles := func(known string) bool {
		return levenshtein.ComputeDistance(strings.ToLower(key), strings.ToLower(known)) <= max(2, len(known)/3)
	}
	knownKeys := slices.Concat(includeKeys, excludeKeys, switchKeys)
	return restrictingWord.MatchString(key) || slices.ContainsFunc(knownKeys, resembles)
}

// readRestrictions checks every key of a server's entry. It also returns the keys that Toolsift ignores.
func readRestrictions(fields map[string]any, variable func(string) string) (r Restrictions, unknown []string, err error) {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		var patterns []string
		switch value := fields[key]; {
		case isOneOf(includeKeys, key):
			patterns, err = readPatterns(key, value, variable)
			r.Include = append(r.Include, patterns)
		case isOneOf(excludeKeys, key):
			patterns, err = readPatterns(key, value, variable)
			r.Exclude = append(r.Exclude, patterns...)
		case isOneOf(switchKeys, key):
			err = checkSwitch(key, value)
		case isOneOf(toolKeys, key):
		case isOneOf(connectionKeys, key), isOneOf(clientKeys, key), strings.Contains(strings.ToLower(key), "timeout"):
		case mayRestrict(key):
			err = refusalf("%q looks like a restriction, but Toolsift knows only includeTools, excludeTools, toolHints, pinnedTools and disabled; correct it or remove it", key)
		default:
			unknown = append(unknown, key)
		}
		if err != nil {
			return r, nil, err
		}
	}
	return r, unknown, nil
}

func readPatterns(key string, value any, variable func(string) string) (patterns []string, err error) {
	list, isValid := value.([]any)
	for _, item := range list {
		pattern, isText := item.(string)
		pattern, err = expandText(pattern, variable)
		if err != nil {
			return nil, err
		}
		patterns, isValid = append(patterns, pattern), isValid && isText
	}
	if !isValid {
		return nil, refusalf("%q must be a list of names", key)
	}
	return patterns, nil
}

func checkSwitch(key string, value any) error {
	on, isBoolean := value.(bool)
	switch {
	case !isBoolean:
		return refusalf("%q must be true or false, without quotes", key)
	case on && strings.EqualFold(key, "sandboxEnabled"):
		return refusalf("it asks for %q, and Toolsift has no sandbox", key)
	}
	return nil
}

func isSwitchedOff(fields map[string]any) bool {
	for key, value := range fields {
		if strings.EqualFold(key, "disabled") && value == true || strings.EqualFold(key, "enabled") && value == false {
			return true
		}
	}
	return false
}

// fileRestrictions are those that a client's file puts on all of its servers, as Gemini CLI's does.
type fileRestrictions struct {
	servers Restrictions
	exclude []string // of tools
	err     error    // keeps every server off
}

// takeFileRestrictions reads and removes the restrictions at the top level of a client's file.
func takeFileRestrictions(tree map[string]any, variable func(string) string) (f fileRestrictions) {
	for _, section := range []string{"mcp", "tools"} {
		settings, _ := tree[section].(map[string]any)
		for key, value := range settings {
			tree[section+"."+key] = value
			delete(tree, section)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(tree)) {
		patterns, err := readPatterns(key, tree[key], variable)
		_, isList := tree[key].([]any)
		switch {
		case isOneOf([]string{"coreTools", "tools.core", "tools.allowed"}, key): // about the client's own tools and prompts
			continue
		case isOneOf(excludeKeys, key), key == "tools.exclude":
			f.exclude = append(f.exclude, patterns...)
		case isOneOf([]string{"mcp.allowed", "allowMCPServers"}, key):
			f.servers.Include = append(f.servers.Include, patterns)
		case isOneOf([]string{"mcp.excluded", "excludeMCPServers", "disabledMcpServers", "disabledMcpjsonServers"}, key):
			f.servers.Exclude = append(f.servers.Exclude, patterns...)
		case isList && toolsOrServers.MatchString(key) && mayRestrict(key):
			err = refusalf("the file's %q looks like a restriction that Toolsift doesn't know; give each server its includeTools or excludeTools instead", key)
		default:
			continue
		}
		delete(tree, key)
		if err != nil {
			f.err = err
		}
	}
	return f
}
