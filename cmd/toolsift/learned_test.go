package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/edge"
	"github.com/toolsift/toolsift/internal/testkit"
)

func opsConfig(t *testing.T, settings, entry string) string {
	t.Setenv("TOOLSIFT_HOME", t.TempDir())
	t.Setenv("TOOLSIFT_CACHE", t.TempDir())
	ops := httptest.NewServer(toolServer("open_incident: Open an incident", "send_signal: Send a signal to a process", "order_lunch: Order lunch", "broken: Print a page", "check_status: Check the status"))
	t.Cleanup(ops.Close)
	return write(t, "servers.json", fmt.Sprintf(`{%s"mcpServers":{"ops":{%s"url":%q}}}`, settings, entry, ops.URL))
}

func (g gatewayClient) first(query string) string {
	return gjson.Get(g.use("search_tools", map[string]any{"query": query}), "hits.0.id").Str
}

func (g gatewayClient) score(query, id string) float64 {
	return gjson.Get(g.use("search_tools", map[string]any{"query": query}), `hits.#(id=="`+id+`").score`).Float()
}

// wantFirst tries for a while, since on a busy machine a search may not wait for training to end.
func (g gatewayClient) wantFirst(query, id string) {
	g.t.Helper()
	for deadline := time.Now().Add(10 * time.Second); g.first(query) != id; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			g.t.Fatalf("%q finds %q, not %q", query, g.first(query), id)
		}
	}
}

// taughtOpsIndex has an older list of the server's tools, and knows that feeding time means lunch.
func taughtOpsIndex(t *testing.T) []byte {
	index, catalog := filepath.Join(t.TempDir(), "taught.sift"), write(t, "old.json", `{"tools":[{"name":"order_lunch"},{"name":"retired"},{"name":"broken"}]}`)
	succeed(t, "align", "ops="+catalog, "--examples", write(t, "e.jsonl", `{"query":"signal the zookeeper","gold":["order_lunch"]}`), "-o", index)
	return testkit.Must(os.ReadFile(index))
}

func TestTaughtIndexWithLiveServers(t *testing.T) {
	config := opsConfig(t, "", `"excludeTools":["broken"],`)
	g := startGateway(t, config, taughtOpsIndex(t))
	g.wantFirst("signal the zookeeper", "order_lunch")
	wantText(t, g.call("order_lunch"), "ran order_lunch")
	wantText(t, g.call("open_incident"), "ran open_incident")
	for _, gone := range []string{"retired", "broken"} {
		if g.first(gone) == gone {
			t.Errorf("%s is still indexed", gone)
		}
	}
	g.stop()
	if _, err := os.Stat(filepath.Join(userDir(), "learned")); err == nil {
		t.Error("something was learned, though learning is off by default")
	}

	index := filepath.Join(t.TempDir(), "notes.sift")
	succeed(t, "build", "ops="+write(t, "notes.csv", "id,title,year\n1,Rota,2024\n"), "-o", index)
	_, err := edge.New(t.Context(), edge.Options{Config: testkit.Must(os.ReadFile(config)), Index: testkit.Must(os.ReadFile(index))})
	wantText(t, fmt.Sprint(err), "source of documents")
}

func TestLearningFromUse(t *testing.T) {
	config, index := opsConfig(t, `"learn":true,`, `"pinnedTools":["check_status"],`), taughtOpsIndex(t)
	g := startGateway(t, config, index)
	const reworded = "checkout is failing, bat signal"
	before := g.score(reworded, "open_incident")
	g.wantFirst("bat signal", "send_signal")
	g.call("open_incident")
	g.wantFirst("Bat signal!", "open_incident")
	g.first("make a hard copy")
	g.call("broken")
	wantText(t, g.use("ops__check_status", nil), "ran check_status")
	g.first("signal the zookeeper")
	g.call("send_signal")
	g.stop()

	listed := succeed(t, "learned", "list", "--config", config, "--json")
	lines := strings.Split(strings.TrimSpace(listed), "\n")
	if wantText(t, lines[0], `"query":"bat signal","gold":["open_incident"]`); len(lines) != 2 {
		t.Errorf("a failed or pinned call was learned from, or a last one wasn't: %s", listed)
	}
	id := gjson.Get(lines[0], "id").Str
	wantText(t, succeed(t, "learned", "list", "--config", config), id+"  open_incident  bat signal")
	if other := succeed(t, "learned", "list", "--config", write(t, "other.json", "{}")); other != "" {
		t.Errorf("another config has %s", other)
	}

	g = startGateway(t, config, index)
	g.wantFirst("bat signal", "open_incident")
	if after := g.score(reworded, "open_incident"); after <= before {
		t.Errorf("for a query like the example's, the tool's score went from %v to %v", before, after)
	}
	g.wantFirst("signal the zookeeper", "order_lunch") // the operator's example wins
	fail(t, "nothing was removed", "learned", "remove", id, "unknown", "--config", config)
	fail(t, "--all", "learned", "remove", "--config", config)
	succeed(t, "learned", "remove", id, "--config", config)
	g.wantFirst("bat signal", "send_signal")
	g.wantFirst("signal the zookeeper", "order_lunch")

	file := string(testkit.Must(testkit.Must(gatewayOptions(nil, config)).Learned()))
	if err := os.WriteFile(file, []byte("{damaged"), 0o600); err != nil {
		t.Fatal(err)
	}
	g.wantFirst("order lunch", "order_lunch")
	g.call("order_lunch")
	g.stop()
	fail(t, filepath.Base(file), "learned", "list", "--config", config)
	succeed(t, "learned", "remove", "--all", "--config", config)
	if left := succeed(t, "learned", "list", "--config", config); left != "" {
		t.Errorf("%s is left", left)
	}
}

func TestARefusedSearchIsNotLearned(t *testing.T) {
	config := opsConfig(t, `"learn":true,`, "")
	g := startGateway(t, config, nil)
	wantText(t, g.use("search_tools", map[string]any{"query": "feed me", "groups": []string{"opps"}}), "no group")
	wantText(t, g.call("order_lunch"), "ran order_lunch")
	g.stop()
	if learned := succeed(t, "learned", "list", "--config", config); learned != "" {
		t.Errorf("%s was learned", learned)
	}
}
