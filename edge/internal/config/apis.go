package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core"
)

const (
	defaultResponseBytes = 100_000
	maxResponseBytes     = 16 << 20
)

// API is an HTTP API whose OpenAPI operations can be called.
type API struct {
	core.API
	// Spec is the document's file. With none, the operations are the index's source of the API's name.
	Spec          string   `json:"spec"`
	ResponseBytes int      `json:"responseBytes"`
	IncludeTools  []string `json:"includeTools"`
	ExcludeTools  []string `json:"excludeTools"`

	// These are as for an MCP server, and are read into Config.Tools.
	Description string `json:"description"`
	ToolHints   any    `json:"toolHints"`
	PinnedTools any    `json:"pinnedTools"`
	// Mentioned holds the patterns of hints and pins, each of which should match an operation's name.
	Mentioned []string `json:"-"`
}

// Offers reports whether the operator has left an operation on. A pattern can match its id or its name.
func (a API) Offers(id, name string) bool {
	matches := func(patterns []string) bool { return matchesAny(patterns, id) || matchesAny(patterns, name) }
	return (a.IncludeTools == nil || matches(a.IncludeTools)) && !matches(a.ExcludeTools)
}

func (c *Config) checkAPIs(variable func(string) string) error {
	for _, name := range slices.Sorted(maps.Keys(c.APIs)) {
		api := c.APIs[name]
		if _, isServer := c.Servers[name]; isServer || slices.Contains(c.LeftOut, name) {
			return fmt.Errorf("%q names both an API and an MCP server; rename one", name)
		}
		settings := map[string]any{"description": api.Description, hintsKey: api.ToolHints, pinsKey: api.PinnedTools}
		maps.DeleteFunc(settings, func(_ string, value any) bool { return value == nil })
		if err := cmp.Or(api.check(name), c.readToolSettings(name, settings, variable)); err != nil {
			return fmt.Errorf("the API %q: %w", name, err)
		}
		if api.Spec != "" && !filepath.IsAbs(api.Spec) {
			api.Spec = filepath.Join(variable("workspaceFolder"), api.Spec)
		}
		api.Mentioned = c.Tools[name].patterns()
		api.ResponseBytes = cmp.Or(api.ResponseBytes, defaultResponseBytes)
		c.APIs[name] = api
	}
	return nil
}

func (a API) check(name string) error {
	switch {
	case name == "":
		return errors.New("it has no name")
	case strings.Contains(a.Spec, "://"):
		return errors.New(`its "spec" can't be a URL; download it first, and give the file`)
	case a.ResponseBytes < 0 || a.ResponseBytes > maxResponseBytes:
		return errors.New(`its "responseBytes" must be from 1 to 16 MiB`)
	}
	// Building a request checks the URL and the headers.
	_, err := core.Record{JSON: `{"method":"GET","path":"/","in":{}}`}.Request("", a.API)
	return err
}
