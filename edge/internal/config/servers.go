package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
)

// Server is an upstream MCP server, as MCP clients' own files describe one.
type Server struct {
	Type    string            `json:"type"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
	Folder  string            `json:"cwd"`
	Include []string          `json:"includeTools"` // nil for all
	Exclude []string          `json:"excludeTools"`
}

// Offers reports whether the operator has left a tool on.
func (s Server) Offers(tool string) bool {
	return (s.Include == nil || slices.Contains(s.Include, tool) || slices.Contains(s.Include, "*")) && !slices.Contains(s.Exclude, tool)
}

// readServers reads those that are on. In a client's file, one that can't be used doesn't stop the others.
func (c *Config) readServers(entries map[string]any, variable func(string) string, clientsFile bool) error {
	var first error
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		fields, _ := entries[name].(map[string]any)
		if fields["disabled"] == true || fields["enabled"] == false {
			continue
		}
		server, err := readServer(fields, variable)
		if name == "" {
			err = errors.New("it has no name")
		}
		if err != nil {
			first = cmp.Or(first, fmt.Errorf("the MCP server %q: %w", name, err))
			c.Warnings = append(c.Warnings, fmt.Sprintf("the MCP server %q is left out: %v", name, err))
		} else {
			c.Servers[name] = server
		}
	}
	if clientsFile && len(c.Servers) > 0 {
		return nil
	}
	return first
}

// readServer skips the fields that clients add for themselves, and takes their names for ours.
func readServer(fields map[string]any, variable func(string) string) (Server, error) {
	if fields == nil {
		return Server{}, errors.New("it must be an object")
	} else if _, err := expand(fields, variable); err != nil {
		return Server{}, err
	}
	for _, key := range []string{"args", "env", "headers"} {
		fields[key] = asText(fields[key])
	}
	var all struct {
		Server
		ServerURL, HTTPURL                 string
		Tools, EnabledTools, DisabledTools []string
	}
	data, _ := json.Marshal(fields)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(data, &all)); ok {
		return Server{}, wrongType(wrong)
	}
	s := all.Server
	s.URL, s.Exclude = cmp.Or(s.URL, all.ServerURL, all.HTTPURL), slices.Concat(s.Exclude, all.DisabledTools)
	for _, list := range [][]string{all.Tools, all.EnabledTools} {
		if s.Include == nil {
			s.Include = list
		}
	}
	return s, s.check()
}

// asText writes numbers and booleans, such as a port, as the strings that they stand for.
func asText(value any) any {
	switch value := value.(type) {
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case bool:
		return strconv.FormatBool(value)
	case []any:
		for i := range value {
			value[i] = asText(value[i])
		}
	case map[string]any:
		for key := range value {
			value[key] = asText(value[key])
		}
	}
	return value
}

func (s Server) check() error {
	address, err := url.Parse(s.URL)
	switch {
	case (s.URL == "") == (s.Command == ""):
		return errors.New(`it needs either a "url" or a "command"`)
	case s.URL != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return errors.New("its url must start with http:// or https://")
	case !slices.Contains([]string{"", "stdio", "local", "http", "streamable-http", "streamableHttp", "sse"}, s.Type):
		return fmt.Errorf("its type %q is none of stdio, http and sse", s.Type)
	}
	return nil
}
