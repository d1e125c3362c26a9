package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/internal/engine"
	"github.com/toolsift/toolsift/internal/testkit"
)

const (
	mailTool = `{"name":"send_mail","description":"Send an email"}`
	muteTool = `{"name":"mute_chat","description":"Pause chat notifications"}`
	petTable = "id,kind,age\nrex,dog,3\ntom,cat,5\nfido,dog,7\n"
)

func catalogOf(t *testing.T, tools ...string) string {
	return write(t, "tools.json", "["+strings.Join(tools, ",")+"]")
}

func exampleOf(t *testing.T, query, gold string) string {
	return write(t, "examples.jsonl", fmt.Sprintf(`{"query":%q,"gold":[%q]}`, query, gold))
}

func petQuestion(t *testing.T) string {
	return write(t, "questions.jsonl", `{"query":"how many dogs","answer":2,"gold":["rex","fido"]}`)
}

// taughtIndex returns sources, and an index of them with one example and a trained agent.
func taughtIndex(t *testing.T) (tools, pets, index string) {
	tools, pets, index = catalogOf(t, mailTool, muteTool), write(t, "pets.csv", petTable), filepath.Join(t.TempDir(), "t.sift")
	succeed(t, "align", tools, pets, "--examples", exampleOf(t, "go dark", "mute_chat"), "-o", index)
	succeed(t, "train", index, "--examples", petQuestion(t), "-o", index)
	return tools, pets, index
}

func copyOf(t *testing.T, index string) string {
	return write(t, "t.sift", string(testkit.Must(os.ReadFile(index))))
}

func wantTeaching(t *testing.T, index string, trained bool, queries ...string) {
	t.Helper()
	exported, _, _ := toolsift(t, "policy", "export", index)
	var got []string
	for _, query := range gjson.Get(exported, "examples.#.query").Array() {
		got = append(got, query.Str)
	}
	slices.Sort(got)
	if hasAgent := gjson.Get(exported, "agent").Exists(); !slices.Equal(got, queries) || hasAgent != trained {
		t.Errorf("the examples are %q and trained is %v; want %q and %v", got, hasAgent, queries, trained)
	}
}

func TestWritingOverAnIndexKeepsItsTeaching(t *testing.T) {
	tools, pets, taught := taughtIndex(t)
	more, other := exampleOf(t, "ping Ann", "send_mail"), filepath.Join(t.TempDir(), "other.sift")
	succeed(t, "align", tools, "--examples", more, "-o", other)
	policy := write(t, "policy.json", succeed(t, "policy", "export", other))
	old, added, both := []string{"go dark"}, []string{"ping Ann"}, []string{"go dark", "ping Ann"}
	for name, c := range map[string]struct {
		args        []string
		kept, fresh []string
	}{
		"build":           {[]string{"build", tools, pets}, old, nil},
		"another model":   {[]string{"build", tools, "--model", "none"}, old, nil},
		"a taught source": {[]string{"build", other}, both, added},
		"align":           {[]string{"align", tools, "--examples", more}, both, added},
		"train":           {[]string{"train", pets, "--examples", petQuestion(t)}, old, nil},
		"apply":           {[]string{"policy", "apply", tools, "--policy", policy}, both, added},
	} {
		t.Run(name, func(t *testing.T) {
			index := copyOf(t, taught)
			succeed(t, append(c.args, "-o", index)...)
			wantTeaching(t, index, true, c.kept...)
			succeed(t, append(c.args, "-o", index, "--fresh")...)
			wantTeaching(t, index, name == "train", c.fresh...)
		})
	}
}

func TestBuildingTheSameSourcesAgainChangesNothing(t *testing.T) {
	tools, pets, taught := taughtIndex(t)
	index := copyOf(t, taught)
	succeed(t, "build", tools, pets, "-o", index)
	if !bytes.Equal(testkit.Must(os.ReadFile(index)), testkit.Must(os.ReadFile(taught))) {
		t.Error("the index has other bytes")
	}
	succeed(t, "build", index, "-o", index, "--fresh")
	wantTeaching(t, index, false)
}

func TestAnExampleOutlastsItsTool(t *testing.T) {
	tools, _, index := taughtIndex(t)
	fewer := catalogOf(t, mailTool)
	_, stderr, _ := toolsift(t, "build", fewer, "-o", index)
	wantText(t, stderr, "1 example, of which 0 name records")
	succeed(t, "align", fewer, "--examples", exampleOf(t, "ping Ann", "send_mail"), "-o", index)
	succeed(t, "build", tools, "-o", index)
	wantTeaching(t, index, true, "go dark", "ping Ann")
	if hit := gjson.Get(succeed(t, "search", index, "go dark", "--json"), "hits.0.id").Str; hit != "mute_chat" {
		t.Errorf("the first hit is %q", hit)
	}
}

func TestTeachingThatCantBeKeptStopsTheWrite(t *testing.T) {
	tools, _, index := taughtIndex(t)
	before := testkit.Must(os.ReadFile(index))
	agent := gjson.Get(succeed(t, "policy", "export", index), "agent|@keys|0").Str
	otherAgent := write(t, "policy.json", fmt.Sprintf(`{"toolsiftPolicy":1,"agent":{%q:0.123}}`, agent))
	fail(t, "each have a trained agent", "policy", "apply", tools, "--policy", otherAgent, "-o", index)
	fail(t, "teaching of its own", "policy", "remove", copyOf(t, index), "-o", index)
	if !bytes.Equal(before, testkit.Must(os.ReadFile(index))) {
		t.Error("a failed command changed the index")
	}
	fail(t, "is not a .siftmodel file", "model", "fast", "-o", write(t, "t.siftmodel", string(before)))

	damaged := write(t, "cut.sift", string(before[:len(before)/2]))
	fail(t, "--fresh", "build", tools, "-o", damaged)
	succeed(t, "build", tools, "-o", damaged, "--fresh")
	succeed(t, "policy", "remove", index, "-o", index)
	wantTeaching(t, index, false)
}

func TestWritersOfOneFileAllLand(t *testing.T) {
	tools, pets, index := catalogOf(t, mailTool, muteTool), write(t, "pets.csv", petTable), filepath.Join(t.TempDir(), "t.sift")
	succeed(t, "build", tools, pets, "-o", index)
	var writers sync.WaitGroup
	for _, args := range [][]string{
		{"align", index, "--examples", exampleOf(t, "go dark", "mute_chat")},
		{"align", index, "--examples", exampleOf(t, "ping Ann", "send_mail")},
		{"train", index, "--examples", petQuestion(t)},
		{"build", index, write(t, "a.json", `[{"name":"wave"}]`)},
		{"build", index, write(t, "b.json", `[{"name":"bow"}]`)},
	} {
		writers.Go(func() {
			if _, stderr, code := toolsift(t, append(args, "-o", index)...); code != 0 {
				t.Errorf("%q failed: %s", args, stderr)
			}
		})
	}
	writers.Wait()
	wantTeaching(t, index, true, "go dark", "ping Ann")
	wantText(t, succeed(t, "inspect", index, "--list"), "wave", "bow")
	if files := testkit.Must(os.ReadDir(filepath.Dir(index))); len(files) != 1 {
		t.Errorf("the folder has %v", files)
	}
}

func TestAnotherProgramsWriteIsNotLost(t *testing.T) {
	tools, _, index := taughtIndex(t)
	var notes bytes.Buffer
	file := &output{loader: &loader{out: &console{stderr: &notes}, runtime: "native"}, path: index}
	err := file.write(t.Context(), func() (engine.Index, error) {
		if err := os.WriteFile(index, []byte("newer"), 0o600); err != nil {
			return nil, err
		}
		return file.loader.load(t.Context(), []string{tools})
	})
	if got := string(testkit.Must(os.ReadFile(index))); got != "newer" || !strings.Contains(fmt.Sprint(err), "another program changed") {
		t.Errorf("the file has %.20q, and the error is %v", got, err)
	}
}
