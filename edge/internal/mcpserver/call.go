package mcpserver

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/gateway"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/service"
)

// callTools has the tool that runs others up to each effect, so that a user can approve them separately.
var callTools = [...]struct{ name, description, refusal string }{
	config.Reads:    {"call_read_tool", "Run a read-only tool that search_tools found, with arguments that fit its input schema. It refuses any other tool.", ""},
	config.Writes:   {"call_write_tool", "Run a tool that search_tools found, if it makes changes but destroys nothing. It refuses a tool that may be destructive.", "isn't marked read-only"},
	config.Destroys: {"call_tool", "Run any tool that search_tools found, even a destructive one. Use it only if the tool's callWith names it.", "may be destructive"},
}

// callTool returns the tool that runs those whose effect is at most limit.
func (s *Server) callTool(limit config.Effect) tool {
	return tool{
		name: callTools[limit].name, description: callTools[limit].description,
		schema:      `{"type":"object","properties":{` + keySchema + `,"arguments":{"type":"object","additionalProperties":true}},"required":["id"]}`,
		annotations: &mcp.ToolAnnotations{ReadOnlyHint: limit == config.Reads, DestructiveHint: new(limit == config.Destroys), OpenWorldHint: new(true)},
		run: withArguments(func(ctx context.Context, state *service.RequestState, call callArguments) (*mcp.CallToolResult, error) {
			return s.call(ctx, state, call, limit)
		}),
	}
}

// runs reports whether a source's tools can be run, and not only found.
func (s *Server) runs(state *service.RequestState, source string) bool {
	return s.IsGateway(state) && (s.Gateway.Has(source) || s.APIs.Has(source))
}

// callWith names the narrowest tool that runs a record, or nothing if the caller has none.
func (s *Server) callWith(state *service.RequestState, record core.Record) string {
	effect := effectOf(record)
	if !s.runs(state, record.Source) || effect > config.Reads && state.Caller.CallsOnlyReads() {
		return ""
	}
	return callTools[effect].name
}

// checkEffect refuses a tool that may do more than the caller's token or the tool that it was called with allows.
func checkEffect(state *service.RequestState, record core.Record, limit config.Effect) error {
	effect := effectOf(record)
	needed := callTools[effect]
	switch {
	case effect > config.Reads && state.Caller.CallsOnlyReads():
		return problem.Forbidden.Errorf("%q %s, and the token allows only read-only tools", record.ID, needed.refusal)
	case effect > limit:
		return core.ErrInvalid.Errorf("%q %s, so %s didn't run it; use %s", record.ID, needed.refusal, callTools[limit].name, needed.name)
	}
	return nil
}

type callArguments struct {
	keyArguments
	Arguments json.RawMessage `json:"arguments"`
}

func (s *Server) call(ctx context.Context, state *service.RequestState, call callArguments, limit config.Effect) (*mcp.CallToolResult, error) {
	if err := state.Caller.Need(config.MayCallReads, state.Index); err != nil {
		return nil, err
	}
	var text string
	if json.Unmarshal(call.Arguments, &text) == nil { // some models send the arguments as a string of JSON
		call.Arguments = json.RawMessage(text)
	}
	if len(call.Arguments) > 0 && json.Unmarshal(call.Arguments, new(map[string]json.RawMessage)) != nil {
		return nil, core.ErrInvalid.Errorf("the arguments must be a JSON object")
	}
	ctx = gateway.BeforeLookup(ctx)
	record, err := s.findTool(ctx, state, call.keyArguments)
	if err != nil {
		return nil, err
	}
	if !s.runs(state, record.Source) {
		return nil, core.ErrInvalid.Errorf("%q comes from the catalog %q, not from an MCP server or one of the config's apis, so it can't be run here", record.ID, record.Source)
	}
	state.Tool += " " + record.Source + "/" + record.Name
	if err := checkEffect(state, record, limit); err != nil {
		return nil, err
	}
	result, err := s.dispatch(ctx, record, call.Arguments)
	if err == nil && hasSucceeded(ctx, result) {
		s.NoteSuccess(state, record)
	}
	return result, err
}

// hasSucceeded is false for a task, and for a call that waits for input, since either may yet fail.
func hasSucceeded(ctx context.Context, result *mcp.CallToolResult) bool {
	needsInput := len(result.InputRequests) > 0 || result.RequestState != ""
	return !result.IsError && !needsInput && !gateway.TaskRequestOf(ctx).Started()
}

// dispatch sends a call to whatever runs the tool. Every call comes through here.
func (s *Server) dispatch(ctx context.Context, record core.Record, arguments json.RawMessage) (*mcp.CallToolResult, error) {
	if s.APIs.Has(record.Source) {
		return s.APIs.Call(ctx, record, arguments)
	}
	return s.Gateway.Call(ctx, record.Source, record.Name, arguments)
}
