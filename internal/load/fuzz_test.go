package load

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/toolsift/toolsift/internal/testkit"
)

func FuzzHostFiles(f *testing.F) {
	for name := range kelindarFiles {
		f.Add(testkit.Must(os.ReadFile("testdata/" + name)))
	}
	f.Add([]byte("tools:\n- &a {name: a, n: 0x1f, on: yes}\n- <<: *a\n  name: b\n  description: |\n    two\n    lines\n"))
	f.Add([]byte("---\ntitle: A\ntags: [x, y]\ndate: 2020-01-02\n---\n# B\ntext\n"))
	f.Add([]byte("+++\ntitle = \"A\"\n[extra]\nn = 1.5\n+++\ntext\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if source, found, err := kelindarIndex("a", data); found && err == nil && len(source.Vectors) == 0 {
			t.Fatal("an index with no vectors was recognised")
		}
		_, _ = AsJSON("a", data)
		if page, err := appendPage(nil, "a.md", data); err == nil && !json.Valid(page) {
			t.Fatalf("made the page %q", page)
		}
	})
}
