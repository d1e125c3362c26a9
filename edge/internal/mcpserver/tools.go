package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/service"
)

const (
	summaryBytes = 300
	keySchema    = `"id":{"type":"string","description":"As search_tools gave it."},"source":{"type":"string","description":"Needed if two sources have the id."}`
)

// tool is one of the MCP server's own tools.
type tool struct {
	name, description, schema string
	run                       func(ctx context.Context, state *service.RequestState, arguments []byte) (any, error)
	hasEffects                bool
}

func (t tool) definition() *mcp.Tool {
	definition := &mcp.Tool{Name: t.name, Description: t.description, InputSchema: json.RawMessage(t.schema)}
	if !t.hasEffects {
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
		parts = append(parts, "Run one with call_tool.")
	}
	if set.documents {
		parts = append(parts, "For questions about the documents try ask first. To work step by step, see the fields with aggregate's op fields, and pass sets between the other tools by their handles, copied exactly.")
	}
	return strings.Join(parts, " ")
}

func (s *Server) toolsOf(set toolSet) (tools []tool) {
	if set.tools {
		tools = append(tools, tool{
			name: "search_tools", run: withArguments(s.searchTools),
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
		tools = append(tools, tool{
			name: "call_tool", run: withArguments(s.callTool), hasEffects: true,
			description: "Run a tool that search_tools found, with arguments that fit its input schema.",
			schema:      `{"type":"object","properties":{` + keySchema + `,"arguments":{"type":"object","additionalProperties":true}},"required":["id"]}`,
		})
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

type searchArguments struct {
	Query       string     `json:"query"`
	Context     core.Turns `json:"context"`
	K           int        `json:"k"`
	Groups      []string   `json:"groups"`
	Definitions bool       `json:"definitions"`
}

type summary struct {
	core.Key
	Name        string          `json:"name"`
	Group       string          `json:"group"`
	Score       float32         `json:"score"`
	Description string          `json:"description,omitempty"`
	Annotations map[string]bool `json:"annotations,omitempty"`
	Record      core.RawJSON    `json:"record,omitempty"`
}

// safetyHints returns the annotations that say whether a tool changes anything, which a model needs before it calls it.
func safetyHints(record core.RawJSON) map[string]bool {
	hints, annotations := map[string]bool{}, gjson.Get(string(record), "annotations")
	for _, name := range []string{"readOnlyHint", "destructiveHint"} {
		if hint := annotations.Get(name); hint.IsBool() {
			hints[name] = hint.Bool()
		}
	}
	return hints
}

type searchResult struct {
	Hits        []summary  `json:"hits"`
	NoMatch     bool       `json:"noMatch"`
	Match       core.Match `json:"match"`
	Advice      string     `json:"advice,omitempty"`
	Unavailable []string   `json:"unavailableServers,omitempty"`
}

func (s *Server) searchTools(ctx context.Context, state *service.RequestState, arguments searchArguments) (searchResult, error) {
	request := service.SearchRequest{Query: arguments.Query, SearchOptions: core.SearchOptions{K: arguments.K, Context: arguments.Context, Filter: core.Filter{Kind: core.KindTool}}}
	if len(arguments.Groups) > 0 { // models send an empty list when they mean no filter
		request.Filter.Groups = arguments.Groups
	}
	result, err := s.Search(ctx, state, request)
	out := searchResult{Hits: []summary{}, NoMatch: result.NoMatch, Match: result.Match}
	for _, hit := range result.Hits {
		brief := summary{Key: hit.Key, Name: hit.Name, Group: hit.Group, Score: hit.Score, Annotations: safetyHints(hit.JSON)}
		if arguments.Definitions {
			brief.Record = hit.JSON
		} else {
			brief.Description = truncate(hit.Description())
		}
		out.Hits = append(out.Hits, brief)
	}
	if s.IsGateway(state) {
		out.Unavailable = slices.DeleteFunc(s.Gateway.Unavailable(), func(server string) bool { return !state.Caller.SeesGroup(server) })
	}
	out.Advice = out.advice()
	return out, err
}

// advice tells the model what to make of the hits. It says to stop only if the search is sure, and saw every server's tools.
func (r searchResult) advice() string {
	switch {
	case r.Match == core.MatchStrong:
		return ""
	case r.Match == core.MatchWeak:
		return "These are weak matches. Use one only if it does what is needed, or search again in other words."
	case len(r.Unavailable) > 0:
		return "No tool matches, but one of the unavailable servers may have it. Any hits are only the nearest."
	}
	return "No tool matches, so don't search for it again. Any hits are only the nearest."
}

func truncate(description string) string {
	if len(description) <= summaryBytes {
		return description
	}
	return strings.ToValidUTF8(description[:summaryBytes], "") + "…"
}

// keyArguments accepts a name in place of an id, since the two are the same for every tool but an OpenAPI operation.
type keyArguments struct {
	core.Key
	Name string `json:"name"`
}

func (s *Server) describeTool(ctx context.Context, state *service.RequestState, arguments keyArguments) (core.Record, error) {
	return s.Record(ctx, state, core.Key{ID: cmp.Or(arguments.ID, arguments.Name), Source: arguments.Source})
}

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
	} else if !s.Gateway.Has(record.Source) {
		return nil, core.ErrInvalid.Errorf("%q comes from the catalog %q, not from an MCP server, so it can't be run here", record.ID, record.Source)
	}
	state.Tool += " " + record.Source + "/" + record.Name
	return s.Gateway.Call(ctx, record.Source, record.Name, call.Arguments)
}

// askBriefly leaves out what each step found, which a model would pay to read.
func (s *Server) askBriefly(ctx context.Context, state *service.RequestState, request service.AskRequest) (core.Answer, error) {
	answer, err := s.Ask(ctx, state, request)
	for i := range answer.Steps {
		answer.Steps[i].Result = ""
	}
	return answer, err
}
