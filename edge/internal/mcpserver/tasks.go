package mcpserver

import (
	"context"
	"encoding/json"
	"maps"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/edge/internal/gateway"
)

// tasksVersion is the one version of MCP that has tasks in this form.
const tasksVersion = "2025-11-25"

// addTaskMethods is also for a server that offers no tasks, since over HTTP the SDK wouldn't refuse them in JSON-RPC.
func (s *Server) addTaskMethods(server *mcp.Server) {
	for _, method := range []string{"tasks/get", "tasks/result", "tasks/list", "tasks/cancel"} {
		// This fails only for a method that the SDK has itself.
		_ = mcp.AddReceivingCustomMethod(server, method, func(ctx context.Context, session *mcp.ServerSession, params *gateway.TaskParams) (mcp.Result, error) {
			if s.owner == nil || isStateless(session) {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "only a gateway over stdio offers tasks, in MCP " + tasksVersion}
			}
			if params == nil {
				params = new(gateway.TaskParams)
			}
			request := &mcp.ServerRequest[*gateway.TaskParams]{Session: session, Params: params}
			return run(ctx, s, request, func(ctx context.Context) (mcp.Result, error) { return s.owner.answerTask(ctx, method, params.TaskID) })
		})
	}
}

func (o *owner) answerTask(ctx context.Context, method, id string) (mcp.Result, error) {
	finished := o.finished.find(id)
	switch {
	case method == "tasks/list":
		return &gateway.TaskList{Tasks: append(o.finished.list(), o.gateway.Tasks(ctx)...)}, nil
	case method == "tasks/result" && finished != nil:
		return taskResult(*finished.result, id), nil
	case method == "tasks/result":
		result, err := o.gateway.TaskResult(ctx, id)
		if err != nil {
			return nil, err
		}
		return taskResult(*result, id), nil
	case finished == nil:
		return o.gateway.TaskState(ctx, method, id)
	case method == "tasks/cancel":
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "the task has already completed"}
	}
	return new(finished.task), nil
}

// taskResult names the task in its result.
func taskResult(result mcp.CallToolResult, id string) *mcp.CallToolResult {
	meta := mcp.Meta{}
	maps.Copy(meta, result.Meta)
	meta[gateway.RelatedTaskKey] = map[string]string{"taskId": id}
	result.Meta, result.StructuredContent = meta, asObject(result.StructuredContent)
	if result.Content == nil {
		result.Content = []mcp.Content{}
	}
	return &result
}

// offerTasks declares tasks to the owner, and answers a call that asks for one with a task.
func (o *owner) offerTasks(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		var asked *gateway.TaskRequest
		session := request.GetSession().(*mcp.ServerSession)
		if params, _ := request.GetParams().(*mcp.CallToolParamsRaw); params != nil && hasTasks(session) && runsOthers(params.Name) {
			if options, isSet := params.Meta[taskOptionsKey].(string); isSet {
				asked = &gateway.TaskRequest{Options: json.RawMessage(options)}
				ctx = gateway.WithTaskRequest(ctx, asked)
			}
		}
		result, err := next(ctx, method, request)
		if err != nil || !hasTasks(session) {
			return result, err
		}
		switch result := result.(type) {
		case *mcp.InitializeResult:
			return withTasksCapability(result), nil
		case *mcp.ListToolsResult:
			return withTaskSupport(result), nil
		case *mcp.CallToolResult:
			if asked.Started() {
				return asked.Created, nil
			} else if asked != nil {
				return &gateway.CreatedTask{Task: o.finished.add(result)}, nil
			}
		}
		return result, nil
	}
}

func hasTasks(session *mcp.ServerSession) bool {
	params := session.InitializeParams()
	return params != nil && params.ProtocolVersion == tasksVersion
}
