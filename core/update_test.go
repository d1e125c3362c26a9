package core_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/testkit"
)

// catalogs is the plain twin of an index that is updated: each source's tools as JSON, by id.
type catalogs map[string]map[string]string

// inventor makes tools from so few words that they share ids, tie in scores and need one another.
type inventor struct {
	*rand.Rand
	ownVectors bool
}

var (
	verbs = strings.Fields("get list search create delete send")
	nouns = strings.Fields("invoice invoices customer order ticket calendar message channel report folder shipment payment the")
	// Each of these is seldom used, so that updates bring it into the index and take it out again.
	rareWords = strings.Fields("lighthouse lighthouses lightness armadillo armadillos todolist zeppelin zeppelins quartz quarts mañana alpha beta")
	labels    = []string{"alpha.json", "beta.json", "gamma.json", "invoices.json"}
)

func (in inventor) pick(from []string) string { return from[in.IntN(len(from))] }

func (in inventor) words(n int, rareOneIn int) string {
	words := make([]string, n)
	for i := range words {
		words[i] = in.pick(nouns)
		if in.IntN(rareOneIn) == 0 {
			words[i] = in.pick(rareWords)
		}
	}
	return strings.Join(words, " ")
}

func (in inventor) tools(n, groups, rareOneIn int) map[string]string {
	made := map[string]string{}
	for range n {
		name := in.pick(verbs) + "_" + strings.ReplaceAll(in.words(1+in.IntN(2), rareOneIn), " ", "_")
		need := in.pick(nouns) + "_id"
		tool := map[string]any{"id": fmt.Sprint(name, in.IntN(groups)), "name": name, "description": in.words(in.IntN(9), rareOneIn)}
		if group := in.IntN(groups); group > 0 {
			tool["group"] = fmt.Sprint("team ", group)
		}
		if in.IntN(2) == 0 {
			tool["inputSchema"] = map[string]any{"properties": map[string]any{need: map[string]any{"type": "string"}}, "required": []string{need}}
		}
		if in.ownVectors {
			tool["vector"] = in.vector()
		}
		made[tool["id"].(string)] = string(testkit.Must(json.Marshal(tool)))
	}
	return made
}

func (in inventor) vector() []float32 { return []float32{1, in.Float32(), float32(in.IntN(3))} }

func sourceOf(label string, tools map[string]string) core.Source {
	return core.Source{Label: label, Kind: core.KindTool, Data: []byte("[" + strings.Join(slices.Sorted(maps.Values(tools)), ",") + "]")}
}

func (c catalogs) sources() (sources []core.Source) {
	for label, tools := range c {
		sources = append(sources, sourceOf(label, tools))
	}
	return sources
}

// change makes a random change to the catalogs, and returns it.
func (in inventor) change(c catalogs) (change core.Change) {
	if label := in.pick(slices.Sorted(maps.Keys(c))); len(c[label]) > 0 && in.IntN(3) == 0 {
		id := in.pick(slices.Sorted(maps.Keys(c[label])))
		change.Remove = []core.Key{{ID: id, Source: label}}
		delete(c[label], id)
	}
	label, tools := in.pick(labels), in.tools(in.IntN(7), 3, 4)
	switch in.IntN(4) {
	case 0:
		if c[label] != nil {
			change.RemoveSources = []string{label}
			delete(c, label)
		}
	case 1:
		label = in.pick(slices.Sorted(maps.Keys(c)))
		change.Upsert = []core.Source{sourceOf(label, tools)}
		maps.Copy(c[label], tools)
	default:
		change.Replace, c[label] = []core.Source{sourceOf(label, tools)}, tools
	}
	return change
}

func (in inventor) compare(t *testing.T, updated, fresh *core.Index) {
	t.Helper()
	same := func(what string, got, want any) {
		t.Helper()
		if a, b := testkit.Must(json.Marshal(got)), testkit.Must(json.Marshal(want)); !bytes.Equal(a, b) {
			t.Fatalf("%s:\n got %.2000s\nwant %.2000s", what, a, b)
		}
	}
	got, want := updated.Info(), fresh.Info()
	if got.Bytes < want.Bytes*9/10 || got.Bytes > want.Bytes*13/10 {
		t.Errorf("a file of %d bytes is estimated at %d", want.Bytes, got.Bytes)
	}
	got.Bytes, got.Warnings, want.Warnings = want.Bytes, nil, nil
	same("the info", got, want)
	if !slices.Equal(testkit.Must(updated.List(0, 0)), testkit.Must(fresh.List(0, 0))) {
		t.Fatal("the lists differ")
	}
	rare := in.pick(rareWords)
	for _, query := range []string{
		in.pick(verbs) + " " + in.words(3, 3), "delete the " + in.words(1, 2) + ", then send a " + in.words(2, 2),
		rare, rare[:len(rare)-1] + "x", "my todo list", "get_" + in.pick(nouns), "team alpha",
	} {
		options := core.SearchOptions{K: []int{5, 80}[in.IntN(2)], Explain: true}
		if in.IntN(3) == 0 {
			options.Filter.Groups = []string{"team 1", "alpha"}
		}
		if in.ownVectors {
			options.Vector = in.vector()
		}
		same(query, testkit.Must(updated.Search(query, options)), testkit.Must(fresh.Search(query, options)))
	}
	if !bytes.Equal(updated.Bytes(), fresh.Bytes()) {
		t.Fatal("the files differ")
	}
}

// runUpdates returns how many of its indexes had several segments, or deleted records.
func runUpdates(t *testing.T, seed uint64, updates int) (segmented int) {
	in := inventor{rand.New(rand.NewPCG(seed, 0)), seed%4 == 1}
	var model *core.Model
	if seed%4 >= 2 {
		model = fastmodel.Model()
	}
	c := catalogs{"large.json": in.tools(2400, 200, 3000)}
	ix := build(model, c.sources()...)
	var policy []byte
	if seed%4 == 3 {
		ids := slices.Sorted(maps.Keys(c["large.json"]))
		examples := []core.Example{{Query: "my todo list", Gold: ids[:2]}, {Query: "zeppelin payment", Gold: ids[300:301]}}
		ix, _, _ = ix.Align(t.Context(), examples, core.AlignOptions{Force: true})
		policy = testkit.Must(ix.ExportPolicy())
	}
	for range updates {
		before := ix.Info()
		next := testkit.Must(ix.Update(t.Context(), in.change(c)))
		if after := ix.Info(); after.Tools != before.Tools || after.Tokens != before.Tokens {
			t.Fatal("an update changed the index that it came from")
		}
		fresh := build(model, c.sources()...)
		if policy != nil {
			fresh = testkit.Must(core.Build(t.Context(), core.BuildOptions{Model: model, Sources: []core.Source{{Label: "saved", Data: next.Bytes()}}}))
		}
		in.compare(t, next, fresh)
		if ix = next; testkit.Must(ix.Compact()) != ix {
			segmented++
		}
	}
	return segmented
}

func TestAnyRunOfUpdatesEqualsAFreshBuild(t *testing.T) {
	const updates = 8
	for seed, name := range []string{"keywords", "the caller's vectors", "a model", "teaching"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if segmented := runUpdates(t, uint64(seed), updates); segmented < updates/2 {
				t.Errorf("only %d of %d updates were incremental", segmented, updates)
			}
		})
	}
}

func TestLargeChangesEqualAFreshBuild(t *testing.T) {
	in := inventor{Rand: rand.New(rand.NewPCG(1, 1))}
	large, other := sourceOf("large.json", in.tools(2400, 200, 3000)), sourceOf("other.json", in.tools(400, 20, 50))
	table := source("rows.csv", "id,height\na,1\nb,2\n")
	base := testkit.Must(build(nil, large).Update(t.Context(), core.Change{Replace: []core.Source{other}}))
	for name, c := range map[string]struct {
		change core.Change
		left   []core.Source
	}{
		"back to one source": {core.Change{RemoveSources: []string{"other.json"}}, []core.Source{large}},
		"to a small index":   {core.Change{RemoveSources: []string{"large.json"}}, []core.Source{other}},
		"adding documents":   {core.Change{Replace: []core.Source{table}}, []core.Source{large, other, table}},
	} {
		t.Run(name, func(t *testing.T) {
			in.compare(t, testkit.Must(base.Update(t.Context(), c.change)), build(nil, c.left...))
		})
	}
}

func FuzzUpdates(f *testing.F) {
	f.Add(uint64(4), uint8(2))
	f.Fuzz(func(t *testing.T, seed uint64, updates uint8) { runUpdates(t, seed, int(updates%8)) })
}

func TestConcurrentUpdatesLeaveTheirIndexAlone(t *testing.T) {
	in := inventor{Rand: rand.New(rand.NewPCG(2, 2))}
	base := build(fastmodel.Model(), sourceOf("large.json", in.tools(2400, 200, 3000)))
	base = testkit.Must(base.Update(t.Context(), core.Change{Replace: []core.Source{sourceOf("small.json", in.tools(9, 2, 4))}}))
	want := find(base, "send the invoice", core.SearchOptions{})
	var running sync.WaitGroup
	for _, id := range want {
		running.Go(func() {
			next := testkit.Must(base.Update(t.Context(), core.Change{Remove: []core.Key{{ID: id}}}))
			if slices.Contains(find(next, "send the invoice", core.SearchOptions{}), id) {
				t.Errorf("%s is still found", id)
			}
			if got := find(base, "send the invoice", core.SearchOptions{}); !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
	running.Wait()
}

func TestAnUpdateDoesNotTrustAFilesCounts(t *testing.T) {
	in := inventor{Rand: rand.New(rand.NewPCG(3, 3))}
	large, small := sourceOf("large.json", in.tools(2400, 200, 3000)), source("small.json", tools("one | a zeppelin"))
	forged := bytes.Replace(build(nil, large, small).Bytes(), []byte(`"records":1}`), []byte(`"records":0}`), 1)
	updated := testkit.Must(testkit.Must(core.Open(resealed(forged), nil)).Update(t.Context(), core.Change{RemoveSources: []string{"small.json"}}))
	in.compare(t, updated, build(nil, large))
}
