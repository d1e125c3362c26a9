package hub

import (
	"bytes"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

func standIn(t *testing.T, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL)
	t.Setenv("HF_TOKEN", "hf_secret")
	t.Setenv("HF_HUB_OFFLINE", "")
	client := FromEnvironment()
	client.Retry.FirstWait = time.Millisecond
	return client
}

func TestABrokenDownloadResumes(t *testing.T) {
	file := bytes.Repeat([]byte("0123456789"), 300_000)
	var mutex sync.Mutex
	var seen []string
	client := standIn(t, func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		seen = append(seen, r.URL.Path+" "+r.Header.Get("Authorization")+" "+r.Header.Get("Range"))
		w.Header().Set("ETag", `"a"`)
		w.Header().Set("X-Repo-Commit", "c0ffee")
		switch len(seen) {
		case 1:
			w.WriteHeader(http.StatusBadGateway)
		case 2:
			w.Header().Set("Content-Length", strconv.Itoa(len(file)))
			_, _ = w.Write(file[:1_500_000])
		default:
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(file))
		}
	})
	var last core.Progress
	client.OnProgress = func(p core.Progress) { last = p }
	model := client.Model("a/b")
	if !bytes.Equal(testkit.Must(model.Read(t.Context(), "w")), file) || last.Done != 2 && last.Done != 3 || last.Total != 3 {
		t.Errorf("got other bytes, or the progress %v", last)
	}
	testkit.Must(model.Read(t.Context(), "x"))
	if want := []string{"/a/b/resolve/main/w Bearer hf_secret bytes=1500000-", "/a/b/resolve/c0ffee/x Bearer hf_secret "}; !slices.Equal(seen[2:], want) {
		t.Errorf("got the requests %q", seen)
	}
}

func TestAnotherHostGetsNoToken(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte("token: " + r.Header.Get("Authorization")))
	}))
	defer other.Close()
	client := standIn(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other.URL, http.StatusFound) })
	if got := string(testkit.Must(client.Model("a/b").Read(t.Context(), "w"))); got != "token: " {
		t.Errorf("got %q", got)
	}
}

func TestARedirectPinsTheCommit(t *testing.T) {
	client := standIn(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/stored" {
			_, _ = w.Write([]byte(r.URL.RawQuery))
			return
		}
		w.Header().Set("X-Repo-Commit", "c0ffee")
		http.Redirect(w, r, "/stored?"+r.URL.Path, http.StatusTemporaryRedirect)
	})
	model := client.Model("a/b")
	testkit.Must(model.Read(t.Context(), "w"))
	if got := string(testkit.Must(model.Read(t.Context(), "x"))); got != "/a/b/resolve/c0ffee/x" {
		t.Errorf("got %q", got)
	}
}

func TestTheRateLimitSaysHowLongToWait(t *testing.T) {
	client := standIn(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("RateLimit", `"resolvers";r=0;t=240`)
		w.WriteHeader(http.StatusTooManyRequests)
	})
	_, err := client.Model("a/b").Read(t.Context(), "w")
	testkit.WantError(t, err, nil, "asks to wait 4m0s")
}

func TestFailures(t *testing.T) {
	client := standIn(t, func(w http.ResponseWriter, r *http.Request) {
		if status, err := strconv.Atoi(r.URL.Path[len(r.URL.Path)-3:]); err == nil {
			w.WriteHeader(status)
		} else {
			<-r.Context().Done()
		}
	})
	_, err := client.Model("a/b").Read(t.Context(), "404")
	testkit.WantError(t, err, fs.ErrNotExist)
	for path, phrase := range map[string]string{"401": "HF_TOKEN", "503": "tried 5 times", "../../x": "outside"} {
		_, err = client.Model("a/b").Read(t.Context(), path)
		testkit.WantError(t, err, nil, phrase)
	}
	client.Stall = 20 * time.Millisecond
	_, err = client.Model("a/b").Read(t.Context(), "silent")
	testkit.WantError(t, err, nil, "sent nothing")
}

func TestOfflineMakesNoRequest(t *testing.T) {
	standIn(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("asked")) })
	for value, offline := range map[string]bool{"1": true, "True": true, "ON": true, "yes": true, "0": false, "false": false, "": false} {
		t.Setenv("HF_HUB_OFFLINE", value)
		data, err := FromEnvironment().Model("a/b").Read(t.Context(), "w")
		if offline {
			testkit.WantError(t, err, nil, "HF_HUB_OFFLINE")
		} else if string(data) != "asked" {
			t.Errorf("with %q: got %q, %v", value, data, err)
		}
	}
}

func TestTheStoredTokenIsSent(t *testing.T) {
	standIn(t, func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write([]byte(r.Header.Get("Authorization"))) })
	home := t.TempDir()
	for path, token := range map[string]string{".cache/huggingface/token": "usual", "xdg/huggingface/token": "xdg", "hf/token": "moved", "file": "named"} {
		path = filepath.Join(home, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(token+"\r\n"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"HF_TOKEN", "HF_TOKEN_PATH", "HF_HOME", "XDG_CACHE_HOME", "HF_HUB_DISABLE_IMPLICIT_TOKEN"} {
		t.Setenv(name, "")
	}
	t.Setenv("USERPROFILE", home)
	// Each variable takes precedence over those before it.
	for _, c := range []struct{ name, value, want string }{
		{"HOME", home, "Bearer usual"},
		{"XDG_CACHE_HOME", filepath.Join(home, "xdg"), "Bearer xdg"},
		{"HF_HOME", "~/hf", "Bearer moved"},
		{"HF_TOKEN_PATH", filepath.Join(home, "file"), "Bearer named"},
		{"HF_HUB_DISABLE_IMPLICIT_TOKEN", "1", ""},
		{"HF_TOKEN", "given", "Bearer given"},
	} {
		t.Setenv(c.name, c.value)
		if got := string(testkit.Must(FromEnvironment().Model("a/b").Read(t.Context(), "w"))); got != c.want {
			t.Errorf("with %s the hub got %q, not %q", c.name, got, c.want)
		}
	}
}
