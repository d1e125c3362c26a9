package main

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/internal/testkit"
)

var (
	workplace = testkit.Root("catalogs", "workplace")
	examples  = testkit.Root("catalogs", "workplace.examples.jsonl")
	queries   = testkit.Root("catalogs", "workplace.queries.jsonl")
)

func toolsift(t *testing.T, args ...string) (stdout, stderr string, code int) {
	var out, errs bytes.Buffer
	code = run(t.Context(), args, &out, &errs)
	return out.String(), errs.String(), code
}

func succeed(t *testing.T, args ...string) string {
	t.Helper()
	stdout, stderr, code := toolsift(t, args...)
	if code != 0 {
		t.Fatalf("%q failed: %s", args, stderr)
	}
	return stdout
}

func fail(t *testing.T, phrase string, args ...string) {
	t.Helper()
	if stdout, stderr, code := toolsift(t, args...); code == 0 || stdout != "" || !strings.Contains(stderr, phrase) {
		t.Errorf("%q: code %d, output %q, and %q doesn't say %q", args, code, stdout, stderr, phrase)
	}
}

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantText(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func TestCatalogIndexAndRuntimesGiveTheSameLines(t *testing.T) {
	t.Setenv("TOOLSIFT_CACHE", t.TempDir())
	index := filepath.Join(t.TempDir(), "w.sift")
	succeed(t, "build", workplace, "-o", index)
	want := succeed(t, "search", workplace, "--queries", queries, "--json", "-k", "3")
	if lines := strings.Split(strings.TrimSpace(want), "\n"); len(lines) != 60 || gjson.Get(lines[59], "hits.#").Int() != 3 || gjson.Get(lines[59], "id").Str != "q60" {
		t.Fatalf("got %.300s", want)
	}
	for _, runtime := range []string{"native", "wasm"} {
		if succeed(t, "search", index, "--queries", queries, "--json", "-k", "3", "--runtime", runtime) != want {
			t.Errorf("the index gave other lines in the %s runtime", runtime)
		}
	}
	wantText(t, succeed(t, "search", index, "email", "--model", "none", "--json"), `"mode":"keyword"`)
}

func TestUpdatingAnIndex(t *testing.T) {
	index := filepath.Join(t.TempDir(), "w.sift")
	succeed(t, "build", workplace, "-o", index, "--model", "none")
	succeed(t, "build", index, write(t, "chat.json", `[{"name":"wave"}]`), "--upsert", "crm.json="+write(t, "x", `[{"name":"hug"}]`),
		"--remove", "mail.json=send_email", "--remove-source", "code.json", "-o", index)
	wantText(t, succeed(t, "inspect", index), "121 tools", "none", "Tokens")
	wantText(t, succeed(t, "inspect", index, "--id", "hug", "--json"), `"source":"crm.json"`)
	before := testkit.Must(os.ReadFile(index))
	fail(t, "bad.json: line 1", "build", index, write(t, "bad.json", "{"), "-o", index)
	if !bytes.Equal(before, testkit.Must(os.ReadFile(index))) {
		t.Error("a failed build changed the index")
	}
	fail(t, "cut.sift: the index is truncated", "search", write(t, "cut.sift", string(before[:999])), "x")
	fail(t, "built with no model", "search", index, "x", "--model", "fast")
}

func TestTables(t *testing.T) {
	wantText(t, succeed(t, "search", workplace, "respond to the invitation", "--explain", "--group", "calendar"), "WHY", "finds an id for respond_to_invitation")
	unsure := gjson.Get(succeed(t, "search", workplace, "qwxzv", "--json"), "match").Str
	wantText(t, succeed(t, "search", workplace, "qwxzv"), map[string]string{"weak": "weak matches", "none": "Nothing matches", "strong": "no strong match"}[unsure])
	wantText(t, succeed(t, "eval", workplace, "--queries", queries, "-k", "150"), "150  100.0        100.0", "Queries: 60")
	hostile := write(t, "a.json", `[{"name":"a\u001b[2J","description":"b\n\u202ec","tier":2}]`)
	for _, output := range []string{succeed(t, "search", hostile, "b", "--where", "tier=2"), succeed(t, "inspect", hostile, "--list")} {
		wantText(t, output, "a [2J", "b c")
	}
}

func TestMistakesAreExplained(t *testing.T) {
	fail(t, "SOURCE is missing", "search")
	fail(t, "give a QUERY", "search", workplace)
	fail(t, "needs quotes", "search", workplace, "send", "email")
	fail(t, "--output is missing", "build", workplace)
	fail(t, "is not a .sift file", "build", workplace, "-o", write(t, "tools.json", "[]"))
	fail(t, "native or wasm", "search", workplace, "x", "--runtime", "gpu")
	fail(t, "q.jsonl: line 2", "eval", workplace, "--queries", write(t, "q.jsonl", "\n"+`{"query":"a","gold":["nope"]}`))
	fail(t, "search --help", "search", workplace, "x", "--nope")
	fail(t, "download it first", "search", "api=https://example.com/openapi.json?v=2", "x")
	fail(t, "--config", "search", write(t, "servers.json", `{"mcpServers":{"a":{"command":"a"}}}`), "x")
	fail(t, "LABEL=FILE", "inspect", write(t, "a.json", "[]"), write(t, "a.json", "[]"))
}

func TestKindsNamesAndConditions(t *testing.T) {
	file := write(t, "a.json", `[{"id":"1","name":"ant","description":"x","a":{"b":"Red"}},{"id":"2","name":"bee","description":"x"},{"id":"3","name":"bee","description":"x"}]`)
	wantText(t, succeed(t, "search", file, "ant", "--kind", "document"), "No hits")
	wantText(t, succeed(t, "search", file, "ant", "--as", "document", "--kind", "document", "--k", "1", "--json"), `"kind":"document"`)
	wantText(t, succeed(t, "inspect", file, "--id", "ant"), `"id": "1"`)
	fail(t, `2 records have the name "bee"`, "inspect", file, "--id", "bee")
	for condition, warning := range map[string]string{"a.b=red": `no record has the a.b "red"; values are case-sensitive, and there are Red`, "a.B=Red": `at the path "a.B"`} {
		_, stderr, _ := toolsift(t, "search", file, "ant", "--where", condition)
		wantText(t, stderr, warning)
	}
	wantText(t, succeed(t, "ask", testkit.Root("catalogs", "trails.csv"), "how many trails are there?"), "more that the answer rests on")
	east, west := write(t, "east.csv", "name,price\nLamp,10\nDesk,200\n"), write(t, "west.csv", "name,price\nPan,30\nOven,900\n")
	wantText(t, succeed(t, "ask", east, west, "top 2 by price"), "Oven   west.csv")
}

func TestTeaching(t *testing.T) {
	index, other := filepath.Join(t.TempDir(), "a.sift"), filepath.Join(t.TempDir(), "b.sift")
	wantText(t, succeed(t, "align", workplace, "--examples", examples, "-o", index, "--seed", "2"), "10 held-out examples", "BEFORE", "Sufficiency@10")
	wantText(t, succeed(t, "policy", "show", index, "go dark"), "EDIT", "chat_snooze_notifications")
	policy := write(t, "policy.json", succeed(t, "policy", "export", index))
	succeed(t, "policy", "apply", filepath.Join(workplace, "chat.json"), "--policy", policy, "-o", other)
	wantText(t, succeed(t, "search", other, "go dark", "-k", "1", "--explain"), "chat_snooze_notifications", "taught +")
	wantText(t, succeed(t, "inspect", other), "from 10 examples, of which")
	succeed(t, "policy", "remove", other, "-o", other)
	fail(t, "no policy", "policy", "show", other, "go dark")
	one := write(t, "one.jsonl", `{"query":"hush","gold":["chat_snooze_notifications"]}`)
	wantText(t, succeed(t, "align", other, "--examples", one, "-o", other), "under 5 examples")
	fail(t, "empty.jsonl: line 1: the file is empty", "align", workplace, "--examples", write(t, "empty.jsonl", ""), "-o", other)
	fail(t, "p.json: the file is empty", "policy", "apply", workplace, "--policy", write(t, "p.json", ""), "-o", other)
}

func TestRewritingWithAnEndpoint(t *testing.T) {
	t.Setenv("TOOLSIFT_LLM_KEY", "secret")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Header.Get("Authorization") != "Bearer secret" || gjson.GetBytes(body, "model").Str != "m" {
			http.Error(w, "who?", http.StatusUnauthorized)
			return
		}
		_, _ = io.WriteString(w, `{"choices":[{"message":{"content":"snooze notifications"}}]}`)
	}))
	defer server.Close()
	wantText(t, succeed(t, "search", workplace, "go dark", "-k", "1", "--llm", server.URL, "--llm-model", "m"), "Rewritten: snooze", "chat_snooze_notifications")
	wantText(t, succeed(t, "pairs", workplace, "--examples", examples, "--llm", server.URL, "--llm-model", "m"), `"chosen":[{"role":"assistant","content":"snooze notifications"}]`)
	stdout, stderr, _ := toolsift(t, "search", workplace, "forward an email", "--llm", server.URL)
	wantText(t, stdout+stderr, "forward_email", "searched without a rewrite", "401")
	fail(t, "http or https URL", "search", workplace, "x", "--llm", "localhost")
}

func TestAskTrainAndEvaluate(t *testing.T) {
	corpus, index := testkit.Root("catalogs", "trails.csv"), filepath.Join(t.TempDir(), "t.sift")
	question := "how many easy trails under 10 km allow dogs?"
	wantText(t, succeed(t, "ask", corpus, question), `difficulty is "easy"`, "s1, 13 documents", "Answer: 13")
	questions := write(t, "q.jsonl", `{"query":"the longest trail","type":"minmax","answer":["seven-lakes-trek"],"gold":["seven-lakes-trek"]}`)
	if got := gjson.Parse(succeed(t, "ask", corpus, "--queries", questions, "--json", "-k", "2")); got.Get("answer").Raw != `["seven-lakes-trek"]` || got.Get("evidence.#").Int() != 2 {
		t.Errorf("got %s", got.Raw)
	}
	wantText(t, succeed(t, "train", corpus, "--examples", questions, "-o", index), "1 had a trajectory", "kept")
	wantText(t, succeed(t, "eval", index, "--queries", questions), "DOCUMENT F1@20", "minmax  1          100.0")
	wantText(t, succeed(t, "inspect", index, "--fields"), "length_km     number   60         1.6 to 56.8")
	wantText(t, succeed(t, "trajectories", index, "--examples", questions), `"tool_calls"`)

	dated := write(t, "d.csv", "name,description,sold\na,One,01/02/2024\n")
	fail(t, "--field", "ask", dated, "how many")
	wantText(t, succeed(t, "ask", dated, "how many were sold in February 2024?", "--field", "sold=date:dmy"), "Answer: 1")
	wantText(t, succeed(t, "ask", write(t, "p.json", `[{"name":"a","description":"One","stars":5}]`), "total stars"), "Answer: 5")
}

func TestAskThroughAnEndpoint(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := gjson.ParseBytes(testkit.Must(io.ReadAll(r.Body)))
		if result := request.Get(`messages.#(tool_call_id=="c1").content`); result.Exists() && request.Get("messages.2.tool_calls.0.function.name").Str == "aggregate" {
			_, _ = io.WriteString(w, `{"choices":[{"message":{"content":"{\"answer\":`+gjson.Get(result.Str, "value").Raw+`}"}}],"usage":{"total_tokens":7}}`)
		} else if request.Get("tools.3.function.parameters.required.0").Str == "op" {
			_, _ = io.WriteString(w, `{"choices":[{"message":{"content":null,"tool_calls":[{"id":"c1","function":{"name":"aggregate","arguments":"{\"op\":\"count\"}"}}]}}],"usage":{"total_tokens":5}}`)
		}
	}))
	defer server.Close()
	wantText(t, succeed(t, "ask", testkit.Root("catalogs", "trails.csv"), "size?", "--llm", server.URL, "--json"), `"answer":60`, `"tokens":12`)
}
