package stdio

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/toolsift/toolsift/internal/testkit"
)

// FuzzLines checks that no input keeps the message after it from being read, and that refusals are JSON.
func FuzzLines(f *testing.F) {
	f.Add([]byte("\ufeff{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\r\n\n[]\n{"))
	f.Add(bytes.Repeat([]byte("a"), 300))
	const last = `{"jsonrpc":"2.0","method":"last"}`
	f.Fuzz(func(t *testing.T, data []byte) {
		var out bytes.Buffer
		var seen string
		lines := &lineConnection{Writer: NewWriter(&out), in: bytes.NewReader([]byte(string(data) + "\n" + last)), limit: 200}
		lines.onMessage = func(message []byte) { seen = string(message) }
		connection := testkit.Must(lines.Connect(t.Context()))
		defer connection.Close()
		for err := error(nil); err == nil; {
			_, err = connection.Read(t.Context())
		}
		if seen != last {
			t.Fatalf("the last message was %q", seen)
		}
		for line := range bytes.Lines(out.Bytes()) {
			if !json.Valid(line) {
				t.Fatalf("answered %q", line)
			}
		}
	})
}
