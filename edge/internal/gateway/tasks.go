package gateway

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// The SDK doesn't know tasks, so taskKey carries a task's id through it, in the _meta of a call's result.
const taskKey = protocolPrefix + "toolsift-task"

type taskCall struct {
	*mcp.CallToolParams
	Task struct{} `json:"task"`
}

type taskParams struct {
	mcp.ParamsBase
	TaskID string `json:"taskId"`
}

type taskStatus struct {
	mcp.ResultBase
	Status       string  `json:"status"`
	Message      string  `json:"statusMessage"`
	PollInterval float64 `json:"pollInterval"`
}

func addTaskMethods(client *mcp.Client) {
	// These fail only for a method that the SDK has itself.
	_ = mcp.AddSendingCustomMethod[*taskParams, *mcp.CallToolResult](client, "tasks/result")
	_ = mcp.AddSendingCustomMethod[*taskParams, *taskStatus](client, "tasks/get")
	_ = mcp.AddSendingCustomMethod[*taskParams, *taskStatus](client, "tasks/cancel")
}

// noteTaskSupport remembers whether a tool runs only as a task.
func (u *upstream) noteTaskSupport(tool gjson.Result) {
	if name := tool.Get("name").Str; tool.Get("execution.taskSupport").Str == "required" {
		u.taskTools.Store(name, true)
	} else {
		u.taskTools.Delete(name)
	}
}

// tidyTask turns the answer that a task was created into a call's result. Other messages pass as they are.
func tidyTask(message []byte) []byte {
	if !bytes.Contains(message, []byte(`"taskId"`)) {
		return message
	}
	id := gjson.GetBytes(message, "result.task.taskId")
	if id.Type != gjson.String {
		return message
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":{"content":[],"_meta":{%q:%s}}}`, gjson.GetBytes(message, "id").Raw, taskKey, id.Raw)
}

// asTask calls a tool that runs only as a task, and waits for its result. So any client can call it like another tool.
func (u *upstream) asTask(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		params, isCall := request.GetParams().(*mcp.CallToolParams)
		if !isCall {
			return next(ctx, method, request)
		} else if _, needsTask := u.upstreams[u.name].taskTools.Load(params.Name); !needsTask {
			return next(ctx, method, request)
		}
		session := request.GetSession().(*mcp.ClientSession)
		created, err := next(ctx, method, &mcp.ClientRequest[*taskCall]{Session: session, Params: &taskCall{CallToolParams: params}})
		if err != nil {
			return nil, err
		}
		id, isTask := created.GetMeta()[taskKey].(string)
		if !isTask {
			return created, nil
		}
		return awaitTask(ctx, session, &taskParams{TaskID: id})
	}
}

// awaitTask cancels the task if the call ends first.
func awaitTask(ctx context.Context, session *mcp.ClientSession, task *taskParams) (mcp.Result, error) {
	polling, stop := context.WithCancel(ctx)
	defer stop()
	if client := clientOf(ctx); client != nil {
		go reportStatus(polling, session, task, client)
	}
	result, err := mcp.CallCustomMethod[*taskParams, *mcp.CallToolResult](ctx, session, "tasks/result", task)
	if ctx.Err() != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), briefTimeout)
		defer cancel()
		_, _ = mcp.CallCustomMethod[*taskParams, *taskStatus](ctx, session, "tasks/cancel", task) // it may have ended
	}
	return result, err
}

// reportStatus gives the client a task's status as progress, for as long as the server says that it is working.
func reportStatus(ctx context.Context, session *mcp.ClientSession, task *taskParams, client *Client) {
	for polls := 1.0; ; polls++ {
		status, err := mcp.CallCustomMethod[*taskParams, *taskStatus](ctx, session, "tasks/get", task)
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
