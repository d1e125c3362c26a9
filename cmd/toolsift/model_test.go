package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/testkit"
)

const deleters = `[{"name":"delete_file","description":"Delete a file"},{"name":"delete_event","description":"Delete a calendar event"}]`

func best(t *testing.T, args ...string) string {
	t.Helper()
	return gjson.Get(succeed(t, append([]string{"search", "--json"}, args...)...), "hits.0.id").Str
}

func TestAnIndexOfAnEarlierFastModelKeepsItsTeaching(t *testing.T) {
	t.Setenv("TOOLSIFT_CACHE", t.TempDir())
	v1 := func(name string) string { return testkit.Root("core", "testdata", "v1", name) }
	old := string(testkit.Must(os.ReadFile(v1("tools.sift"))))
	for _, runtime := range []string{"--runtime=native", "--runtime=wasm"} {
		stdout, stderr, _ := toolsift(t, "search", v1("tools.sift"), "do the blue form", "-k", "1", runtime)
		wantText(t, stdout+stderr, "send_receipt", "embedded again", "toolsift build")
		for _, command := range [][]string{
			{"build", v1("tools.sift")},
			{"build", v1("tools.jsonl")},
			{"align", v1("tools.sift"), "--examples", v1("examples.jsonl")},
		} {
			output := write(t, "old.sift", old)
			succeed(t, append(command, "-o", output, runtime)...)
			wantText(t, succeed(t, "inspect", output), fastmodel.Model().Info().Fingerprint, "4 examples")
			stdout, stderr, _ := toolsift(t, "search", output, "do the blue form", "-k", "1")
			if !strings.Contains(stdout, "send_receipt") || stderr != "" {
				t.Errorf("after %q %s: got %s%s", command, runtime, stdout, stderr)
			}
		}
	}
}

func TestPreciseByNameByItsIndexAndAsAFile(t *testing.T) {
	t.Setenv("TOOLSIFT_CACHE", t.TempDir())
	index, file := filepath.Join(t.TempDir(), "p.sift"), filepath.Join(t.TempDir(), "p.siftmodel")
	succeed(t, "build", write(t, "tools.json", deleters), "--model", "precise", "-o", index)
	wantText(t, succeed(t, "inspect", index), "precise")
	succeed(t, "model", "precise", "-o", file)
	for _, flag := range []string{"--runtime=native", "--runtime=wasm", "--model=" + file} {
		if id := best(t, index, "cancel the meeting", flag); id != "delete_event" {
			t.Errorf("with %s, got %s", flag, id)
		}
	}
	fail(t, "leave one out", "mcp", index, "--model", "fast", "--config", write(t, "c.json", `{"embeddingModel":"precise"}`))
}

func TestEarlierTurnsTellWhatItIs(t *testing.T) {
	tools := write(t, "tools.json", deleters)
	for turn, want := range map[string]string{"open the budget file": "delete_file", "find the calendar event": "delete_event"} {
		if id := best(t, tools, "now delete it", "--context", "hello, there", "--context", turn); id != want {
			t.Errorf("after %q, got %s", turn, id)
		}
		if id := best(t, tools, "--queries", write(t, "q.jsonl", `{"query":"now delete it","context":"`+turn+`"}`)); id != want {
			t.Errorf("with %q in the line, got %s", turn, id)
		}
	}
	fail(t, "the context has 33000 bytes", "search", tools, "delete it", "--context", strings.Repeat("x", 33000))
}
