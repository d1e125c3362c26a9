package gateway

import (
	"bytes"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// The SDK hands over a result at once, but notifications one at a time, so a result can overtake its progress. Each
// notice is therefore queued as it is read. The SDK gets a stand-in marked with queuedKey, which has the queue sent,
// and the request sends what is left before it returns.
const queuedKey = protocolPrefix + "toolsift-queued"

// progressQueue has the notices that a Client has yet to be sent.
type progressQueue struct {
	sending sync.Mutex // keeps them in order, and a slow client from holding up the reader
	mutex   sync.Mutex
	notices []*mcp.ProgressNotificationParams
}

func (q *progressQueue) add(notice *mcp.ProgressNotificationParams) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.notices = append(q.notices, notice)
}

// sendProgress returns once every notice that was queued before it has been sent.
func (c *Client) sendProgress() {
	q := &c.progress
	q.sending.Lock()
	defer q.sending.Unlock()
	q.mutex.Lock()
	notices := q.notices
	q.notices = nil
	q.mutex.Unlock()
	for _, notice := range notices {
		c.Hold()()
		c.Notify(notice)
	}
}

// tidyProgress queues a notice of progress, and returns its stand-in. Other messages pass as they are.
func (u *upstream) tidyProgress(message []byte) []byte {
	if !bytes.Contains(message, []byte(`"progressToken"`)) {
		return message
	}
	var notice struct {
		Params mcp.ProgressNotificationParams
	}
	if gjson.GetBytes(message, "method").Str != "notifications/progress" || json.Unmarshal(message, &notice) != nil {
		return message
	}
	client := u.clientWithToken(notice.Params.ProgressToken)
	if client == nil {
		return message
	}
	client.progress.add(&notice.Params)
	const standIn = `{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":%q,"progress":0,"_meta":{%q:true}}}`
	return fmt.Appendf(nil, standIn, notice.Params.ProgressToken, queuedKey)
}

func (u *upstream) relayProgress(notice *mcp.ProgressNotificationParams) {
	client := u.clientWithToken(notice.ProgressToken)
	if client == nil {
		return
	}
	if notice.Meta[queuedKey] == nil { // such as an event that was split over lines
		client.progress.add(notice)
	}
	client.sendProgress()
}

// clientWithToken returns the client of the request or the task that has a progress token, or nil.
func (u *upstream) clientWithToken(token any) *Client {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	for _, request := range u.pending {
		if token == request.progressToken {
			return request.Client
		}
	}
	for _, call := range u.tasks {
		if token == call.progressToken {
			return call.Client
		}
	}
	return nil
}
