package mcpserver

import (
	"crypto/rand"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/edge/internal/gateway"
)

const finishedTTL = 5 * time.Minute

// finishedTasks has the results of calls that asked for a task where no server started one. A client can't tell which
// of the tools behind call_tool support tasks, so it may ask for one with any of them.
type finishedTasks struct{ byID sync.Map }

type finishedTask struct {
	task   gateway.Task
	result *mcp.CallToolResult
}

// add counts an error result as completed too, since clients don't fetch a failed task's result for the model to read.
func (f *finishedTasks) add(result *mcp.CallToolResult) gateway.Task {
	now := time.Now().UTC().Format(time.RFC3339)
	task := gateway.Task{ID: rand.Text(), Status: "completed", CreatedAt: now, UpdatedAt: now, TTL: new(float64(finishedTTL.Milliseconds()))}
	f.byID.Store(task.ID, &finishedTask{task, result})
	time.AfterFunc(finishedTTL, func() { f.byID.Delete(task.ID) })
	return task
}

// find returns nil for any other task.
func (f *finishedTasks) find(id string) *finishedTask {
	found, _ := f.byID.Load(id)
	finished, _ := found.(*finishedTask)
	return finished
}

func (f *finishedTasks) list() []*gateway.Task {
	tasks := []*gateway.Task{}
	for _, finished := range f.byID.Range {
		tasks = append(tasks, &finished.(*finishedTask).task)
	}
	return tasks
}
