package mcpserver

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/indexcache"
	"github.com/toolsift/toolsift/edge/internal/service"
)

const (
	pinSeparator     = "__"
	maxToolNameBytes = 64 // the limit of most LLM providers
)

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// pinnedName is SERVER__TOOL. Clients remember approval by name, so it depends on no other tool, and no two tools share it.
func pinnedName(tool entry) string {
	name := tool.Source + pinSeparator + tool.name
	safe := unsafeInName.ReplaceAllString(name, "_")
	isAmbiguous := strings.Index(name, pinSeparator) < len(tool.Source)
	if safe == name && len(name) <= maxToolNameBytes && !isAmbiguous {
		return name
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%q%q", tool.Source, tool.ID))
	suffix := fmt.Sprintf("%s%x", pinSeparator, digest[:4])
	return safe[:min(len(safe), maxToolNameBytes-len(suffix))] + suffix
}

// pins returns the pinned tools that the caller may see, by their listed names.
func (s *Server) pins(state *service.RequestState, d *directory) map[string]core.Key {
	pins := map[string]core.Key{}
	for group, tools := range d.groups {
		for _, tool := range tools {
			if s.Config.Tools[tool.Source].Pins(tool.name) && state.Caller.SeesGroup(group) && s.runs(state, tool.Source) {
				pins[pinnedName(tool)] = tool.Key
			}
		}
	}
	return pins
}

// pinnedTools returns the definitions of the pinned tools, but none that the caller's token is too limited to run.
func (s *Server) pinnedTools(ctx context.Context, state *service.RequestState) (tools []*mcp.Tool, err error) {
	err = s.withDirectory(ctx, state, func(ix *indexcache.Lease, d *directory) error {
		for name, key := range s.pins(state, d) {
			record, err := ix.Get(ctx, key)
			if err != nil {
				return err
			}
			record = s.corrected(state, record)
			if effectOf(record) == config.Reads || !state.Caller.CallsOnlyReads() {
				tools = append(tools, s.pinnedDefinition(name, record))
			}
		}
		return nil
	})
	return tools, err
}

// pinnedDefinition mends what would make a client refuse the whole list.
func (s *Server) pinnedDefinition(name string, record core.Record) *mcp.Tool {
	definition := new(mcp.Tool)
	_ = json.Unmarshal([]byte(record.JSON), definition) // A field of the wrong type is left out.
	definition.Name = name

	input := membersOf(gjson.Get(string(record.JSON), "inputSchema"))
	input["type"] = "object"
	definition.InputSchema = input

	// A client checks each result against this schema, and only an MCP server promises that they fit.
	definition.OutputSchema = nil
	output := gjson.Get(string(record.JSON), "outputSchema")
	if output.Get("type").Str == "object" && s.Gateway.Has(record.Source) {
		definition.OutputSchema = json.RawMessage(output.Raw)
	}
	return definition
}

// redirectPinned turns a call of a pinned tool into one of call_tool, so that it takes the same path and meets the same checks.
func (s *Server) redirectPinned(ctx context.Context, state *service.RequestState, params *mcp.CallToolParamsRaw) error {
	if params == nil || !strings.Contains(params.Name, pinSeparator) {
		return nil
	}
	s.AwaitServers(ctx, state)
	return s.withDirectory(ctx, state, func(_ *indexcache.Lease, d *directory) (err error) {
		key, isPinned := s.pins(state, d)[params.Name]
		if !isPinned {
			// A client may have the name from an earlier run, and call_tool can say why its server doesn't have the tool now.
			key.Source, key.ID, _ = strings.Cut(params.Name, pinSeparator)
			isPinned = s.Config.Tools[key.Source].Pins(key.ID)
		}
		if isPinned {
			params.Name = callTools[config.Destroys].name
			params.Arguments, err = json.Marshal(callArguments{keyArguments{Key: key}, params.Arguments})
		}
		return err
	})
}
