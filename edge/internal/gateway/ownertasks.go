package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// TaskStatusMethod is the notification that a task's status has changed.
	TaskStatusMethod = "notifications/tasks/status"
	// RelatedTaskKey is where a message's _meta names the task that it belongs to.
	RelatedTaskKey = protocolPrefix + "related-task"
)

// TaskRequest is the owner's wish that a call run as a task.
type TaskRequest struct {
	Options json.RawMessage
	// Created is set if the server started a task. It then takes the place of the call's result.
	Created *CreatedTask
}

// Started reports whether there is a request and a server has started its task.
func (r *TaskRequest) Started() bool { return r != nil && r.Created != nil }

type taskRequestKey struct{}

// WithTaskRequest returns a context for a call that is to run as a task.
func WithTaskRequest(ctx context.Context, request *TaskRequest) context.Context {
	return context.WithValue(ctx, taskRequestKey{}, request)
}

// TaskRequestOf returns nil for an ordinary call.
func TaskRequestOf(ctx context.Context) *TaskRequest {
	request, _ := ctx.Value(taskRequestKey{}).(*TaskRequest)
	return request
}

// qualifiedTaskID is SERVER:ID, or SERVER#N:ID if N of the owner's tasks had that id before. The name is escaped,
// since it may have either mark.
func (u *upstream) qualifiedTaskID(id string) string {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if earlier := u.retiredTasks[id]; earlier > 0 {
		return fmt.Sprintf("%s#%d:%s", url.QueryEscape(u.name), earlier, id)
	}
	return url.QueryEscape(u.name) + ":" + id
}

// retireTask forgets any task whose id the server has given to a new one, as one that counts does after a restart.
func (u *upstream) retireTask(id string) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if _, isKnown := u.tasks[id]; isKnown {
		delete(u.tasks, id)
		u.retiredTasks[id]++
	}
}

// findTask returns the server of one of the owner's tasks, and that server's name for it.
func (g *Gateway) findTask(id string) (*upstream, *TaskParams, error) {
	prefix, own, _ := strings.Cut(id, ":")
	escaped, _, _ := strings.Cut(prefix, "#")
	server, _ := url.QueryUnescape(escaped)
	if u := g.upstreams[server]; u != nil && u.isOwnersTask(own) && u.qualifiedTaskID(own) == id {
		return u, &TaskParams{TaskID: own}, nil
	}
	return nil, nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "the task is unknown, or has expired"}
}

func (u *upstream) isOwnersTask(id string) bool {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	_, isKnown := u.tasks[id]
	return isKnown
}

// handOver makes a new task the owner's.
func (u *upstream) handOver(created *CreatedTask, call pendingRequest) *CreatedTask {
	u.mutex.Lock()
	if u.tasks == nil {
		u.tasks, u.retiredTasks = map[string]pendingRequest{}, map[string]int{}
	}
	u.tasks[created.Task.ID] = call
	u.mutex.Unlock()
	u.renameRelatedTask(created.Meta)
	u.presentTask(&created.Task)
	return created
}

// presentTask gives a task the id that the owner knows it by, and notes if it has ended.
func (u *upstream) presentTask(task *Task) {
	if task.Status != "working" && task.Status != "input_required" {
		u.taskEnded(task.ID)
	}
	u.renameRelatedTask(task.Meta)
	task.ID = u.qualifiedTaskID(task.ID)
}

// taskEnded lets go of the call that started a task.
func (u *upstream) taskEnded(id string) {
	u.mutex.Lock()
	call, isKnown := u.tasks[id]
	if isKnown {
		u.tasks[id] = pendingRequest{}
	}
	u.mutex.Unlock()
	if call.Client != nil {
		call.sendProgress()
	}
}

// mayBeOwnersTask allows for a server that speaks of a task before it has answered the call.
func (u *upstream) mayBeOwnersTask(id string) bool {
	return u.startingTasks.Load() > 0 || u.isOwnersTask(id)
}

// renameRelatedTask removes the mention of a task that the owner doesn't know.
func (u *upstream) renameRelatedTask(meta map[string]any) {
	related, _ := meta[RelatedTaskKey].(map[string]any)
	if id, isSet := related["taskId"].(string); isSet && u.mayBeOwnersTask(id) {
		related["taskId"] = u.qualifiedTaskID(id)
	} else {
		delete(meta, RelatedTaskKey)
	}
}

func (u *upstream) relayTaskStatus(params string) {
	task := new(Task)
	if json.Unmarshal([]byte(params), task) == nil && u.mayBeOwnersTask(task.ID) {
		u.presentTask(task)
		u.owner.NotifyTask(task)
	}
}

// TaskState forwards tasks/get or tasks/cancel.
func (g *Gateway) TaskState(ctx context.Context, method, id string) (*Task, error) {
	u, params, err := g.findTask(id)
	if err != nil {
		return nil, err
	}
	task, err := send(ctx, u, func(session *mcp.ClientSession) (*Task, error) {
		return mcp.CallCustomMethod[*TaskParams, *Task](ctx, session, method, params)
	})
	if err == nil {
		u.presentTask(task)
	}
	return task, err
}

// TaskResult waits for a task to end, however long that takes. The task goes on if ctx ends first.
func (g *Gateway) TaskResult(ctx context.Context, id string) (*mcp.CallToolResult, error) {
	u, params, err := g.findTask(id)
	if err != nil {
		return nil, err
	}
	defer clientOf(ctx).Hold()()
	result, err := send(ctx, u, func(session *mcp.ClientSession) (*mcp.CallToolResult, error) {
		return mcp.CallCustomMethod[*TaskParams, *mcp.CallToolResult](ctx, session, "tasks/result", params)
	})
	if err != nil {
		return nil, err
	}
	u.taskEnded(params.TaskID)
	u.rememberLinks(result)
	result.Meta = withoutHop(result.Meta)
	return result, nil
}

// Tasks joins the servers' lists of the owner's tasks. A server that fails to give its list is left out.
func (g *Gateway) Tasks(ctx context.Context) (tasks []*Task) {
	for _, name := range slices.Sorted(maps.Keys(g.upstreams)) {
		u := g.upstreams[name]
		g.mutex.Lock()
		hasTasks := len(u.tasks) > 0
		g.mutex.Unlock()
		if hasTasks {
			tasks = append(tasks, u.listTasks(ctx)...)
		}
	}
	return tasks
}

func (u *upstream) listTasks(ctx context.Context) (tasks []*Task) {
	ctx, cancel := context.WithTimeout(ctx, briefTimeout)
	defer cancel()
	for cursor, seen := "", map[string]bool{}; !seen[cursor] && len(seen) < maxPages; {
		page, err := send(ctx, u, func(session *mcp.ClientSession) (*TaskList, error) {
			return mcp.CallCustomMethod[*listTasksParams, *TaskList](ctx, session, "tasks/list", &listTasksParams{Cursor: cursor})
		})
		if err != nil {
			break
		}
		for _, task := range page.Tasks {
			if task != nil && u.isOwnersTask(task.ID) {
				u.presentTask(task)
				tasks = append(tasks, task)
			}
		}
		seen[cursor], cursor = true, page.NextCursor
	}
	return tasks
}
