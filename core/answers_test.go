package core_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/testkit"
)

const deliveries = `id,title,driver,ordered,delivered,sent,due
a,Apples,Ann,10,10,2023-12-04,2023-12-06
b,Beans,Bob,20,15,2024-01-09,2024-01-09
c,Corn,Ann,30,35,2024-04-01,2024-04-11
d,Dates,Cy,40,,2024-12-02,2024-12-03
`

func TestToolsCompareAndGroup(t *testing.T) {
	box := testkit.Must(build(nil, source("d.csv", deliveries)).Toolbox(core.ToolboxOptions{}))
	anns := callTool(t, box, "filter", `{"where":{"field":"driver","value":"Ann"}}`).Get("set").Str
	bobs := callTool(t, box, "filter", `{"where":{"field":"driver","value":"Bob"}}`).Get("set").Str
	for where, want := range map[string][]string{
		`{"field":"delivered","op":"lt","other":"ordered"}`: {"b"},
		`{"field":"delivered","op":"ne","other":"ordered"}`: {"b", "c"},
		`{"field":"due","op":"gt","other":"sent"}`:          {"a", "c", "d"},
		`{"field":"sent.month","value":12}`:                 {"a", "d"},
		`{"field":"sent.quarter","value":2}`:                {"c"},
		`{"field":"sent.weekday","value":"Tuesday"}`:        {"b"},
	} {
		wantIDs(t, setOf(box, callTool(t, box, "filter", `{"where":`+where+`}`)), want...)
	}
	wantIDs(t, setOf(box, callTool(t, box, "aggregate", `{"op":"top_k","field":"ordered","k":1,"offset":1}`)), "c")
	for _, c := range []struct{ arguments, path, want string }{
		{`{"op":"distinct","field":"driver"}`, "value", "3"},
		{`{"op":"share","set":"` + anns + `"}`, "value", "50"},
		{`{"op":"share","set":"` + anns + `","metric":"sum","field":"ordered"}`, "value", "40"},
		{`{"op":"subtract","set":"` + anns + `","other":"` + bobs + `","metric":"sum","field":"delivered"}`, "value", "30"},
		{`{"op":"subtract","set":"` + anns + `","other":"` + bobs + `","metric":"max","field":"due"}`, "value", "93"},
		{`{"op":"group_by","by":"sent","unit":"quarter","metric":"sum","field":"ordered"}`, "groups.#.value", `["2024-Q4","2024-Q2","2024-Q1","2023-Q4"]`},
		{`{"op":"group_by","by":"sent","metric":"distinct","field":"driver"}`, "groups.0.result", "3"},
	} {
		if got := callTool(t, box, "aggregate", c.arguments); got.Get(c.path).Raw != c.want {
			t.Errorf("%s: got %s, want %s at %s", c.arguments, got.Raw, c.want, c.path)
		}
	}
	_, err := box.Call(t.Context(), "filter", `{"where":{"field":"due","other":"ordered"}}`)
	testkit.WantError(t, err, core.ErrInvalid, "two numbers or two dates")
	_, err = box.Call(t.Context(), "aggregate", `{"op":"subtract"}`)
	testkit.WantError(t, err, core.ErrInvalid, "second set")
}

func TestEvaluationReadsValuesAndGroups(t *testing.T) {
	ix := build(fastmodel.Model(), source("bridges.csv", bridges))
	for line, want := range map[string]string{
		`{"query":"how many steel bridges are there?","values":[3]}`:                             "right",
		`{"query":"how many steel bridges are there?","values":[4]}`:                             "wrong",
		`{"query":"how many steel bridges are there?","values":null}`:                            "wrong",
		`{"query":"which bridge has the largest span?","values":["Birch Bridge"]}`:               "right",
		`{"query":"average span per material","groups":{"Steel":750,"Concrete":650,"Stone":40}}`: "right",
		`{"query":"average span per material","groups":{"Steel":650,"Concrete":750,"Stone":40}}`: "wrong",
		`{"query":"how many engineers died building the bridges in Japan","values":null}`:        "right",
		`{"query":"how many engineers died building the bridges in Japan","values":[1]}`:         "declined",
	} {
		got := testkit.Must(ix.Evaluate(t.Context(), testkit.Must(core.ReadExamples("q", []byte(line))), core.EvaluateOptions{})).Answers[0]
		if shares := map[string]float64{"right": got.Exact, "declined": got.Declined, "wrong": got.Wrong}; shares[want] != 100 || got.Exact+got.Declined+got.Wrong != 100 {
			t.Errorf("%s: got %v, want %s", line, shares, want)
		}
	}
}

func TestAnOfferedReadingCanBeRun(t *testing.T) {
	ix, question := build(fastmodel.Model(), source("bridges.csv", bridges)), "how many engineers died building the bridges in Japan"
	declined := testkit.Must(ix.Ask(t.Context(), question, core.AskOptions{}))
	if declined.Answer != nil || declined.Values != nil || len(declined.Readings) == 0 {
		t.Fatalf("got %+v", declined)
	}
	for i, offered := range declined.Readings {
		if got := testkit.Must(ix.Ask(t.Context(), question, core.AskOptions{Reading: i + 1})); got.Reading != offered.Reading || got.Answer == nil {
			t.Errorf("%q gives %v, read as %q", offered.Reading, got.Answer, got.Reading)
		}
	}
	if got := testkit.Must(ix.Ask(t.Context(), question, core.AskOptions{Reading: 9})); got.Answer != nil || !slices.Contains(got.Notes, "there is no reading 9") {
		t.Errorf("got %+v", got)
	}
}

// zorbyExamples call the steel bridges zorby.
const zorbyExamples = `{"query":"how many zorby bridges are there?","values":[3],"gold":["b","c","e"]}
{"query":"count the zorby bridges","values":[3],"gold":["b","c","e"]}
{"query":"total span of the zorby bridges","values":[1500],"gold":["b","c","e"]}
{"query":"average span of zorby bridges","values":[750],"gold":["b","c","e"]}
{"query":"number of zorby bridges","values":[3],"gold":["b","c","e"]}`

func TestTrainingTeachesAWord(t *testing.T) {
	ix := build(fastmodel.Model(), source("bridges.csv", bridges))
	answer := func(ix *core.Index) string {
		return fmt.Sprint(testkit.Must(ix.Ask(t.Context(), "how many zorby bridges are in Japan?", core.AskOptions{})).Values)
	}
	examples := testkit.Must(core.ReadExamples("q", []byte(zorbyExamples)))
	trained, training, err := ix.Train(t.Context(), examples, core.TrainOptions{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	reopened := testkit.Must(core.Open(trained.Bytes(), fastmodel.Model()))
	if before, after := answer(ix), answer(reopened); before == "[1]" || after != "[1]" {
		t.Errorf("got %s before and %s after %+v", before, after, training)
	}
}

func TestOneExampleLeavesOtherQuestionsAlone(t *testing.T) {
	score := func(ix *core.Index, questions []core.Example) core.AnswerMetrics {
		return testkit.Must(ix.Evaluate(t.Context(), questions, core.EvaluateOptions{})).Answers[0]
	}
	others := sampleExamples("trails.queries.jsonl")
	before := score(trails(), others)
	for _, line := range []string{
		`{"query":"how many zorby trails are there?","values":[16]}`,
		`{"query":"trails with a cave or a gorge, how many?","values":[8]}`,
		`{"query":"cheapest trail to park at in Greywood","values":null}`,
	} {
		example := testkit.Must(core.ReadExamples("q", []byte(line)))
		trained, _, err := trails().Train(t.Context(), example, core.TrainOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if score(trails(), example).Exact != 0 || score(trained, example).Exact != 100 {
			t.Errorf("%s should be right only after training", line)
		}
		if after := score(trained, others); after.Wrong > before.Wrong || after.Exact < before.Exact {
			t.Errorf("%s took other questions from %+v to %+v", line, before, after)
		}
	}
}

func TestRelativeTimesCountFromNow(t *testing.T) {
	ix, question := build(fastmodel.Model(), source("bridges.csv", bridges)), "how many bridges were built last year"
	for now, want := range map[string]any{"2022-06-01": 1.0, "2016-01-01T00:30:00+02:00": 1.0, "": nil} {
		if got := testkit.Must(ix.Ask(t.Context(), question, core.AskOptions{Now: now})); got.Answer != want {
			t.Errorf("on %q: got %v, read as %s", now, got.Answer, got.Reading)
		}
	}
	llm, requests := scripted(`{"answer":null}`)
	testkit.Must(ix.Ask(t.Context(), question, core.AskOptions{Now: "2022-06-01", LLM: llm}))
	if prompt := (*requests)[0].Messages[0].Content; !strings.Contains(prompt, "Today is 2022-06-01") {
		t.Errorf("the LLM was told %s", prompt)
	}
	_, err := ix.Ask(t.Context(), question, core.AskOptions{Now: "yesterday"})
	testkit.WantError(t, err, core.ErrInvalid, "2024-05-31")
}
