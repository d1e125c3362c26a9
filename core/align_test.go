package core_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/testkit"
)

const (
	slang    = "checkout is broken, bat signal"
	incident = "POST /incidents"
	deploy   = "POST /services/{service}/deployments"
)

func aligned(ix *core.Index, examples []core.Example, options core.AlignOptions) (*core.Index, core.Alignment) {
	next, alignment, err := ix.Align(context.Background(), examples, options)
	return testkit.Must(next, err), alignment
}

var taught = sync.OnceValue(func() *core.Index {
	ix, _ := aligned(sample(), sampleExamples("workplace.examples.jsonl"), core.AlignOptions{})
	return ix
})

func knowsSlang(ix *core.Index) bool {
	return slices.Contains(find(ix, slang, core.SearchOptions{K: 2}), incident)
}

func TestTenExamplesTeachSlang(t *testing.T) {
	withAndWithoutModel(t, sampleSources(), func(t *testing.T, before *core.Index) {
		after, alignment := aligned(before, sampleExamples("workplace.examples.jsonl"), core.AlignOptions{})
		after = testkit.Must(core.Open(after.Bytes(), before.Model()))
		if knowsSlang(before) || !knowsSlang(after) || !alignment.Installed || alignment.HeldOut != 10 || alignment.After[0].NDCG <= alignment.Before[0].NDCG {
			t.Errorf("found %q after %+v", find(after, slang, core.SearchOptions{}), alignment)
		}
		score := func(ix *core.Index) float64 {
			return testkit.Must(ix.Evaluate(t.Context(), sampleExamples("workplace.queries.jsonl"), core.EvaluateOptions{})).Metrics[0].NDCG
		}
		if score(after) <= score(before) {
			t.Errorf("nDCG on other queries went from %v to %v", score(before), score(after))
		}
		wantIDs(t, find(after, slang, core.SearchOptions{NoPolicy: true}), find(before, slang, core.SearchOptions{})...)
	})
}

func TestARewriteIsShownAndObeysFilters(t *testing.T) {
	result := testkit.Must(taught().Search(slang, core.SearchOptions{Explain: true}))
	if edit := result.Rewrite.Edits[0]; edit.Subject != incident || !strings.Contains(result.Rewrite.Text, "incident") || result.Hits[0].Explanation.Taught <= 0 {
		t.Errorf("got %+v", result.Rewrite)
	}
	noMatch := func(ix *core.Index, query string, groups []string) bool {
		return testkit.Must(ix.Search(query, core.SearchOptions{Filter: core.Filter{Groups: groups}})).NoMatch
	}
	if !noMatch(sample(), "go dark", nil) || noMatch(taught(), "go dark", nil) || !noMatch(taught(), "go dark", []string{"travel"}) || !noMatch(taught(), "what do bats eat", nil) {
		t.Error("only a query much like an example whose tools are allowed should become a match")
	}
	denied := testkit.Must(taught().Search(slang, core.SearchOptions{Explain: true, K: 200, Filter: core.Filter{Deny: []string{incident}}}))
	if slices.Contains(idsOf(denied), incident) || slices.ContainsFunc(denied.Rewrite.Edits, func(e core.Edit) bool { return e.Subject == incident }) {
		t.Errorf("a denied tool shows in %+v", denied.Rewrite)
	}
	wantIDs(t, find(taught(), "bat signal with `send_email`", core.SearchOptions{K: 1}), "send_email")
	var running sync.WaitGroup
	for range 8 {
		running.Go(func() { wantIDs(t, find(taught(), slang, core.SearchOptions{}), idsOf(result)...) })
	}
	running.Wait()
}

func TestOneExampleTeachesItsOwnQueryAndLittleElse(t *testing.T) {
	ix, alignment := aligned(sample(), []core.Example{{Query: slang, Gold: []string{incident}}}, core.AlignOptions{})
	if alignment.HeldOut != 0 || alignment.Before != nil || !alignment.Installed || !slices.Contains(find(ix, slang, core.SearchOptions{}), incident) {
		t.Errorf("found %q after %+v", find(ix, slang, core.SearchOptions{}), alignment)
	}
	changed := 0
	for _, example := range sampleExamples("workplace.queries.jsonl") {
		if find(ix, example.Query, core.SearchOptions{})[0] != find(sample(), example.Query, core.SearchOptions{})[0] {
			changed++
		}
	}
	if changed > 6 {
		t.Errorf("the first hit of %d of 60 other queries changed", changed)
	}
}

func TestExamplesOfOneToolDoNotPutItFirstForEverything(t *testing.T) {
	var examples []core.Example
	for query := range strings.SplitSeq("ship it|push it live|roll out the new build|release to production|get this onto staging|"+
		"put the hotfix out|launch version 2|promote the build|go live with checkout|send the release out", "|") {
		examples = append(examples, core.Example{Query: query, Gold: []string{deploy}})
	}
	others := slices.DeleteFunc(sampleExamples("workplace.queries.jsonl"), func(e core.Example) bool { return slices.Contains(e.Gold, deploy) })
	score := func(ix *core.Index) float64 {
		return testkit.Must(ix.Evaluate(t.Context(), others, core.EvaluateOptions{})).Metrics[0].NDCG
	}
	if few, _ := aligned(sample(), examples[:4], core.AlignOptions{}); score(few) < score(sample())-2 {
		t.Errorf("with 4 examples, nDCG on other queries fell from %v to %v", score(sample()), score(few))
	}
	ix, _ := aligned(sample(), examples, core.AlignOptions{})
	for _, query := range []string{"book a flight to Paris", "list my invoices", "forward an email", "when is the next meeting"} {
		wantIDs(t, find(ix, query, core.SearchOptions{K: 1}), find(sample(), query, core.SearchOptions{K: 1})...)
	}
	wantIDs(t, find(ix, "push the hotfix live", core.SearchOptions{K: 1}), deploy)
}

func TestFeedbackJoinsAndCorrectsOlderExamples(t *testing.T) {
	examples := sampleExamples("workplace.examples.jsonl")
	half, _ := aligned(sample(), append(examples[:5:5], core.Example{Query: strings.ToUpper(examples[5].Query), Gold: []string{"send_email"}}), core.AlignOptions{Force: true})
	if whole, _ := aligned(half, examples[5:], core.AlignOptions{}); !bytes.Equal(whole.Bytes(), taught().Bytes()) {
		t.Error("teaching in two steps gave another file than in one")
	}
	if _, fresh := aligned(taught(), examples[:2], core.AlignOptions{Fresh: true}); fresh.Examples != 2 {
		t.Errorf("got %+v", fresh)
	}
	if other, _ := aligned(sample(), examples, core.AlignOptions{Seed: 1}); bytes.Equal(other.Bytes(), taught().Bytes()) {
		t.Error("the seed changed nothing")
	}
}

func TestAPolicySurvivesChangesToTheCatalog(t *testing.T) {
	without := testkit.Must(taught().Update(t.Context(), core.Change{RemoveSources: []string{"deploy.json"}}))
	if policy := without.Info().Policy; policy.Examples != 10 || policy.Usable >= 10 || knowsSlang(without) {
		t.Errorf("got %+v", policy)
	}
	if again := testkit.Must(without.Update(t.Context(), core.Change{Replace: sampleSources()})); !bytes.Equal(again.Bytes(), taught().Bytes()) {
		t.Error("the policy lost something while its tools were away")
	}
	if !knowsSlang(build(nil, core.Source{Data: taught().Bytes()}, source("a.json", tools("aardvark | Sorts first")))) {
		t.Error("the policy didn't survive another model and other record numbers")
	}
	if !bytes.Equal(testkit.Must(taught().RemovePolicy()).Bytes(), sample().Bytes()) {
		t.Error("removing the policy left something")
	}
}

func TestAPolicyAppliesToAnotherCatalog(t *testing.T) {
	policy := testkit.Must(taught().ExportPolicy())
	if other := build(fastmodel.Model(), sampleSources()[4:7]...); !knowsSlang(testkit.Must(other.ApplyPolicy(t.Context(), policy, core.ApplyOptions{}))) {
		t.Error("the policy did nothing for the tool that both catalogs have")
	}
	unrelated := testkit.Must(build(nil, source("a", tools("sail | signal a boat"))).ApplyPolicy(t.Context(), policy, core.ApplyOptions{}))
	wantIDs(t, find(unrelated, slang, core.SearchOptions{}), "sail")
	for text, phrase := range map[string]string{
		"{}": "not an exported", `{"toolsiftPolicy":2}`: "version 2", string(policy[:200]): "truncated",
		`{"toolsiftPolicy":1,"weights":{"ask.luck":1}}`: "ask.luck", `{"toolsiftPolicy":1,"examples":[{"query":"a"}]}`: "example 1",
	} {
		_, err := sample().ApplyPolicy(t.Context(), []byte(text), core.ApplyOptions{})
		testkit.WantError(t, err, nil, phrase)
	}
}

func TestLearningWithTheCallersVectors(t *testing.T) {
	ix := build(nil, source("v", `{"name":"a","vector":[1,0,0]}{"name":"b","vector":[0.8,0.6,0]}{"name":"c","vector":[0,0,1]}`))
	var examples []core.Example
	for i := range 6 {
		examples = append(examples, core.Example{Query: fmt.Sprint("q", i), Gold: []string{"b"}, Vector: []float32{1, float32(i) / 50, 0}})
	}
	next, _ := aligned(ix, examples[:5], core.AlignOptions{})
	next, _ = aligned(next, examples[5:], core.AlignOptions{})
	options := core.SearchOptions{K: 1, Vector: []float32{1, 0.05, 0}}
	wantIDs(t, append(find(ix, "other", options), find(next, "other", options)...), "a", "b")
}

func TestBadExamplesAndCancelling(t *testing.T) {
	examples := testkit.Must(core.ReadExamples("e.jsonl", []byte(`{"query":"a","gold":["send_email"]}`+"\n"+`{"query":"b","gold":["nope"]}`+"\n"+`{"query":"c"}`)))
	_, _, err := sample().Align(t.Context(), examples, core.AlignOptions{})
	testkit.WantError(t, err, core.ErrNotFound, "e.jsonl: line 2", `"nope"`)
	_, _, err = sample().Align(t.Context(), examples[2:], core.AlignOptions{})
	testkit.WantError(t, err, core.ErrInvalid, "line 3", "gold")
	ctx, cancel := context.WithCancel(t.Context())
	_, _, err = sample().Align(ctx, examples[:1], core.AlignOptions{OnProgress: func(p core.Progress) {
		if p.Stage == "training" {
			cancel()
		}
	}})
	testkit.WantError(t, err, context.Canceled)
}

func saying(replies ...string) (core.LLM, *[]core.LLMRequest) {
	var requests []core.LLMRequest
	return func(_ context.Context, request core.LLMRequest) (core.LLMReply, error) {
		requests = append(requests, request)
		if reply := replies[(len(requests)-1)%len(replies)]; reply != "fail" {
			return core.LLMReply{Content: reply}, nil
		}
		return core.LLMReply{}, errors.New("no luck")
	}, &requests
}

func TestLLMRewriter(t *testing.T) {
	llm, requests := saying("<think>hm</think>\n create a\ndeployment ")
	options := core.SearchOptions{Filter: core.Filter{Groups: []string{"deploy"}}}
	result := testkit.Must(sample().SearchWithLLM(t.Context(), llm, slang, options))
	prompt := (*requests)[0].Messages[1].Content
	if result.Hits[0].ID != deploy || result.Rewrite.Text != "create a deployment" || !strings.HasSuffix(prompt, slang) || strings.Count(prompt, "\n- ") != 4 {
		t.Errorf("got %+v from %q", result.Rewrite, prompt)
	}
	for _, record := range testkit.Must(sample().List(0, 150)) {
		if record.Group != "deploy" && strings.Contains(prompt, record.Name+":") {
			t.Errorf("the LLM was shown %s, which the filter leaves out", record.Name)
		}
	}
	for reply, reason := range map[string]string{"fail": "no luck", " ": "empty", "<think>endless": "empty", strings.Repeat("a", 9999): "too long"} {
		llm, _ := saying(reply)
		result := testkit.Must(sample().SearchWithLLM(t.Context(), llm, slang, options))
		if wantIDs(t, idsOf(result), find(sample(), slang, options)...); !strings.Contains(result.Rewrite.Fallback, reason) {
			t.Errorf("got %+v", result.Rewrite)
		}
	}
}

func TestPairsPreferTheRewriteThatFindsTheTools(t *testing.T) {
	examples := []core.Example{{Query: "deploy the service", Gold: []string{deploy}}}
	llm, requests := saying("book a hotel", "createDeployment")
	pairs := testkit.Must(sample().Pairs(t.Context(), examples, core.SampleOptions{LLM: llm, Tries: 3}))
	if len(*requests) != 6 || len(pairs) != 1 || pairs[0].Rejected[0].Content != "book a hotel" || pairs[0].Chosen[0].Role != "assistant" {
		t.Fatalf("got %+v from %d requests", pairs, len(*requests))
	}
	testkit.Must(sample().SearchWithLLM(t.Context(), llm, examples[0].Query, core.SearchOptions{}))
	if last := (*requests)[6]; !reflect.DeepEqual(last.Messages, pairs[0].Prompt) || last.Temperature != 0 || (*requests)[0].Temperature == 0 {
		t.Error("searching should use the prompt that was trained on, and only sampling a temperature")
	}
	llm, _ = saying("fail")
	_, err := sample().Pairs(t.Context(), examples, core.SampleOptions{LLM: llm})
	testkit.WantError(t, err, nil, "deploy the service", "no luck")
}
