package mcpserver

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/service"
)

const searchToolsName = "search_tools"

const keySchema = `"id":{"type":"string","description":"As search_tools gave it."},"source":{"type":"string","description":"Needed if two sources have the id."}`

// tool is one of the MCP server's own tools.
type tool struct {
	name, description, schema string
	run                       func(ctx context.Context, state *service.RequestState, arguments []byte) (any, error)
	annotations               *mcp.ToolAnnotations // nil for a tool that only reads the index
}

func (t tool) definition() *mcp.Tool {
	definition := &mcp.Tool{Name: t.name, Description: t.description, InputSchema: json.RawMessage(t.schema), Annotations: t.annotations}
	if t.annotations == nil {
		definition.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}
	}
	return definition
}

// withArguments decodes a call's arguments for run.
func withArguments[Arguments, Result any](run func(context.Context, *service.RequestState, Arguments) (Result, error)) func(context.Context, *service.RequestState, []byte) (any, error) {
	return func(ctx context.Context, state *service.RequestState, data []byte) (any, error) {
		var arguments Arguments
		if err := service.Decode(data, &arguments); err != nil {
			return nil, err
		}
		return run(ctx, state, arguments)
	}
}

func (set toolSet) instructions() string {
	var parts []string
	if set.tools {
		parts = append(parts, "More tools exist than are listed. Find those that a task needs with search_tools, and read one's input schema with describe_tool.")
	}
	if set.calls {
		parts = append(parts, "Run one with the tool that its callWith names: call_read_tool, call_write_tool or call_tool.")
	}
	if set.documents {
		parts = append(parts, "For questions about the documents try ask first. To work step by step, see the fields with aggregate's op fields, and pass sets between the other tools by their handles, copied exactly.")
	}
	return strings.Join(parts, " ")
}

func (s *Server) toolsOf(set toolSet) (tools []tool) {
	if set.tools {
		tools = append(tools, tool{
			name: searchToolsName, run: withArguments(s.searchTools),
			description: "Find the few tools that a task needs, among many. Describe the whole task in plain words, or give a tool's name. The best hits are always listed, and match says whether they are strong, weak or none.",
			schema: `{"type":"object","properties":{"query":{"type":"string"},"k":{"type":"integer","minimum":1,"description":"How many. Default 5."},` +
				`"context":{"anyOf":[{"type":"string"},{"type":"array","items":{"type":"string"}}],"description":"The user's last few turns, oldest first, if the query refers to them."},` +
				`"groups":{"type":"array","items":{"type":"string"},"description":"Look in these groups or servers only."},` +
				`"definitions":{"type":"boolean","description":"Give each tool's whole definition, which spares describe_tool."}},"required":["query"]}`,
		}, tool{
			name: "describe_tool", run: withArguments(s.describeTool),
			description: "Get the whole definition of a tool that search_tools found, with its input schema.",
			schema:      `{"type":"object","properties":{` + keySchema + `},"required":["id"]}`,
		})
	}
	if set.calls {
		tools = append(tools, s.browseTool(), s.callTool(config.Reads), s.callTool(config.Writes), s.callTool(config.Destroys))
	}
	if !set.documents {
		return tools
	}
	for _, d := range core.AgentTools() {
		run := func(ctx context.Context, state *service.RequestState, arguments []byte) (any, error) {
			return s.RunTool(ctx, state, d.Name, arguments)
		}
		tools = append(tools, tool{name: d.Name, description: d.Description, schema: string(d.InputSchema), run: run})
	}
	llm := ""
	if set.llm {
		llm = `,"llm":{"type":"boolean","description":"Have the service's LLM work it out, which is slower and reads any question."}`
	}
	return append(tools, tool{
		name: "ask", run: withArguments(s.askBriefly),
		description: "Answer a question about the documents. Cells, counts, sums, shares, extremes and groups are computed exactly: values and groups hold the answer, text has it for a person, and reading says how the question was taken. " +
			"If it is unsure the answer is null: unread names the words that it couldn't account for, and readings lists what may be meant. Over prose, sentence is the one that best answers, if any likely does. The evidence is ranked.",
		schema: `{"type":"object","properties":{"question":{"type":"string"},"k":{"type":"integer","minimum":1,"description":"The most evidence to list."},` +
			`"reading":{"type":"integer","minimum":1,"description":"Run this one of the readings that the same question was offered, counted from 1."},` +
			`"now":{"type":"string","description":"The user's date, as 2024-05-31. Default: the service's."}` + llm + `},"required":["question"]}`,
	})
}

// askBriefly leaves out what each step found, which a model would pay to read.
func (s *Server) askBriefly(ctx context.Context, state *service.RequestState, request service.AskRequest) (core.Answer, error) {
	answer, err := s.Ask(ctx, state, request)
	for i := range answer.Steps {
		answer.Steps[i].Result = ""
	}
	return answer, err
}
