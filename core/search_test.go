package core_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/testkit"
)

func TestFiltersApplyBeforeTheTopK(t *testing.T) {
	var crowd strings.Builder
	for i := range 500 {
		fmt.Fprintf(&crowd, `{"name":"send_%d","description":"send send","group":"crowd"}`, i)
	}
	rare := source("rare.json", `{"id":"r1","name":"quiet","description":"may send a note, among many other things","tags":["a","b"],"cost":{"usd":2.5},"inputSchema":{},"annotations":{"readOnlyHint":true}}`)
	withAndWithoutModel(t, []core.Source{source("crowd", crowd.String()), rare}, func(t *testing.T, ix *core.Index) {
		for _, filter := range []core.Filter{
			{Groups: []string{"rare"}}, {Sources: []string{"rare.json"}}, {Allow: []string{"r1"}}, {Allow: []string{"q*e*t"}},
			{Deny: []string{"send_*"}}, {Allow: []string{"quiet", "send_1"}, Deny: []string{"send_1"}},
			{Fields: map[string]any{"tags": "b", "cost.usd": 2.5}}, {Fields: map[string]any{"annotations.readOnlyHint": []any{"x", true}}},
		} {
			wantIDs(t, find(ix, "send", core.SearchOptions{Filter: filter}), "r1")
		}
		for _, filter := range []core.Filter{{Allow: []string{}}, {Groups: []string{}}, {Groups: []string{"rare"}, Deny: []string{"r1"}}, {Fields: map[string]any{"t*": "b"}}} {
			wantIDs(t, find(ix, "quiet", core.SearchOptions{Filter: filter}))
		}
	})
}

func TestTokenBudgetSkipsWhatDoesNotFitAndSaysSo(t *testing.T) {
	ix := build(nil, source("a", tools("print_page | print "+strings.Repeat("- ", 400), "label | print a label")))
	result := testkit.Must(ix.Search("print page", core.SearchOptions{MaxTokens: 100}))
	wantIDs(t, idsOf(result), "label")
	if result.Tokens != result.Hits[0].Tokens || result.Tokens == 0 || !reflect.DeepEqual(result.OverBudget, []core.Key{{ID: "print_page", Source: "a"}}) {
		t.Errorf("got %+v", result)
	}
}

func TestCallersVectors(t *testing.T) {
	given := source("v.jsonl", `{"id":"east","text":"x","vector":[1,0]}`+"\n"+`{"id":"north","text":"y"}`)
	given.Vectors = map[string][]float32{"north": {0, 5}}
	ix := testkit.Must(core.Open(build(nil, given).Bytes(), nil))
	hits := testkit.Must(ix.Search("", core.SearchOptions{Vector: []float32{3, 4}, Mode: core.ModeVector})).Hits
	if hits[0].ID != "north" || math.Abs(float64(hits[0].Score)-0.8) > 0.01 || hits[1].JSON != `{"id":"east","text":"x"}` {
		t.Errorf("got %+v", hits)
	}
	for text, phrase := range map[string]string{
		`{"id":"c","text":"z","vector":[1,2,3]}`: "has 3 values, and the other records' have 2", `{"id":"c","text":"z"}`: "has no vector",
		`{"id":"c","text":"z","vector":[1e99,0]}`: "finite", `{"id":"c","text":"z","vector":[1,"2"]}`: "not a number",
	} {
		_, err := ix.Update(t.Context(), core.Change{Replace: []core.Source{source("w", text)}})
		testkit.WantError(t, err, core.ErrInvalid, "w: ", phrase)
	}
}

func TestBadSearchesAreRefused(t *testing.T) {
	for phrase, options := range map[string]core.SearchOptions{
		"negative": {K: -1}, "limit of 1000": {K: 1001}, `"fuzzy"`: {Mode: "fuzzy"}, "has 2 values": {Vector: []float32{1, 2}},
		"finite": {Vector: slices.Repeat([]float32{float32(math.NaN())}, fastmodel.Model().Info().Dims)}, `filter on "a"`: {Filter: core.Filter{Fields: map[string]any{"a": nil}}},
	} {
		_, err := sample().Search("x", options)
		testkit.WantError(t, err, nil, phrase)
	}
	_, err := sample().Search(" \n", core.SearchOptions{})
	testkit.WantError(t, err, core.ErrInvalid, "empty")
	_, err = sample().Search(strings.Repeat("a ", 20_000), core.SearchOptions{})
	testkit.WantError(t, err, core.ErrLimit)
}

func TestOddQueriesAndEmptyIndexes(t *testing.T) {
	var long strings.Builder
	for _, record := range testkit.Must(sample().List(0, 150)) {
		long.WriteString(record.Name + ". " + record.Description()[:20] + " and send ")
	}
	for _, ix := range []*core.Index{sample(), build(fastmodel.Model(), source("none", `{"tools":[]}`)), build(nil)} {
		for _, query := range []string{"the", "!!!", "\xff\xfe", "\u200b", `"`, "''", "😀", "id", "a_", long.String()} {
			if result := testkit.Must(ix.Search(query, core.SearchOptions{Explain: true})); result.Hits == nil || len(result.Hits) == 0 && !result.NoMatch {
				t.Errorf("%.20q gave %+v", query, result)
			}
		}
	}
}

func TestConcurrentSearchesAgree(t *testing.T) {
	var running sync.WaitGroup
	for _, example := range sampleExamples("workplace.queries.jsonl") {
		want := find(sample(), example.Query, core.SearchOptions{})
		running.Go(func() { wantIDs(t, find(sample(), example.Query, core.SearchOptions{}), want...) })
	}
	running.Wait()
}

func TestEvaluate(t *testing.T) {
	ix := build(nil, source("a", `[{"id":"1","name":"red"},{"id":"2","name":"red green"},{"id":"3","name":"blue"}]`))
	examples := testkit.Must(core.ReadExamples("q", []byte(`{"query":"red","gold":[2]}`+"\n\n"+`{"query":"red","gold":["1","blue","1"]}`)))
	got := testkit.Must(ix.Evaluate(t.Context(), examples, core.EvaluateOptions{K: []int{2}})).Metrics[0]
	second := 1 / math.Log2(3)
	if got.Sufficiency != 50 || got.Recall != 75 || math.Abs(got.NDCG-50*(second+1/(1+second))) > 1e-9 {
		t.Errorf("got %+v", got)
	}
	examples[1].Gold = []string{"mauve"}
	_, err := ix.Evaluate(t.Context(), examples, core.EvaluateOptions{})
	testkit.WantError(t, err, core.ErrNotFound, "q: line 3", "mauve")
	for text, phrase := range map[string]string{"": "line 1: the file is empty", "\n{\"gold\":[]}": "line 2", `{"query":"a","gold":[{}]}`: "list of ids"} {
		_, err := core.ReadExamples("q", []byte(text))
		testkit.WantError(t, err, core.ErrInvalid, phrase)
	}
}
