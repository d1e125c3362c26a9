package listcache

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/tidwall/gjson"
)

// FuzzLists reads a damaged file, and checks that a list comes back as it was saved, whatever the entry's secrets.
func FuzzLists(f *testing.F) {
	f.Add([]byte(catalog), "hunter2")
	f.Add([]byte("{\"tools\":[\"\x000\x00\x0099\x00\"]}"), `"tools":[`)
	folder := Folder(f.TempDir())
	f.Fuzz(func(t *testing.T, data []byte, secret string) {
		server := entry()
		server.Args = append(server.Args, secret)
		path := folder.path("db", server)
		defer os.Remove(path)
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if list := folder.Load("db", server); list != nil && !gjson.GetBytes(list, "tools").IsArray() {
			t.Fatalf("loaded %q", list)
		}
		if !json.Valid(data) || !gjson.GetBytes(data, "tools").IsArray() {
			return
		}
		if err := folder.Save("db", server, data); err != nil || string(folder.Load("db", server)) != string(data) {
			t.Fatalf("got back %q: %v", folder.Load("db", server), err)
		}
	})
}
