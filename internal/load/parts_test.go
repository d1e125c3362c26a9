package load

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

func writeTree(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func buildPaths(t *testing.T, paths ...string) *core.Index {
	return testkit.Must(core.Build(t.Context(), core.BuildOptions{Sources: testkit.Must(Sources(paths))}))
}

func TestASplitDocumentOpensWhole(t *testing.T) {
	folder := writeTree(t, map[string]string{
		"hives.yaml":     "openapi: 3.1.0\npaths:\n  /hives: {$ref: routes/all.yml}\n",
		"routes/all.yml": "get:\n  parameters: [$ref: '../shared.json#/Size']\ndelete: {}\n",
		"shared.json":    `{"Size":{"name":"size","in":"query"}}`, "unused.yaml": "Bee: {type: object}\n",
		"a.md": "a", "b.md": "b", "c.md": "c", "routes/d.md": "d",
	})
	root := filepath.Join(folder, "hives.yaml")
	for _, paths := range [][]string{{root}, {folder}, {"mine=" + folder}, {filepath.Join(folder, "shared.json"), root}} {
		ix := buildPaths(t, paths...)
		if info := ix.Info(); info.Tools != 2 || len(info.Sources) != 1 || !strings.Contains(string(ix.Bytes()), `"size":"query"`) {
			t.Errorf("%q gave %+v", paths, info)
		}
	}
}

func TestNothingOutsideTheFolderIsRead(t *testing.T) {
	outer := writeTree(t, map[string]string{"secret.yaml": "get: {summary: Secret}\n", "api/open.yaml": "get: {}\n"})
	folder, secret := filepath.Join(outer, "api"), filepath.Join(outer, "secret.yaml")
	for link, target := range map[string]string{"a-link.yaml": secret, "up": outer, "alias.yaml": "open.yaml"} {
		if err := os.Symlink(target, filepath.Join(folder, link)); err != nil {
			t.Skip(err)
		}
	}
	refs := []string{"../secret.yaml", "%2e%2e/secret.yaml", `..\secret.yaml`, secret, "file://" + secret, "a-link.yaml", "up/secret.yaml"}
	root := filepath.Join(folder, "api.yaml")
	for _, ref := range refs {
		text := fmt.Sprintf("openapi: 3.0.3\npaths:\n  /open: {$ref: alias.yaml}\n  /other: {$ref: '%s'}\n", ref)
		if err := os.WriteFile(root, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, path := range []string{root, folder} {
			_, err := core.Build(t.Context(), core.BuildOptions{Sources: testkit.Must(Sources([]string{path}))})
			testkit.WantError(t, err, core.ErrInvalid, fmt.Sprintf("%q can't be read", ref))
		}
	}
}

func TestTheRootCanLieInASubfolder(t *testing.T) {
	folder := writeTree(t, map[string]string{
		"README.md": "a", "spec/api.yaml": "swagger: '2.0'\npaths:\n  /a: {$ref: ../common/a.yaml}\n", "common/a.yaml": "get: {}\nput: {}\n",
	})
	root, part := filepath.Join(folder, "spec", "api.yaml"), filepath.Join(folder, "common", "a.yaml")
	for _, paths := range [][]string{{folder}, {root, part}} {
		if info := buildPaths(t, paths...).Info(); info.Tools != 2 || len(info.Warnings) != 0 {
			t.Errorf("%q gave %+v", paths, info)
		}
	}
}
