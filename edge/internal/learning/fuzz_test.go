//go:build !js

package learning

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/toolsift/toolsift/core"
)

// FuzzLearnedFiles checks that a file which can be read loses no example when it is written again.
func FuzzLearnedFiles(f *testing.F) {
	f.Add([]byte(`{"id":"1","query":"go dark","gold":["mute"]}` + "\n" + `{"query":"Go dark!","gold":[{"id":"a","source":"b"}],"context":["c"]}`))
	f.Add([]byte(`[{"query":"a","gold":[]},{"query":"b","answer":2,"vector":[1]}]`))
	file := File(filepath.Join(f.TempDir(), "learned.jsonl"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(string(file), data, 0o600); err != nil {
			t.Fatal(err)
		}
		before, err := file.Read()
		if err != nil || len(before) >= maxExamples {
			return
		}
		if err := file.add(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
		after, err := file.Read()
		same := func(a, b core.Example) bool { return a.ID == b.ID && len(a.Gold) == len(b.Gold) }
		if err != nil || !slices.EqualFunc(before, after, same) {
			t.Fatalf("%+v became %+v: %v", before, after, err)
		}
	})
}
