package listcache

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/internal/testkit"
)

const catalog = `{"tools":[{"name":"query","description":"Uses hunter2, to\"ken, sk-12345, p@ss and the-url-key"}]}`

func entry() config.Server {
	return config.Server{
		Command: "db", Args: []string{"--url=postgres://me:hunter2@db/x"}, Env: map[string]string{"KEY": `to"ken`},
		URL: "https://me:p%40ss@example.com/?key=the-url-key", Headers: map[string]string{"Authorization": "Bearer sk-12345"},
	}
}

func saved(t *testing.T) (_ Folder, path string) {
	t.Helper()
	folder := testkit.Must(Open(filepath.Join(t.TempDir(), "lists")))
	if err := folder.Save("db", entry(), []byte(catalog)); err != nil {
		t.Fatal(err)
	}
	return folder, folder.path("db", entry())
}

func TestAListIsPrivateAndHoldsNoSecret(t *testing.T) {
	folder, path := saved(t)
	if got := string(folder.Load("db", entry())); got != catalog {
		t.Errorf("it came back as %s", got)
	}
	stored := string(testkit.Must(os.ReadFile(path)))
	for _, secret := range []string{"hunter2", "ken", "sk-12345", "p@ss", "the-url-key"} {
		if strings.Contains(stored, secret) {
			t.Errorf("%q is in %q", secret, stored)
		}
	}
	for _, name := range []string{path, string(folder)} {
		if mode := testkit.Must(os.Stat(name)).Mode(); mode&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %v", name, mode)
		}
	}
}

func TestAChangedEntryHasNoList(t *testing.T) {
	folder, _ := saved(t)
	for what, change := range map[string]func(*config.Server){
		"command": func(s *config.Server) { s.Command += "2" },
		"args":    func(s *config.Server) { s.Args = append(s.Args, "--read-only") },
		"env":     func(s *config.Server) { s.Env["KEY"] = "other" },
		"cwd":     func(s *config.Server) { s.Folder = ".." },
		"url":     func(s *config.Server) { s.URL += "2" },
		"headers": func(s *config.Server) { s.Headers["Authorization"] = "other" },
		"exclude": func(s *config.Server) { s.Restrictions.Exclude = []string{"query"} },
		"include": func(s *config.Server) { s.Restrictions.Include = [][]string{nil} },
	} {
		server := entry()
		change(&server)
		if folder.Load("db", server) != nil {
			t.Errorf("the list outlived a change of %s", what)
		}
	}
	if folder.Load("other", entry()) != nil {
		t.Error("another name got the list")
	}
	t.Chdir(t.TempDir())
	if folder.Load("db", entry()) != nil {
		t.Error("another working folder got the list")
	}
}

func TestOldAndDamagedListsAreDropped(t *testing.T) {
	folder, path := saved(t)
	if err := os.Truncate(path, 30); err != nil || folder.Load("db", entry()) != nil {
		t.Error("a damaged list was loaded", err)
	}
	folder, path = saved(t)
	if err := os.Chtimes(path, time.Time{}, time.Now().Add(-maxAge-time.Hour)); err != nil {
		t.Fatal(err)
	}
	if testkit.Must(Open(string(folder))).Load("db", entry()) != nil {
		t.Error("an old list was loaded")
	}
}
