package core_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/testkit"
)

// The rows of both files are numbered from 1.
func twoShops() *core.Index {
	return build(fastmodel.Model(),
		source("home.csv", "name,region,price,rating\nLamp,North,10,4\nDesk,South,200,\nSofa,North,900,5\n"),
		source("kitchen #2.csv", "name,region,price,rating\nKettle,North,30,1\nOven,South,1200,3\nMixer,,90,2\n"))
}

func citedNames(ix *core.Index, answer core.Answer) string {
	var names []string
	for _, key := range answer.Keys {
		names = append(names, testkit.Must(ix.Get(key)).Name)
	}
	return strings.Join(names, " ")
}

func TestAnAnswerCitesOnlyTheRowsThatItRestsOn(t *testing.T) {
	ix := twoShops()
	for question, want := range map[string]string{
		"top 3 by price":             "Oven Sofa Desk",
		"what is the highest price?": "Oven",
		"how many are in the North?": "Lamp Sofa Kettle",
		"average rating":             "Lamp Sofa Kettle Oven Mixer",
		"average rating by region":   "Lamp Sofa Kettle Oven",
		"which name is after Desk?":  "Sofa",
	} {
		answer := testkit.Must(ix.Ask(t.Context(), question, core.AskOptions{Keys: true, Reading: 1}))
		if got := citedNames(ix, answer); got != want || answer.Cited != len(answer.Keys) {
			t.Errorf("%q cites %d: %s; want %s. It was read as %s", question, answer.Cited, got, want, answer.Reading)
		}
		for i, key := range answer.Keys {
			if answer.Evidence[i].Key != key {
				t.Errorf("%q: evidence %d is %v, not %v", question, i, answer.Evidence[i].Key, key)
			}
		}
	}
}

func TestANoteNamesTheMissingField(t *testing.T) {
	answer := testkit.Must(twoShops().Ask(t.Context(), "average rating by region", core.AskOptions{}))
	if got := fmt.Sprint(answer.Notes); !strings.Contains(got, "1 of the 6 documents have no region,") || answer.Keys != nil {
		t.Errorf("got the notes %s and the keys %v", got, answer.Keys)
	}
}

func TestAnLLMTellsApartRowsThatShareAnID(t *testing.T) {
	ix, top := twoShops(), `aggregate {"op":"top_k","field":"price","k":3}`
	for _, replies := range [][]string{
		{top, `{"answer":"s1"}`},
		{top, `{"answer":["kitchen #2.csv#2","3","home.csv#2"]}`},
		{top, `{"answer":["2","3","2"]}`, `{"answer":"s1"}`},
	} {
		llm, requests := scripted(replies...)
		answer := testkit.Must(ix.Ask(t.Context(), "the dearest three", core.AskOptions{LLM: llm, Keys: true}))
		if fmt.Sprint(answer.Values) != "[Oven Sofa Desk]" || citedNames(ix, answer) != "Oven Sofa Desk" || len(*requests) != len(replies) {
			t.Errorf("%s: got %v from %v after %d requests", replies, answer.Values, answer.Keys, len(*requests))
		}
		if preview := lastOf((*requests)[1]).Content; !strings.Contains(preview, `"id":"kitchen #2.csv#2"`) {
			t.Errorf("the LLM saw %s", preview)
		}
	}
}
