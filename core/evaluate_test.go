package core_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

func orchard() *core.Index {
	return build(nil, source("orchard.json", tools("pick_apples | Pick apples", "press_cider | Press cider", "prune_pears | Prune pears")))
}

func readExamples(lines ...string) []core.Example {
	return testkit.Must(core.ReadExamples("q.jsonl", []byte(strings.Join(lines, "\n"))))
}

func TestEvaluationOfChoices(t *testing.T) {
	for _, c := range []struct {
		labels                          string
		first, hit, sufficiency, recall float64
	}{
		{`"gold": ["pick_apples", "prune_pears"]`, 100, 100, 0, 50},
		{`"any": ["pick_apples", "prune_pears"]`, 100, 100, 100, 100},
		{`"any": "prune_pears"`, 0, 0, 0, 0},
		{`"gold": ["press_cider"], "any": ["pick_apples", "prune_pears"]`, 100, 100, 0, 50},
		{`"any": ["pick_apples", "press_cider"], "steps": [["pick_apples", "prune_pears"], ["press_cider"]]`, 100, 100, 0, 50},
		{`"steps": [["pick_apples", "prune_pears"], ["pick_apples"]]`, 100, 100, 100, 100},
	} {
		got := testkit.Must(orchard().Evaluate(t.Context(), readExamples(`{"query": "pick_apples", `+c.labels+`}`), core.EvaluateOptions{K: []int{1}}))
		if m := got.Metrics[0]; got.First != c.first || m.Hit != c.hit || m.Sufficiency != c.sufficiency || m.Recall != c.recall {
			t.Errorf("%s: got %+v", c.labels, got)
		}
	}
}

func TestEvaluationOfNoMatchByStyle(t *testing.T) {
	got := testkit.Must(orchard().Evaluate(t.Context(), readExamples(
		`{"query": "pick_apples", "any": ["pick_apples"], "style": "plain"}`,
		`{"query": "xylophone", "any": ["pick_apples"], "style": "plain"}`,
		`{"query": "xylophone", "any": [], "style": "none"}`,
		`{"query": "zeppelin", "gold": [], "style": "none"}`,
		`{"query": "quartz", "gold": []}`,
		`{"query": "press_cider", "any": []}`,
	), core.EvaluateOptions{}))
	if got.Queries != 6 || got.Unserved != 4 || got.First != 50 || got.FalseNoMatch != 50 || got.MissedNoMatch != 25 || len(got.Styles) != 2 {
		t.Fatalf("got %+v", got)
	}
	if plain, none := got.Styles[0], got.Styles[1]; plain.Style != "plain" || plain.Metrics[0].Hit != 50 || none.Unserved != 2 || none.NoMatch != 100 {
		t.Errorf("got %+v", got.Styles)
	}
}

func TestEvaluationReadsContext(t *testing.T) {
	examples := readExamples(
		`{"query": "delete it", "context": ["show the draft"], "any": ["delete_draft"]}`,
		`{"query": "delete it", "context": "show the photo", "any": ["delete_photo"]}`)
	ix := build(nil, source("t.json", tools("delete_draft | Delete a draft", "delete_photo | Delete a photo", "send_fax | Send a fax")))
	if got := testkit.Must(ix.Evaluate(t.Context(), examples, core.EvaluateOptions{})); got.First != 100 {
		t.Errorf("got %+v", got)
	}
}

func TestEvaluationRefusesUnclearLabels(t *testing.T) {
	for _, labels := range []string{`"anny": ["pick_apples"]`, `"any": null`, `"steps": [["pick_apples"], []]`} {
		if _, err := orchard().Evaluate(t.Context(), readExamples(`{"query": "apples", `+labels+`}`), core.EvaluateOptions{}); !errors.Is(err, core.ErrInvalid) {
			t.Errorf("%s: got %v", labels, err)
		}
	}
}

func TestAlignSkipsWhatItCannotLearn(t *testing.T) {
	examples := readExamples(
		`{"query": "book a flight", "any": []}`,
		`{"query": "do it again", "context": ["pick some"], "any": ["pick_apples"]}`,
		`{"query": "harvest", "any": ["pick_apples", "prune_pears"]}`)
	if _, got, err := orchard().Align(t.Context(), examples, core.AlignOptions{}); err != nil || got.Examples != 1 || got.Skipped != 2 {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, _, err := orchard().Align(t.Context(), examples[:2], core.AlignOptions{}); !errors.Is(err, core.ErrInvalid) {
		t.Errorf("got %v", err)
	}
}
