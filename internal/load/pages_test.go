package load

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

func folderOf(t *testing.T, files map[string]string) string {
	folder := filepath.Join(t.TempDir(), "notes")
	for name, text := range files {
		path := filepath.Join(folder, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal(path)
		}
	}
	return folder
}

func TestAFolderOfPagesIsOneSource(t *testing.T) {
	sources := testkit.Must(Sources([]string{folderOf(t, map[string]string{
		"a.md":         "\ufeff---\r\nTitle: First\r\ndate: 2024-03-05\r\ntags:\r\n  - x\r\n  - y\r\n---\r\nBody.\r\n",
		"deep/b.MD":    "# Second\n\nMore.\n\n---\nnot: front matter\n---\n",
		"c.md":         "+++\ntags = \"x,y\"\n+++\n<!-- draft -->\n# Third",
		"plain.txt":    "Just text.",
		"settings.yml": "theme: dark",
		".git/c.md":    "hidden",
	})}))
	want := `{"date":"2024-03-05","tags":["x","y"],"id":"a.md","title":"First","text":"Body."}
{"tags":["x","y"],"id":"c.md","title":"Third","text":"\u003c!-- draft --\u003e\n# Third"}
{"id":"deep/b.MD","title":"Second","text":"# Second\n\nMore.\n\n---\nnot: front matter\n---"}
{"id":"plain.txt","title":"plain","text":"Just text."}
`
	if len(sources) != 1 || sources[0].Label != "notes" || string(sources[0].Data) != want {
		t.Errorf("got %d sources: %s", len(sources), sources[0].Data)
	}
}

func TestBadFrontMatterNamesItsFile(t *testing.T) {
	_, err := Sources([]string{folderOf(t, map[string]string{"ok.md": "x", "bad.md": "---\ntitle: a\ntags: [x\n---\ntext"})})
	testkit.WantError(t, err, core.ErrInvalid, "bad.md", "line", "YAML")
}

func TestAPagesTitleIsItsOpeningHeading(t *testing.T) {
	for page, want := range map[string]string{
		"# Plain ##\ntext":            "Plain",
		"## Notes on C#":              "Notes on C#",
		"Underlined\n===\n":           "Underlined",
		"<!-- a\nb -->\n\n# Late":     "Late",
		"### Too deep":                "",
		"```\n# a comment\n```":       "",
		"Some text.\n\n# Not the top": "",
		"":                            "",
	} {
		if got := openingHeading([]byte(page)); got != want {
			t.Errorf("%q has the title %q, not %q", page, got, want)
		}
	}
}
