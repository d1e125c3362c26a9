package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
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

	// Embedded has the values of the variables that are only a part of a setting.
	Embedded []string `json:"-"`

	Restrictions Restrictions `json:"-"`
	// Transport, if a host sets it, carries this server's requests. It adds the user's sign-in.
	Transport http.RoundTripper `json:"-"`
}

// connectionKeys say how to reach a server. Clients have several names for its URL.
var connectionKeys = []string{"type", "url", "serverUrl", "httpUrl", "headers", "command", "args", "env", "envFile", "cwd"}

// readServers reads the enabled servers. If one is refused, or has a mistake in a client's file, the others are still read.
func (c *Config) readServers(entries map[string]any, file fileRestrictions, variable func(string) string, clientsFile bool) error {
	var first error
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		fields, _ := entries[name].(map[string]any)
		if isSwitchedOff(fields) || !file.servers.Offers(name) {
			continue
		}
		err := file.err
		if err == nil {
			err = c.addServer(name, fields, file.exclude, variable)
		}
		if err == nil {
			continue
		}
		c.LeftOut = append(c.LeftOut, name)
		c.Warnings = append(c.Warnings, fmt.Sprintf("the MCP server %q is left out: %v", name, err))
		if !errors.As(err, new(refusal)) {
			first = cmp.Or(first, fmt.Errorf("the MCP server %q: %w", name, err))
		}
	}
	if clientsFile && len(c.Servers) > 0 {
		return nil
	}
	return first
}

func (c *Config) addServer(name string, fields map[string]any, exclude []string, variable func(string) string) error {
	if name == "" {
		return errors.New("it has no name")
	} else if fields == nil {
		return errors.New("it must be an object")
	}
	restrictions, unknown, err := readRestrictions(fields, variable)
	if err != nil {
		return err
	}
	for _, key := range unknown {
		c.Warnings = append(c.Warnings, fmt.Sprintf("the MCP server %q has %q, which is no setting of Toolsift's, and is ignored", name, key))
	}
	server, err := readConnection(fields, variable)
	if err != nil {
		return err
	}
	if err := c.readToolSettings(name, fields, variable); err != nil {
		return err
	}
	restrictions.Mentioned = c.Tools[name].patterns()
	restrictions.Exclude = append(restrictions.Exclude, exclude...)
	server.Restrictions = restrictions
	c.Servers[name] = server
	return nil
}

func readConnection(fields map[string]any, variable func(string) string) (Server, error) {
	for _, key := range []string{"args", "env", "headers"} {
		fields[key] = asText(fields[key])
	}
	var entry struct {
		Server
		ServerURL, HTTPURL, EnvFile string
	}
	data, _ := json.Marshal(fields)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(data, &entry)); ok {
		return Server{}, wrongType(wrong)
	}
	s := entry.Server
	s.URL = cmp.Or(s.URL, entry.ServerURL, entry.HTTPURL)
	if err := s.fill(entry.EnvFile, variable); err != nil {
		return Server{}, err
	}
	return s, s.check()
}

// fill reads the envFile, and fills in variables: from the environment, or else from the server's own.
func (s *Server) fill(envFile string, variable func(string) string) (err error) {
	env := map[string]string{}
	if envFile != "" {
		env, err = readEnvFile(envFile, variable)
		if err != nil {
			return err
		}
	}
	filled := func(text string) string {
		var values []string
		text, failure := expandText(text, func(name string) string {
			value := cmp.Or(variable(name), env[name])
			values = append(values, value)
			return value
		})
		err = cmp.Or(err, failure)
		s.Embedded = append(s.Embedded, slices.DeleteFunc(values, func(value string) bool { return value == "" || value == text })...)
		return text
	}
	fillValues := func(values map[string]string) {
		for name, value := range values {
			values[name] = filled(bareReference.ReplaceAllString(value, "$1$${$2}"))
		}
	}
	fillValues(s.Env)
	maps.Copy(env, s.Env)
	s.Env = env
	fillValues(s.Headers)
	s.Type, s.URL, s.Command, s.Folder = filled(s.Type), filled(s.URL), filled(s.Command), filled(s.Folder)
	for i, arg := range s.Args {
		s.Args[i] = filled(arg)
	}
	slices.Sort(s.Embedded)
	s.Embedded = slices.Compact(s.Embedded)
	return err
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
