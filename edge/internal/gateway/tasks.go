package gateway

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// The SDK doesn't know tasks, so taskKey carries the answer that one was created through it, in the _meta of a call's result.
const taskKey = protocolPrefix + "toolsift-task"

type taskCall struct {
	*mcp.CallToolParams
	Task json.RawMessage `json:"task"`
}

// TaskParams names a task.
type TaskParams struct {
	mcp.ParamsBase
	TaskID string `json:"taskId"`
}

// Task is the state of a task. Its durations are in milliseconds.
type Task struct {
	mcp.ResultBase
	ID           string   `json:"taskId"`
	Status       string   `json:"status"`
	Message      string   `json:"statusMessage,omitempty"`
	CreatedAt    string   `json:"createdAt"`
	UpdatedAt    string   `json:"lastUpdatedAt"`
	TTL          *float64 `json:"ttl"`
	PollInterval float64  `json:"pollInterval,omitempty"`
}

// CreatedTask is the answer to a call that runs as a task.
type CreatedTask struct {
	mcp.ResultBase
	Task Task `json:"task"`
}

// TaskList is the result of tasks/list.
type TaskList struct {
	mcp.ResultBase
	Tasks      []*Task `json:"tasks"`
	NextCursor string  `json:"nextCursor,omitempty"`
}

type listTasksParams struct {
	mcp.ParamsBase
	Cursor string `json:"cursor,omitempty"`
}

func addTaskMethods(client *mcp.Client) {
	// These fail only for a method that the SDK has itself.
	_ = mcp.AddSendingCustomMethod[*TaskParams, *mcp.CallToolResult](client, "tasks/result")
	_ = mcp.AddSendingCustomMethod[*TaskParams, *Task](client, "tasks/get")
	_ = mcp.AddSendingCustomMethod[*TaskParams, *Task](client, "tasks/cancel")
	_ = mcp.AddSendingCustomMethod[*listTasksParams, *TaskList](client, "tasks/list")
}

// noteTaskSupport remembers whether a tool can or must run as a task.
func (u *upstream) noteTaskSupport(tool gjson.Result) {
	name, support := tool.Get("name").Str, tool.Get("execution.taskSupport").Str
	if support == "required" || support == "optional" {
		u.taskTools.Store(name, support)
	} else {
		u.taskTools.Delete(name)
	}
}

// tidyTask turns the answer that a task was created into a call's result. Other messages pass as they are.
// It also relays a task's status, since the SDK drops a notification that it doesn't know.
func (u *upstream) tidyTask(message []byte) []byte {
	if !bytes.Contains(message, []byte(`"taskId"`)) {
		return message
	}
	if gjson.GetBytes(message, "method").Str == TaskStatusMethod {
		u.relayTaskStatus(gjson.GetBytes(message, "params").Raw)
	}
	if gjson.GetBytes(message, "result.task.taskId").Type != gjson.String {
		return message
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":{"content":[],"_meta":{%q:%s}}}`, gjson.GetBytes(message, "id").Raw, taskKey, gjson.GetBytes(message, "result").Raw)
}

// asTask starts a task if the client asked for one and the tool supports that. If the client didn't, and the tool runs
// only as a task, it waits for the result. So any client can call it like another tool.
func (u *upstream) asTask(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		params, isCall := request.GetParams().(*mcp.CallToolParams)
		if !isCall {
			return next(ctx, method, request)
		}
		support, _ := u.upstreams[u.name].taskTools.Load(params.Name)
		call, asked := &taskCall{params, json.RawMessage("{}")}, TaskRequestOf(ctx)
		if asked != nil && support != nil {
			call.Task = asked.Options
			u.startingTasks.Add(1)
			defer u.startingTasks.Add(-1)
		} else if support != "required" {
			return next(ctx, method, request)
		}
		session := request.GetSession().(*mcp.ClientSession)
		result, err := next(ctx, method, &mcp.ClientRequest[*taskCall]{Session: session, Params: call})
		if err != nil {
			return nil, err
		}
		answer, isTask := result.GetMeta()[taskKey]
		if !isTask {
			return result, nil
		}
		created := new(CreatedTask)
		data, _ := json.Marshal(answer) // it was decoded from JSON
		if err := json.Unmarshal(data, created); err != nil {
			return nil, err
		}
		u.retireTask(created.Task.ID)
		if asked == nil {
			return awaitTask(ctx, session, &TaskParams{TaskID: created.Task.ID})
		}
		token, _ := params.Meta["progressToken"].(string)
		asked.Created = u.handOver(created, pendingRequest{clientOf(ctx), token})
		return result, nil
	}
}

// awaitTask cancels the task if the call ends first.
func awaitTask(ctx context.Context, session *mcp.ClientSession, task *TaskParams) (mcp.Result, error) {
	polling, stop := context.WithCancel(ctx)
	defer stop()
	if client := clientOf(ctx); client != nil {
		go reportStatus(polling, session, task, client)
	}
	result, err := mcp.CallCustomMethod[*TaskParams, *mcp.CallToolResult](ctx, session, "tasks/result", task)
	if ctx.Err() != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), briefTimeout)
		defer cancel()
		_, _ = mcp.CallCustomMethod[*TaskParams, *Task](ctx, session, "tasks/cancel", task) // it may have ended
	}
	return result, err
}

// reportStatus gives the client a task's status as progress, for as long as the server says that it is working.
func reportStatus(ctx context.Context, session *mcp.ClientSession, task *TaskParams, client *Client) {
	for polls := 1.0; ; polls++ {
		status, err := mcp.CallCustomMethod[*TaskParams, *Task](ctx, session, "tasks/get", task)
		if err != nil {
			return
		}
		if status.Status == "working" {
			client.Hold()()
			client.Notify(&mcp.ProgressNotificationParams{Progress: polls, Message: status.Message})
		}
		milliseconds := min(max(cmp.Or(status.PollInterval, 1000), 200), 10_000)
		select {
		case <-time.After(time.Duration(milliseconds) * time.Millisecond):
		case <-ctx.Done():
			return
		}
	}
}
