package models

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

// build/reference/vectors.py writes the cases. The models come from the hub, once.
func TestRealEncodersAgreeWithSentenceTransformers(t *testing.T) {
	cases := bytes.Split(bytes.TrimSpace(testkit.Must(os.ReadFile("testdata/vectors.jsonl"))), []byte("\n"))
	for _, line := range cases {
		var want struct {
			Model, Text string
			Vector      []float32
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		model, err := Store{}.Get(t.Context(), want.Model)
		if err != nil {
			testkit.SkipOutsideCI(t, err.Error())
		}
		var cosine float32
		for i, x := range model.Embed(want.Text) {
			cosine += x * want.Vector[i]
		}
		if cosine < 0.995 {
			t.Errorf("%s: the cosine for %q is %v", want.Model, want.Text, cosine)
		}
	}
}

func TestAModelIsDownloadedOnceAndMadeAgainIfDamaged(t *testing.T) {
	t.Setenv("TOOLSIFT_CACHE", t.TempDir())
	files := testkit.TinyEncoder("F32")
	server := httptest.NewServer(http.StripPrefix("/a/tiny/resolve/main", http.FileServerFS(files)))
	defer server.Close()
	t.Setenv("HF_ENDPOINT", server.URL)
	_, err := Store{}.Get(t.Context(), "a/other")
	testkit.WantError(t, err, nil, "a/other", "no such model")

	info := testkit.Must(Store{}.Get(t.Context(), "a/tiny")).Info()
	if err := os.Truncate(cachePath(info.Fingerprint+extension), 100); err != nil {
		t.Fatal(err)
	}
	_, err = Store{}.For(&info)
	testkit.WantError(t, err, nil, "a/tiny", "--model")
	testkit.Must(Store{}.Get(t.Context(), "a/tiny"))
	server.Close()
	for _, model := range []*core.Model{testkit.Must(Store{}.Get(t.Context(), "a/tiny")), testkit.Must(Store{}.For(&info))} {
		if model.Info() != info {
			t.Errorf("got %v, want %v", model.Info(), info)
		}
	}
	if left := testkit.Must(os.ReadDir(filepath.Dir(cachePath("x")))); len(left) != 2 {
		t.Errorf("the cache holds %v", left)
	}
}

func TestAChangedFolderIsConvertedAgain(t *testing.T) {
	t.Setenv("TOOLSIFT_CACHE", t.TempDir())
	folder := t.TempDir()
	if err := os.CopyFS(folder, testkit.TinyEncoder("F32")); err != nil {
		t.Fatal(err)
	}
	before := testkit.Must(Store{}.Get(t.Context(), folder)).Info()
	if renamed := testkit.Must(core.ConvertModel("other", testkit.TinyEncoder("F32").ReadFile)).Info(); renamed.Fingerprint != before.Fingerprint {
		t.Error("the name changed the fingerprint")
	}
	if err := os.WriteFile(filepath.Join(folder, "tokenizer_config.json"), []byte(`{"do_lower_case":false}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if after := testkit.Must(Store{}.Get(t.Context(), folder)).Info(); after == before || after.Name != filepath.Base(folder) {
		t.Errorf("got %v, then %v", before, after)
	}
}
