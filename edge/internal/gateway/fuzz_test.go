package gateway

import (
	"encoding/json"
	"log/slog"
	"testing"

	"github.com/tidwall/gjson"
)

// FuzzServerMessages checks that tidying leaves a well-formed response well-formed.
func FuzzServerMessages(f *testing.F) {
	f.Add([]byte(`{"id":1,"result":{"nextCursor":"","tools":[{"name":"a","inputSchema":null,"annotations":{"readOnlyHint":"yes"},"execution":{"taskSupport":"required"}},7,{"name":2}]}}`))
	f.Add([]byte(`{"jsonrpc":"2.0","id":"a","result":{"task":{"taskId":"t"}}}`))
	f.Add([]byte(`{"method":"` + TaskStatusMethod + `","params":{"taskId":"t","status":"working"}}`))
	f.Add([]byte(`{"id":1,"result":{"content":[{"type":"image","data":"YQ"},{"resource":{"blob":"Y Q"}}]}}`))
	f.Add([]byte(`{"method":"notifications/progress","params":{"progressToken":"t","progress":1}}`))
	f.Fuzz(func(t *testing.T, message []byte) {
		gateway := New(Options{Logger: slog.New(slog.DiscardHandler)})
		defer gateway.Close()
		server := &upstream{Gateway: gateway, name: "a", warned: map[string]bool{}}
		isResponse := json.Valid(message) && gjson.GetBytes(message, "id").Exists()
		if tidied := server.tidy(message); isResponse && !json.Valid(tidied) {
			t.Fatalf("made %q", tidied)
		}
	})
}
