package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/edge/internal/gateway"
)

// The SDK doesn't know tasks, so taskOptionsKey carries a call's task parameter through it, in the _meta.
const taskOptionsKey = "io.modelcontextprotocol/toolsift-task-options"

// taskTransport keeps the task parameter of calls, and lets the owner be sent a notification that the SDK lacks.
type taskTransport struct {
	mcp.Transport
	mcp.Connection
}

func (t *taskTransport) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	t.Connection, err = t.Transport.Connect(ctx)
	return t, err
}

func (t *taskTransport) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	request, isRequest := message.(*jsonrpc.Request)
	if !isRequest || request.Method != "tools/call" || !bytes.Contains(request.Params, []byte(`"task"`)) {
		return message, err
	}
	whole := gjson.ParseBytes(request.Params)
	if options := whole.Get("task"); options.IsObject() {
		params, meta := membersOf(whole), membersOf(whole.Get("_meta"))
		meta[taskOptionsKey], params["_meta"] = options.Raw, meta
		request.Params, _ = json.Marshal(params) // The transport passes only valid JSON.
	}
	return request, err
}

// NotifyTask implements gateway.Owner. A notice that can't be sent is dropped.
func (o *owner) NotifyTask(task *gateway.Task) {
	params, _ := json.Marshal(task) // It was decoded from JSON.
	_ = o.transport.Write(o.lifetime, &jsonrpc.Request{Method: gateway.TaskStatusMethod, Params: params})
}

// objectResult is a result with fields that the SDK's types lack.
type objectResult struct {
	mcp.ResultBase
	members map[string]any
}

func (r *objectResult) MarshalJSON() ([]byte, error) { return json.Marshal(r.members) }

func parsed(result mcp.Result) gjson.Result {
	data, _ := json.Marshal(result) // The SDK would do the same.
	return gjson.ParseBytes(data)
}

func withTasksCapability(greeting *mcp.InitializeResult) mcp.Result {
	whole := parsed(greeting)
	members, capabilities := membersOf(whole), membersOf(whole.Get("capabilities"))
	capabilities["tasks"] = json.RawMessage(`{"list":{},"cancel":{},"requests":{"tools":{"call":{}}}}`)
	members["capabilities"] = capabilities
	return &objectResult{members: members}
}

// withTaskSupport never says that a task is required, since the gateway can wait for one itself.
func withTaskSupport(list *mcp.ListToolsResult) mcp.Result {
	whole := parsed(list)
	members, tools := membersOf(whole), []any{}
	for _, listed := range whole.Get("tools").Array() {
		tool := membersOf(listed)
		if runsOthers(listed.Get("name").Str) {
			tool["execution"] = json.RawMessage(`{"taskSupport":"optional"}`)
		}
		tools = append(tools, tool)
	}
	members["tools"] = tools
	return &objectResult{members: members}
}

// runsOthers reports whether a listed tool is a pinned one or one of callTools.
func runsOthers(name string) bool {
	for _, tool := range callTools {
		if tool.name == name {
			return true
		}
	}
	return strings.Contains(name, pinSeparator)
}
