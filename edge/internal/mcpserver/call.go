package mcpserver

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/service"
)

type callArguments struct {
	keyArguments
	Arguments json.RawMessage `json:"arguments"`
}

func (s *Server) callTool(ctx context.Context, state *service.RequestState, call callArguments) (*mcp.CallToolResult, error) {
	if err := state.Caller.Need(config.MayCall, state.Index); err != nil {
		return nil, err
	}
	var text string
	if json.Unmarshal(call.Arguments, &text) == nil { // some models send the arguments as a string of JSON
		call.Arguments = json.RawMessage(text)
	}
	if len(call.Arguments) > 0 && json.Unmarshal(call.Arguments, new(map[string]json.RawMessage)) != nil {
		return nil, core.ErrInvalid.Errorf("the arguments must be a JSON object")
	}
	record, err := s.describeTool(ctx, state, call.keyArguments)
	if err != nil {
		return nil, err
	}
	return s.dispatch(ctx, state, record, call.Arguments)
}

// dispatch sends a call to whatever runs the tool. Every call comes through here.
func (s *Server) dispatch(ctx context.Context, state *service.RequestState, record core.Record, arguments json.RawMessage) (*mcp.CallToolResult, error) {
	if !s.Gateway.Has(record.Source) {
		return nil, core.ErrInvalid.Errorf("%q comes from the catalog %q, not from an MCP server, so it can't be run here", record.ID, record.Source)
	}
	state.Tool += " " + record.Source + "/" + record.Name
	return s.Gateway.Call(ctx, record.Source, record.Name, arguments)
}
