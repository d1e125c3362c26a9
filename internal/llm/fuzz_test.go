package llm

import (
	"encoding/json"
	"testing"

	"github.com/toolsift/toolsift/core"
)

// FuzzCompletions checks that whatever is read can be sent back in the next request.
func FuzzCompletions(f *testing.F) {
	f.Add([]byte(`{"choices":[{"message":{"content":[{"type":"text","text":"a"}],"reasoning_content":"b"},"finish_reason":"length"}],"usage":{"total_tokens":9,"prompt_tokens":2}}`))
	f.Add([]byte(`{"choices":[{"message":{"tool_calls":[{"id":"1","function":{"name":"filter","arguments":{"a":1}},"extra_content":{"google":{}}},null]}}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		reply, _, err := readCompletion(body, 5)
		if err != nil {
			return
		}
		if _, err := json.Marshal(core.Message{Role: "assistant", Content: reply.Content, ToolCalls: reply.ToolCalls, Extra: reply.Extra}); err != nil {
			t.Fatal(err)
		}
	})
}
