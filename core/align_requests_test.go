package core_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

// idioms share no words with their tools, and no two need the same ones, so no example helps with another.
var idioms = []struct {
	request, paraphrase string
	tools               []string
}{
	{"holler at the crew", "holler at the whole crew", []string{"chat_post_message"}},
	{"heads down till lunch", "heads down till three", []string{"chat_snooze_notifications"}},
	{"sound the alarm", "sound the alarm right now", []string{"POST /incidents"}},
	{"land Priya's work", "land Tom's work", []string{"merge_pull_request"}},
	{"jot down a gremlin", "jot down this gremlin", []string{"create_issue"}},
	{"drop Sam a line", "drop Maria a line", []string{"send_email"}},
	{"let it loose", "ok, let it loose", []string{deploy}},
	{"square things with the bakery", "square things with the florist", []string{"GET /invoices", "POST /invoices/{invoice_id}/refunds"}},
}

func idiomExamples() (examples []core.Example) {
	for _, idiom := range idioms {
		examples = append(examples, core.Example{Query: idiom.request, Gold: idiom.tools})
	}
	return examples
}

func TestAnExamplesOwnRequestFindsItsToolsFirst(t *testing.T) {
	withAndWithoutModel(t, sampleSources(), func(t *testing.T, before *core.Index) {
		ix, _ := aligned(before, idiomExamples(), core.AlignOptions{})
		ix = testkit.Must(core.Open(ix.Bytes(), before.Model()))
		for _, idiom := range idioms {
			retyped := " " + strings.NewReplacer(" ", ",  ", "'", "").Replace(strings.ToUpper(idiom.request)) + "?!"
			for _, query := range []string{idiom.request, retyped} {
				for _, mode := range []core.Mode{"", core.ModeKeyword} {
					result := testkit.Must(ix.Search(query, core.SearchOptions{K: len(idiom.tools), Mode: mode}))
					if found := slices.Sorted(slices.Values(idsOf(result))); !slices.Equal(found, idiom.tools) || result.NoMatch {
						t.Errorf("%q in mode %q found %q, with noMatch %v", query, mode, found, result.NoMatch)
					}
				}
			}
		}
	})
}

func TestAParaphraseOfAnExampleFindsItsTools(t *testing.T) {
	withAndWithoutModel(t, sampleSources(), func(t *testing.T, before *core.Index) {
		ix, _ := aligned(before, idiomExamples(), core.AlignOptions{})
		for _, idiom := range idioms {
			found := find(ix, idiom.paraphrase, core.SearchOptions{})
			if slices.ContainsFunc(idiom.tools, func(id string) bool { return !slices.Contains(found, id) }) {
				t.Errorf("%q found %q", idiom.paraphrase, found)
			}
		}
	})
}

func TestAnExampleObeysFiltersAndLaterCorrections(t *testing.T) {
	const request = "post it on GitHub with `send_email`"
	first := core.SearchOptions{K: 1}
	ix, _ := aligned(sample(), []core.Example{{Query: request, Gold: []string{deploy}}}, core.AlignOptions{})
	wantIDs(t, find(ix, request, core.SearchOptions{K: 2}), deploy, "send_email")
	wantIDs(t, find(ix, request, core.SearchOptions{K: 1, Filter: core.Filter{Deny: []string{deploy}}}), "send_email")
	wantIDs(t, find(ix, request, core.SearchOptions{K: 1, NoPolicy: true}), "send_email")

	llm, requests := saying("book a hotel")
	wantIDs(t, idsOf(testkit.Must(ix.SearchWithLLM(t.Context(), llm, request, first))), deploy)
	if len(*requests) > 0 {
		t.Error("an LLM was asked to rewrite an example's own request")
	}

	corrected, alignment := aligned(ix, []core.Example{{Query: "Post it on github with send-email.", Gold: []string{"create_issue"}}}, core.AlignOptions{})
	wantIDs(t, find(corrected, request, first), "create_issue")
	if alignment.Examples != 1 {
		t.Errorf("got %+v", alignment)
	}
}

func TestRequestsThatDifferInASymbolAreTwoExamples(t *testing.T) {
	examples := []core.Example{{Query: "👍 that", Gold: []string{"merge_pull_request"}}, {Query: "👎 that", Gold: []string{"create_issue"}}, {Query: "?!", Gold: []string{deploy}}}
	ix, _ := aligned(sample(), examples, core.AlignOptions{})
	for _, example := range examples {
		wantIDs(t, find(ix, example.Query, core.SearchOptions{K: 1}), example.Gold...)
	}
}

func TestExamplesMayMixScripts(t *testing.T) {
	examples := append(idiomExamples(), core.Example{Query: "отправь это сейчас email", Gold: []string{deploy}})
	ix, _ := aligned(sample(), examples, core.AlignOptions{})
	wantIDs(t, find(ix, "Отправь это сейчас, email", core.SearchOptions{K: 1}), deploy)
}
