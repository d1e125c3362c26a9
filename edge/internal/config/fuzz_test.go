package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// FuzzEnvFiles checks that a server is refused, kept or left out with a reason, and never lost.
func FuzzEnvFiles(f *testing.F) {
	f.Add([]byte("# keys\nA=1\nexport B=\"x\\n\\u00e9 ${KEY}\" # c\nC='d'\r\n"))
	f.Add([]byte("\xff\xfeA\x00=\x001\x00"))
	path := filepath.Join(f.TempDir(), ".env")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		c, err := read(fmt.Sprintf(`{"mcpServers":{"a":{"command":"b","args":["${A:-c}"],"envFile":%q}}}`, path))
		if err == nil && len(c.Servers)+len(c.LeftOut) != 1 {
			t.Fatalf("got %+v", c)
		}
	})
}
