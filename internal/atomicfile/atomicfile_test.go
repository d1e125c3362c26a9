package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/toolsift/toolsift/internal/testkit"
)

func TestWriteReplacesTheFileWhole(t *testing.T) {
	folder := t.TempDir()
	path, link := filepath.Join(folder, "a"), filepath.Join(folder, "link")
	if os.WriteFile(path, []byte("old"), 0o600) != nil || os.Symlink(path, link) != nil {
		t.Fatal("can't set up")
	}
	reader := testkit.Must(os.Open(path))
	defer reader.Close()
	if err := Write(link, []byte("new")); err != nil {
		t.Fatal(err)
	}
	before, after := testkit.Must(io.ReadAll(reader)), testkit.Must(os.ReadFile(path))
	if string(before) != "old" || string(after) != "new" || testkit.Must(os.Stat(path)).Mode().Perm() != 0o600 || len(testkit.Must(os.ReadDir(folder))) != 2 {
		t.Errorf("an open reader got %q and a new one %q, or the mode or the folder changed", before, after)
	}
	testkit.WantError(t, Write(filepath.Join(folder, "no", "b"), nil), os.ErrNotExist, filepath.Join("no", "b"))
}
