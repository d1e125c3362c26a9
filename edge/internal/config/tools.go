package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/internal/wildcard"
)

// Effect is the most that a tool may do. A greater Effect includes the lesser ones.
type Effect int

// The effects.
const (
	Reads    Effect = iota // it changes nothing
	Writes                 // it adds, but doesn't overwrite or delete
	Destroys               // it may do anything
)

var effectNames = map[string]Effect{"read": Reads, "write": Writes, "destructive": Destroys}

const (
	hintsKey = "toolHints"
	pinsKey  = "pinnedTools"
)

// ToolSettings is what the operator says about one source's tools. In a pattern, * stands for any text.
type ToolSettings struct {
	Description string            // what the source is for
	Hints       map[string]Effect // by pattern
	Pinned      []string
}

// EffectOf returns the operator's correction of a tool's hints. A whole name wins, and else the strictest pattern that matches.
func (t ToolSettings) EffectOf(tool string) (effect Effect, isCorrected bool) {
	if effect, isNamed := t.Hints[tool]; isNamed {
		return effect, true
	}
	for pattern, hinted := range t.Hints {
		if wildcard.Match(pattern, tool) {
			effect, isCorrected = max(effect, hinted), true
		}
	}
	return effect, isCorrected
}

// Pins reports whether a tool is to be listed directly.
func (t ToolSettings) Pins(tool string) bool { return matchesAny(t.Pinned, tool) }

func (t ToolSettings) patterns() []string {
	return append(slices.Sorted(maps.Keys(t.Hints)), t.Pinned...)
}

// readToolSettings reads them from a source's entry into c.Tools.
func (c *Config) readToolSettings(source string, fields map[string]any, variable func(string) string) (err error) {
	var settings ToolSettings
	settings.Description, _ = fields["description"].(string)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if strings.EqualFold(key, hintsKey) {
			settings.Hints, err = readHints(fields[key])
		} else if strings.EqualFold(key, pinsKey) {
			settings.Pinned, err = readPatterns(key, fields[key], variable)
		}
		if err != nil {
			return err
		}
	}
	if c.Tools == nil {
		c.Tools = map[string]ToolSettings{}
	}
	c.Tools[source] = settings
	return nil
}

func readHints(value any) (map[string]Effect, error) {
	entries, isValid := value.(map[string]any)
	hints := map[string]Effect{}
	for pattern, entry := range entries {
		name, _ := entry.(string)
		effect, isKnown := effectNames[name]
		hints[pattern], isValid = effect, isValid && isKnown
	}
	if !isValid {
		return nil, refusalf(`%q must map tools' names to "read", "write" or "destructive"`, hintsKey)
	}
	return hints, nil
}
