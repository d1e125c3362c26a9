package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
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
}

// UnmarshalJSON skips the fields that clients add for themselves, and takes their names for the URL.
func (s *Server) UnmarshalJSON(data []byte) error {
	type fields Server
	all := struct {
		*fields
		ServerURL, HTTPURL string
	}{fields: (*fields)(s)}
	err := json.Unmarshal(data, &all)
	s.URL = cmp.Or(s.URL, all.ServerURL, all.HTTPURL)
	return err
}

func (c *Config) checkServers() error {
	for name, server := range c.Servers {
		if name == "" {
			return errors.New("an MCP server has no name")
		}
		if err := server.check(); err != nil {
			return fmt.Errorf("the MCP server %q: %w", name, err)
		}
	}
	return nil
}

func (s Server) check() error {
	address, err := url.Parse(s.URL)
	switch {
	case (s.URL == "") == (s.Command == ""):
		return errors.New(`it needs either a "url" or a "command"`)
	case s.URL != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return errors.New("its url must start with http:// or https://")
	case !slices.Contains([]string{"", "stdio", "http", "streamable-http", "streamableHttp", "sse"}, s.Type):
		return fmt.Errorf("its type %q is none of stdio, http and sse", s.Type)
	}
	return nil
}
