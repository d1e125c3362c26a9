//go:build tune

package rank_test

// This is `make tune`. It reads train splits only, and prints the weights for tuned.go.

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/metrics"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/search/rank"
	"github.com/toolsift/toolsift/internal/load"
)

const maxQueries = 1000

var (
	toolSets     = strings.Fields("mtrb-restbench mtrb-toolbench-proxy metatool-single metatool-multi toolbench toollens seal-tools bfcl-live sample services names")
	documentSets = strings.Fields("scifact hotpotqa 2wiki")
	// Queries of the first set, put to the records of the second, which can't serve them.
	offTopicTools = [][2]string{
		{"movies", "mcp-github"}, {"metatool-single", "mcp-github"}, {"toollens", "mcp-github"}, {"hotpotqa", "sample"},
		{"seal-tools", "mtrb-restbench"}, {"sample", "mtrb-restbench"}, {"scifact", "toollens"}, {"movies", "sample"},
	}
	// Too few queries have typos to tune by, most sets ask one server at a time, unlike users,
	// and many leave an intent unlabelled.
	fixed             = map[string]bool{"Typo": true, "Server": true, "Waiting": true}
	offTopicDocuments = [][2]string{{"hotpotqa", "scifact"}, {"scifact", "2wiki"}, {"sample", "scifact"}, {"scifact", "hotpotqa"}}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func filesOf(set string) (sources []string, queries string) {
	if set == "sample" {
		return must(filepath.Glob("../../../../catalogs/workplace/*")), "../../../../catalogs/workplace.queries.jsonl"
	}
	folder := must(filepath.Glob(filepath.Join(os.Getenv("DATA"), "*", strings.NewReplacer("services", "toolbench", "names", "mcp-github").Replace(set))))[0]
	sources = slices.Concat(must(filepath.Glob(folder+"/tools.jsonl")), must(filepath.Glob(folder+"/corpus.jsonl")))
	return sources, folder + "/train.jsonl"
}

type trial struct {
	name     string
	searcher *rank.Searcher
	plans    []*rank.Plan
	examples []core.Example
	floor    float64 // its score with keywords alone, which vectors shouldn't lower
	share    float64 // a set of few queries is too noisy to count in full
}

type tuner struct {
	model   *core.Model
	indexes map[string]*index.Index
}

// asServices merges toolbench's tools by group, since no train split has long descriptions otherwise.
func asServices(tools []byte) []byte {
	var names []string
	about := map[string]string{}
	for line := range strings.Lines(string(tools)) {
		group := gjson.Get(line, "group").Str
		if about[group] == "" {
			names = append(names, group)
		}
		about[group] += gjson.Get(line, "name").Str + ": " + gjson.Get(line, "description").Str + "\n"
	}
	var services []map[string]string
	for _, name := range names {
		services = append(services, map[string]string{"name": name, "description": about[name]})
	}
	return must(json.Marshal(services))
}

func (tn *tuner) trial(t *testing.T, asked, of string, mode rank.Mode) *trial {
	if tn.indexes[of] == nil {
		paths, _ := filesOf(of)
		sources := must(load.Sources(paths))
		if of == "services" {
			sources[0].Data = asServices(sources[0].Data)
		}
		built := must(core.Build(t.Context(), core.BuildOptions{Sources: sources, Model: tn.model}))
		tn.indexes[of] = must(index.Open(built.Bytes()))
	}
	tr := &trial{name: asked}
	if _, path := filesOf(asked); asked != "names" {
		tr.examples = must(core.ReadExamples(path, must(os.ReadFile(path))))
	}
	// Agents search in a few words, which no train split does.
	for i := 0; asked == "names" && i < tn.indexes[of].Len(); i++ {
		id := tn.indexes[of].IDs.At(i)
		tr.examples = append(tr.examples, core.Example{Query: strings.ReplaceAll(strings.Replace(id, "_", " the ", 1), "_", " "), Gold: []string{id}})
	}
	tr.examples = tr.examples[:min(len(tr.examples), maxQueries)]
	tr.share = min(1, math.Sqrt(float64(len(tr.examples))/200))
	var model *embed.Model
	if mode != rank.Keyword {
		model = must(embed.Open(tn.model.Bytes()))
	}
	tr.searcher = rank.NewSearcher(tn.indexes[of], model, mode)
	for i, example := range tr.examples {
		if asked == "services" {
			for at, id := range example.Gold {
				example.Gold[at], _, _ = strings.Cut(id, "::")
			}
			tr.examples[i].Gold = slices.Compact(slices.Sorted(slices.Values(example.Gold)))
		}
		tr.plans = append(tr.plans, tr.searcher.Parse(example.Query, nil).Clone())
	}
	return tr
}

// score returns the mean of nDCG@5 and nDCG@10, which is smoother than either.
func (tr *trial) score(w *rank.Weights) float64 {
	tr.searcher.Weights = w
	sum := 0.0
	for i, plan := range tr.plans {
		var needed []bool
		gold := tr.examples[i].Gold
		for _, hit := range tr.searcher.Rank(plan, 10) {
			needed = append(needed, slices.Contains(gold, tr.searcher.Index.IDs.At(int(hit.Record))))
		}
		sum += metrics.At(5, needed, len(gold)).NDCG + metrics.At(10, needed, len(gold)).NDCG
	}
	return 50 * sum / float64(len(tr.plans))
}

func objective(trials []*trial, w *rank.Weights) (mean float64, each []float64) {
	each = make([]float64, len(trials))
	var running sync.WaitGroup
	for i, tr := range trials {
		running.Go(func() { each[i] = tr.score(w) })
	}
	running.Wait()
	shares := 0.0
	for i, tr := range trials {
		mean, shares = mean+tr.share*each[i]-max(0, tr.floor-each[i]), shares+tr.share
	}
	return mean / shares, each
}

// ascend scales one weight at a time, and keeps a change only for a gain that is more than noise.
func ascend(trials []*trial, w *rank.Weights) {
	best, _ := objective(trials, w)
	fields := reflect.ValueOf(w).Elem()
	for _, factor := range []float64{2, 1.5, 1.5, 1.25, 1.25, 1.1} {
		for i := range fields.NumField() {
			field, name := fields.Field(i), fields.Type().Field(i).Name
			if !field.CanFloat() || field.Float() == 0 || fixed[name] {
				continue
			}
			for _, scale := range []float64{factor, 1 / factor} {
				old := field.Float()
				field.SetFloat(math.Round(old*scale*1000) / 1000)
				if mean, _ := objective(trials, w); mean > best+0.03 {
					best = mean
					break
				}
				field.SetFloat(old)
			}
		}
	}
}

func (tr *trial) signals(w *rank.Weights) (all []rank.Signals) {
	tr.searcher.Weights = w
	for _, plan := range tr.plans {
		tr.searcher.Rank(plan, 1)
		all = append(all, tr.searcher.Signals())
	}
	return all
}

// fitCredit fits a logistic model, then moves its threshold to where 3% of true queries fail it.
func fitCredit(onTopic, offTopic []*trial, w *rank.Weights) {
	type sample struct {
		x            rank.Signals
		label, share float64
	}
	var samples []sample
	for label, trials := range [][]*trial{offTopic, onTopic} {
		for _, tr := range trials {
			for _, x := range tr.signals(w) {
				samples = append(samples, sample{x, float64(label), 1 / float64(len(tr.plans)*len(trials))})
			}
		}
	}
	var credit, velocity [len(w.Credit)]float64
	margin := func(x rank.Signals) (sum float64) {
		for i := range x {
			sum += credit[i] * float64(x[i])
		}
		return sum
	}
	for range 3000 {
		for i := range velocity {
			velocity[i] = 0.97*velocity[i] - 1e-4*credit[i]
		}
		for _, s := range samples {
			miss := s.share * (s.label - 1/(1+math.Exp(-margin(s.x))))
			for i := range velocity {
				velocity[i] += miss * float64(s.x[i])
			}
		}
		for i := range credit {
			credit[i] += velocity[i]
		}
	}
	slices.SortFunc(samples, func(a, b sample) int { return int(math.Copysign(1, margin(a.x)-margin(b.x))) })
	refused := 0.0
	for _, s := range samples {
		if refused += s.label * s.share; refused > 0.03 {
			credit[0] -= margin(s.x)
			break
		}
	}
	for i := range credit {
		w.Credit[i] = float32(math.Round(credit[i]*100) / 100)
	}
	for _, tr := range slices.Concat(onTopic, offTopic) {
		refused := slices.DeleteFunc(tr.signals(w), func(x rank.Signals) bool { return margin(x) >= 0 })
		fmt.Printf("%s %.0f%%  ", tr.name, 100*float64(len(refused))/float64(len(tr.plans)))
	}
	fmt.Println("(noMatch, on topic then off)")
}

func TestTune(t *testing.T) {
	tn := &tuner{must(core.OpenModel(must(os.ReadFile(os.Getenv("MODEL"))))), map[string]*index.Index{}}
	for _, c := range []struct {
		name     string
		sets     []string
		offTopic [][2]string
		mode     rank.Mode
	}{
		{"tools-hybrid", toolSets, offTopicTools, rank.Hybrid},
		{"tools-keyword", toolSets, offTopicTools, rank.Keyword},
		{"documents-hybrid", documentSets, offTopicDocuments, rank.Hybrid},
		{"documents-keyword", documentSets, offTopicDocuments, rank.Keyword},
	} {
		t.Run(c.name, func(t *testing.T) {
			var trials, offTopic []*trial
			for _, set := range c.sets {
				tr := tn.trial(t, set, set, c.mode)
				if c.mode == rank.Hybrid {
					alone := tn.trial(t, set, set, rank.Keyword)
					tr.floor = alone.score(alone.searcher.Weights)
				}
				trials = append(trials, tr)
			}
			w := *trials[0].searcher.Weights
			mean, each := objective(trials, &w)
			fmt.Printf("%v\nbefore %.2f %.1f\n", c.sets, mean, each)
			if testing.Short() {
				return
			}
			ascend(trials, &w)
			mean, each = objective(trials, &w)
			fmt.Printf("after  %.2f %.1f\n", mean, each)
			for _, pair := range c.offTopic {
				offTopic = append(offTopic, tn.trial(t, pair[0], pair[1], c.mode))
			}
			fitCredit(slices.DeleteFunc(trials, func(tr *trial) bool { return tr.name == "names" }), offTopic, &w)
			fmt.Println(strings.ReplaceAll(fmt.Sprintf("%#v", w), "rank.", ""))
		})
	}
}
