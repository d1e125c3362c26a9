package core_test

import (
	"encoding/json"
	"flag"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/load"
	"github.com/toolsift/toolsift/internal/testkit"
)

var updateBaseline = flag.Bool("update", false, "store the quality that is measured as the new baseline")

const (
	baselineFile = "testdata/quality.json"
	// allowedLoss, in points, lets a change reorder a few near ties. One more wrong answer is over it.
	allowedLoss = 0.9
	// The samples are spread evenly over their files. A question takes longer than a search.
	sampledSearches  = 300
	sampledQuestions = 60
)

// scores are percentages by name, and higher is better in each.
type scores map[string]float64

// qualitySet names its files from the root of the repository, or else of the benchmark data.
type qualitySet struct {
	name      string
	benchmark bool
	sources   []string
	queries   string
}

func benchmarkSet(folder, source string) qualitySet {
	return qualitySet{filepath.Base(folder), true, []string{folder + "/" + source}, folder + "/test.jsonl"}
}

var qualitySets = []qualitySet{
	{"workplace", false, []string{"catalogs/workplace"}, "catalogs/workplace.queries.jsonl"},
	{"trails", false, []string{"catalogs/trails.csv", "catalogs/places.jsonl"}, "catalogs/trails.queries.jsonl"},
	benchmarkSet("tools/bfcl-live", "tools.jsonl"),
	benchmarkSet("tools/metatool-single", "tools.jsonl"),
	benchmarkSet("tools/mtrb-restbench", "tools.jsonl"),
	benchmarkSet("tools/toollens", "tools.jsonl"),
	benchmarkSet("docs/2wiki", "corpus.jsonl"),
	benchmarkSet("docs/selfhosted", "corpus.jsonl"),
	benchmarkSet("docs/movies", "corpus.jsonl"),
}

// TestQualityFloors holds the shipped model, ranker and agent to a stored baseline. After a change that
// is meant to move it, run: go test ./core -run QualityFloors -update
func TestQualityFloors(t *testing.T) {
	var baseline map[string]scores
	if err := json.Unmarshal(testkit.Must(os.ReadFile(baselineFile)), &baseline); err != nil {
		t.Fatal(err)
	}
	for _, set := range qualitySets {
		t.Run(set.name, func(t *testing.T) {
			got, want := set.measure(t), baseline[set.name]
			if *updateBaseline {
				baseline[set.name] = got
				return
			}
			if !slices.Equal(slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))) {
				t.Fatalf("measured %v, and the baseline has %v; run with -update", got, want)
			}
			for name, floor := range want {
				if got[name] < floor-allowedLoss {
					t.Errorf("%s fell from %.1f to %.1f", name, floor, got[name])
				}
			}
		})
	}
	if *updateBaseline {
		if err := os.WriteFile(baselineFile, append(testkit.Must(json.MarshalIndent(baseline, "", "  ")), '\n'), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func (s qualitySet) path(t *testing.T, name string) string {
	if s.benchmark {
		return testkit.Data(t, name)
	}
	return testkit.Root(name)
}

func (s qualitySet) measure(t *testing.T) scores {
	var paths []string
	for _, name := range s.sources {
		paths = append(paths, s.path(t, name))
	}
	ix := build(fastmodel.Model(), testkit.Must(load.Sources(paths))...)
	examples := testkit.Must(core.ReadExamples(s.queries, testkit.Must(os.ReadFile(s.path(t, s.queries)))))
	evaluate := func(n int) core.Evaluation {
		return testkit.Must(ix.Evaluate(t.Context(), spreadSample(examples, n), core.EvaluateOptions{K: []int{5}}))
	}
	if ix.Info().Documents == 0 {
		e := evaluate(sampledSearches)
		return scores{"ndcg@5": rounded(e.Metrics[0].NDCG), "recall@5": rounded(e.Metrics[0].Recall), "matched": rounded(100 - e.NoMatch)}
	}
	all := evaluate(sampledQuestions).Answers[0]
	return scores{"exact": rounded(all.Exact), "notWrong": rounded(100 - all.Wrong), "documentF1": rounded(all.DocumentF1), "recall@5": rounded(all.Recall[0])}
}

// spreadSample takes at most n examples, at even distances.
func spreadSample(examples []core.Example, n int) []core.Example {
	taken := make([]core.Example, min(n, len(examples)))
	for i := range taken {
		taken[i] = examples[i*len(examples)/len(taken)]
	}
	return taken
}

func rounded(x float64) float64 { return math.Round(10*x) / 10 }
