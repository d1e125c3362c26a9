package core_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/testkit"
)

// The files in testdata/v1 are version 1 of each stored format, beside what they were made from. Every
// release must open them, so they are never made again: a new version gets a new folder.
func v1(name string) []byte { return testkit.Must(os.ReadFile("testdata/v1/" + name)) }

func TestV1FilesAreUnchanged(t *testing.T) {
	sums := string(v1("SHA256SUMS"))
	for _, entry := range testkit.Must(os.ReadDir("testdata/v1")) {
		if name := entry.Name(); name != "SHA256SUMS" && !strings.Contains(sums, fmt.Sprintf("%x  %s\n", sha256.Sum256(v1(name)), name)) {
			t.Errorf("%s has changed", name)
		}
	}
}

func wantSameCosines(t *testing.T, stored, fresh *core.Index) {
	t.Helper()
	const query = "a cat and otters nest under an arch" // which is nearest to a long document's last chunk
	options := core.SearchOptions{Mode: core.ModeVector}
	if got, want := testkit.Must(stored.Search(query, options)), testkit.Must(fresh.Search(query, options)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

// wantWhole checks that an index has the records of its source, and the policy that was exported from it.
func wantWhole(t *testing.T, ix *core.Index, from, policy string) {
	t.Helper()
	fresh := build(fastmodel.Model(), core.Source{Label: from, Data: v1(from)})
	if got, want := testkit.Must(ix.List(0, 100)), testkit.Must(fresh.List(0, 100)); !reflect.DeepEqual(got, want) || !reflect.DeepEqual(ix.Fields(), fresh.Fields()) {
		t.Errorf("got %v and %v\nwant %v and %v", got, ix.Fields(), want, fresh.Fields())
	}
	wantSameCosines(t, ix, fresh)
	var want any
	if err := json.Unmarshal(v1(policy), &want); err != nil {
		t.Fatal(err)
	}
	for name, holder := range map[string]*core.Index{
		"as it was stored": ix,
		"after an update":  testkit.Must(ix.Update(t.Context(), core.Change{})),
		"applied anew":     testkit.Must(fresh.ApplyPolicy(t.Context(), v1(policy), core.ApplyOptions{})),
	} {
		var got any
		if err := json.Unmarshal(testkit.Must(holder.ExportPolicy()), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("the policy differs %s: %v", name, err)
		}
	}
}

func TestV1ToolsAndTheirPolicy(t *testing.T) {
	ix := testkit.Must(core.Open(v1("tools.sift"), fastmodel.Model()))
	wantWhole(t, ix, "tools.jsonl", "tools.policy.json")
	wantIDs(t, find(ix, "adopt a pet", core.SearchOptions{K: 2}), "adopt_pet", "list_pets")
	wantIDs(t, find(ix, "animal doctor", core.SearchOptions{K: 1, Mode: core.ModeVector}), "book_vet")
	wantIDs(t, find(ix, "東京 cafe", core.SearchOptions{Mode: core.ModeKeyword}), "order_food")
	if hit := testkit.Must(ix.Search("blue form please", core.SearchOptions{Explain: true})).Hits[0]; hit.ID != "send_receipt" || hit.Explanation.Taught <= 0 {
		t.Errorf("the policy found %s, and added %v", hit.ID, hit.Explanation.Taught)
	}
}

func TestV1CorpusAndItsAgent(t *testing.T) {
	ix := testkit.Must(core.Open(v1("corpus.sift"), fastmodel.Model()))
	wantWhole(t, ix, "corpus.csv", "corpus.policy.json")
	questions := testkit.Must(core.ReadExamples("questions", v1("questions.jsonl")))
	if all := testkit.Must(ix.Evaluate(t.Context(), questions[:4], core.EvaluateOptions{})).Answers[0]; all.Exact != 100 || !ix.Info().Trained {
		t.Errorf("got %+v", all)
	}
	wantIDs(t, find(ix, "otters", core.SearchOptions{Mode: core.ModeKeyword}), "c")
}

func TestV1AgentKeepsItsWeightsWhenTrainedAgain(t *testing.T) {
	weightsOf := func(policy []byte) map[string]gjson.Result { return gjson.GetBytes(policy, "agent").Map() }
	ix := testkit.Must(core.Open(v1("corpus.sift"), fastmodel.Model()))
	trained, _, err := ix.Train(t.Context(), testkit.Must(core.ReadExamples("q", []byte(zorbyExamples))), core.TrainOptions{})
	if err != nil {
		t.Fatal(err)
	}
	reopened := testkit.Must(core.Open(trained.Bytes(), fastmodel.Model()))
	now, retired := weightsOf(testkit.Must(reopened.ExportPolicy())), 0
	for name, weight := range weightsOf(v1("corpus.policy.json")) {
		if strings.HasPrefix(name, "input.") || strings.HasPrefix(name, "unit") && strings.Contains(name, ".") {
			continue // a look-up's, which training may move
		}
		if retired++; now[name].Num != weight.Num {
			t.Errorf("%q went from %v to %v", name, weight, now[name])
		}
	}
	if got := testkit.Must(reopened.Ask(t.Context(), "what is the number of zorby bridges?", core.AskOptions{})); retired == 0 || got.Answer != 3.0 {
		t.Errorf("got %v, and %d weights of the earlier design", got.Answer, retired)
	}
}

func TestV1LookUpWeightsApply(t *testing.T) {
	stepsWith := func(policy []byte) []core.Step {
		ix := testkit.Must(trails().ApplyPolicy(t.Context(), policy, core.ApplyOptions{}))
		return testkit.Must(ix.Ask(t.Context(), "Who runs the place where the Tinder Wood Trail finishes?", core.AskOptions{})).Steps
	}
	if stored, blank := stepsWith(v1("corpus.policy.json")), stepsWith([]byte(`{"toolsiftPolicy":1,"agent":{}}`)); len(stored) >= len(blank) {
		t.Errorf("a look-up takes %d steps with the stored weights, and %d with none", len(stored), len(blank))
	}
}

func TestV1EncoderAndCallersVectors(t *testing.T) {
	model := testkit.Must(core.OpenModel(v1("tiny.siftmodel")))
	wantSameCosines(t, testkit.Must(core.Open(v1("encoded.sift"), model)), build(model, core.Source{Label: "tools.jsonl", Data: v1("tools.jsonl")}))
	wantIDs(t, find(testkit.Must(core.Open(v1("vectors.sift"), nil)), "", core.SearchOptions{Vector: []float32{1, 3, 2}}), "east", "up", "north")
}
