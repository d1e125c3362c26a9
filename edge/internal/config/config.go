// Package config reads the operator's settings. docs/service.md describes them.
package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/jsonc"

	"github.com/toolsift/toolsift/internal/jsonio"
	"github.com/toolsift/toolsift/internal/load"
)

// TokenVariable holds a token that may do everything.
const TokenVariable = "TOOLSIFT_TOKEN"

// Config holds the checked settings. Every default is filled in except the memory limit, which the host chooses.
type Config struct {
	Tokens     []Token           `json:"tokens"`
	Reads      string            `json:"reads"` // public or token
	Origins    []string          `json:"origins"`
	Hosts      []string          `json:"hosts"`
	Servers    map[string]Server `json:"-"`
	APIs       map[string]API    `json:"apis"`
	Model      string            `json:"embeddingModel"` // an MCP client's own file may have a "model" of another kind
	LLM        *LLM              `json:"llm"`
	Limits     Limits            `json:"limits"`
	Refresh    Seconds           `json:"refreshSeconds"`
	LogQueries bool              `json:"logQueries"`
	Learn      bool              `json:"learn"`

	// Tools holds the settings for each source's tools.
	Tools map[string]ToolSettings `json:"-"`

	// LeftOut names the servers that are switched on but can't be used. Warnings say why.
	LeftOut  []string `json:"-"`
	Warnings []string `json:"-"`
}

// LLM is an OpenAI-compatible endpoint. On a Worker, a model with no URL is one of Workers AI.
type LLM struct {
	URL   string `json:"url"`
	Model string `json:"model"`
	Key   string `json:"key"`
	// Fields are added to each request.
	Fields map[string]json.RawMessage `json:"fields"`
}

// Limits bounds a request.
type Limits struct {
	K           int     `json:"k"`
	Steps       int     `json:"steps"`
	LLMTokens   int     `json:"llmTokens"`
	BodyBytes   int64   `json:"bodyBytes"`
	UploadBytes int64   `json:"uploadBytes"`
	MemoryBytes int64   `json:"memoryBytes"`
	Time        Seconds `json:"seconds"`
}

// Seconds is a length of time.
type Seconds float64

// Duration returns the time as a time.Duration.
func (s Seconds) Duration() time.Duration { return time.Duration(min(s, 1e8) * Seconds(time.Second)) }

var ownKeys = []string{"tokens", "reads", "origins", "hosts", "apis", "embeddingModel", "llm", "limits", "refreshSeconds", "learn", "logQueries"}

// Read reads JSON or YAML, which may be empty. Its strings can name variables, as ${NAME} or ${NAME:-default}.
func Read(data []byte, variable func(string) string) (*Config, error) {
	c := &Config{Servers: map[string]Server{}}
	if err := cmp.Or(c.decode(data, variable), c.checkLimits(), c.checkOrigins(), c.checkAPIs(variable)); err != nil {
		return nil, fmt.Errorf("the config: %w", err)
	}
	if secret := strings.TrimSpace(variable(TokenVariable)); secret != "" {
		c.Tokens = append(c.Tokens, Token{Name: TokenVariable, Secret: secret, Can: rights})
	}
	if err := c.checkTokens(); err != nil {
		return nil, fmt.Errorf("the config: %w", err)
	}
	return c, nil
}

func (c *Config) decode(data []byte, variable func(string) string) error {
	data, err := load.AsJSON("", load.AsUTF8(data))
	if err != nil || len(bytes.TrimSpace(data)) == 0 {
		return err
	}
	data = jsonc.ToJSON(data) // VS Code's files can have comments
	var tree map[string]any
	if err := json.Unmarshal(data, &tree); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return fmt.Errorf("line %d: malformed JSON: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
		}
		return errors.New("it must be an object")
	}
	if err := c.takeServers(tree, variable); err != nil || len(tree) == 0 {
		return err
	}
	if _, err := expand(tree, variable); err != nil {
		return err
	}
	data, _ = json.Marshal(tree)
	err = jsonio.DecodeStrict(data, c)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return wrongType(wrong)
	}
	return err
}

func wrongType(wrong *json.UnmarshalTypeError) error {
	return errors.New(jsonio.Expected(strings.TrimPrefix(wrong.Field, "Server."), wrong))
}

// takeServers reads the MCP servers and removes them from tree. An MCP client's config file may have keys that
// Toolsift doesn't know. In Toolsift's own file those are an error, since a misspelt key could leave something open.
func (c *Config) takeServers(tree map[string]any, variable func(string) string) error {
	key := "mcpServers"
	if tree[key] == nil && tree["servers"] != nil { // as VS Code names them
		key = "servers"
	}
	servers, isObject := tree[key].(map[string]any)
	if !isObject && tree[key] != nil {
		return fmt.Errorf("%q must be an object", key)
	}
	delete(tree, key)
	clientsFile := isObject && !slices.ContainsFunc(ownKeys, func(key string) bool { return tree[key] != nil })
	var restrictions fileRestrictions
	if clientsFile {
		restrictions = takeFileRestrictions(tree, variable)
		for _, key := range slices.Sorted(maps.Keys(tree)) {
			c.Warnings = append(c.Warnings, fmt.Sprintf("the config's %q is no setting of Toolsift's, and is ignored", key))
		}
		clear(tree)
	}
	return c.readServers(servers, restrictions, variable, clientsFile)
}

func (c *Config) checkLimits() error {
	l := &c.Limits
	if min(int64(l.K), int64(l.Steps), int64(l.LLMTokens), l.BodyBytes, l.UploadBytes, l.MemoryBytes) < 0 || min(l.Time, c.Refresh) < 0 {
		return errors.New("limits and times can't be negative")
	}
	if l.K > 1000 || l.Steps > 100 {
		return errors.New("the limit on k is at most 1000, and that on steps at most 100")
	}
	l.K, l.Steps, l.LLMTokens, l.Time = cmp.Or(l.K, 1000), cmp.Or(l.Steps, 30), cmp.Or(l.LLMTokens, 100_000), cmp.Or(l.Time, 60)
	l.BodyBytes, l.UploadBytes = cmp.Or(l.BodyBytes, 1<<20), cmp.Or(l.UploadBytes, 256<<20)
	c.Refresh = cmp.Or(c.Refresh, 60)
	return nil
}

func (c *Config) checkOrigins() error {
	for i, origin := range c.Origins {
		if origin == "*" {
			continue
		}
		parsed, err := url.Parse(strings.ToLower(origin))
		isOrigin := err == nil && parsed.Scheme != "" && parsed.Host != "" && strings.Trim(parsed.Path, "/") == ""
		if !isOrigin || strings.Contains(origin, "*") {
			return fmt.Errorf("the origin %q is neither * nor one such as https://app.example.com", origin)
		}
		port := map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme]
		c.Origins[i] = parsed.Scheme + "://" + strings.TrimSuffix(parsed.Host, port)
	}
	return nil
}
