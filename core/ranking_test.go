package core_test

import (
	"slices"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/testkit"
)

func TestTextHandling(t *testing.T) {
	extra := source("extra.json", tools(
		"addPerson | Stores one record", "canvas_create_edge | Joins two shapes", "parseHTMLTable | Reads markup", "list_s3_buckets | Storage",
		"menu | Order a café crème", "tenki | 東京の天気予報を取得します", "fanyi | 把文本翻译成英文", "nalssi | 서울 날씨를 알려줍니다",
		"pogoda | Прогноз погоды", "turn_on_lamp | Lamp", "turn_off_lamp | Lamp", "pollencount | Allergies", "route | Straße nach Köln",
		"weather | Barometer and wind", "zq_fetch | Fetches", "youtube | Clips",
	))
	withAndWithoutModel(t, append(sampleSources(), extra), func(t *testing.T, ix *core.Index) {
		for query, want := range map[string]string{
			"add a person": "addPerson", "create an edge on the canvas": "canvas_create_edge", "html table": "parseHTMLTable",
			"s3": "list_s3_buckets", "cafe creme": "menu", "CAFE\u0301": "menu", "ｃａｆé": "menu", "strasse koln": "route",
			"明日の天気は？": "tenki", "翻译": "fanyi", "날씨": "nalssi", "ПРОГНОЗ": "pogoda",
			"turn the lamp off": "turn_off_lamp", "turn the lamp on": "turn_on_lamp", "the pollen count": "pollencount",
			"create a ticket": "create_ticket", "create a tiket": "create_ticket",
			"baromter": "weather", "abrometer": "weather", "forward email zzzqqq": "forward_email",
			// A name outranks the rest of the query, where it is plainly meant as one.
			"send an email, or maybe zq_fetch?": "zq_fetch", `send an email with "weather"`: "weather", "WEATHER": "weather",
			"cancel my booking using addPerson()": "addPerson", "is POST /invoices/{invoice_id}/refunds for email?": "POST /invoices/{invoice_id}/refunds",
			"forward an email about the weather": "forward_email", "forward an email about YouTube": "forward_email",
		} {
			result := testkit.Must(ix.Search(query, core.SearchOptions{}))
			if got := idsOf(result); len(got) == 0 || got[0] != want {
				t.Errorf("%q found %q, want %s first", query, got, want)
			}
		}
		for _, query := range []string{"天気予報", "明日の天気予報", "날씨", "ｓｅｎｄ ｅｍａｉｌ", "baromter", "zq_fetch"} {
			if testkit.Must(ix.Search(query, core.SearchOptions{})).NoMatch {
				t.Errorf("%q is said to have no match", query)
			}
		}
	})
}

func TestMeaningFindsWhatNoWordDoes(t *testing.T) {
	catalog := source("a", tools("forecast | Temperature and precipitation outlook", "ledger | Bookkeeping entries", "jukebox | Streams songs"))
	ix := build(fastmodel.Model(), catalog)
	for query, want := range map[string]string{"will it rain": "forecast", "play some jazz": "jukebox", "accounting": "ledger"} {
		wantIDs(t, find(ix, query, core.SearchOptions{K: 1}), want)
		wantIDs(t, find(ix, query, core.SearchOptions{Mode: core.ModeKeyword}))
	}
}

func TestALongIntentDoesNotCrowdOutAShortOne(t *testing.T) {
	withAndWithoutModel(t, sampleSources(), func(t *testing.T, ix *core.Index) {
		for query, want := range map[string]string{
			"Search my email for the draft reply, forward the email with its attachment and archive the emails. Then book a hotel.": "travel",
			"email my boss, rent a car and forward the email":                                                                       "travel",
			"list the open pull requests in the repository, review the pull request and merge it, and refund the invoice":           "billing",
		} {
			hits := testkit.Must(ix.Search(query, core.SearchOptions{})).Hits
			if !slices.ContainsFunc(hits, func(hit core.Hit) bool { return hit.Group == want }) {
				t.Errorf("%q found nothing of %s: %q", query, want, idsOf(core.Result{Hits: hits}))
			}
		}
	})
}

func TestPrerequisitesAreLifted(t *testing.T) {
	noise := []string{"water_lawn | Water the lawn", "water_report | Water use", "water_alarm | Water leak alarm", "search_sheds | Sheds by size"}
	for name, c := range map[string]struct{ needy, supplier, want string }{
		"a parameter":    {"irrigate | Water a fern | plantId", "search_plants | By species", "search_plants"},
		"a bare id":      {"irrigate_plant | Water a fern | id", "listPlants | All of them", "listPlants"},
		"a route":        {"POST /plants/{id}/irrigate | Water a fern", "GET /plants | All of them", "GET /plants"},
		"prose":          {"irrigate | Water a fern, given the plant ID", "find_plant | By species", "find_plant"},
		"a named helper": {"irrigate | Water a fern. Call open_valve first.", "open_valve | Prepares the pipe", "open_valve"},
	} {
		t.Run(name, func(t *testing.T) {
			withAndWithoutModel(t, []core.Source{source("garden", tools(append(noise, c.needy, c.supplier)...))}, func(t *testing.T, ix *core.Index) {
				hits := testkit.Must(ix.Search("water my fern", core.SearchOptions{Explain: true})).Hits
				at := slices.IndexFunc(hits, func(hit core.Hit) bool { return hit.ID == c.want })
				if at < 1 || at > 2 || hits[at].Explanation.NeededBy == nil || *hits[at].Explanation.NeededBy != hits[0].Key {
					t.Errorf("got %q", idsOf(core.Result{Hits: hits}))
				}
				if got := find(ix, "water my fern, id 42", core.SearchOptions{K: 2}); slices.Contains(got, c.want) {
					t.Errorf("the query has the id, yet got %q", got)
				}
				if got := find(ix, "water my fern", core.SearchOptions{Filter: core.Filter{Deny: []string{c.want}}}); slices.Contains(got, c.want) {
					t.Errorf("a denied tool was lifted: %q", got)
				}
			})
		})
	}
	apart := build(nil, source("a", tools("irrigate | Water a fern | plant_id")), source("b", tools("search_plants | By species")))
	wantIDs(t, find(apart, "water my fern", core.SearchOptions{}), "irrigate") // one server's ids mean nothing to another
}

func TestAPrerequisiteComesAfterEveryDirectHit(t *testing.T) {
	catalog := source("garden", tools("water_fern | Water a fern | plantId", "water_ferns | Water a fern", "search_plants | By species"))
	withAndWithoutModel(t, []core.Source{catalog}, func(t *testing.T, ix *core.Index) {
		if got := find(ix, "water my fern", core.SearchOptions{}); len(got) != 3 || got[2] != "search_plants" {
			t.Errorf("got %q", got)
		}
	})
}

func TestTiesGoByIDThenSource(t *testing.T) {
	twins := `[{"id":"b","name":"x y"},{"id":"a","name":"x y"}]`
	hits := testkit.Must(build(nil, source("t.2", twins), source("t.1", twins)).Search("x y", core.SearchOptions{Filter: core.Filter{Allow: []string{"a"}}})).Hits
	if len(hits) != 2 || hits[0].Source != "t.1" || hits[1].Source != "t.2" {
		t.Errorf("got %v", hits)
	}
	wantIDs(t, find(build(fastmodel.Model(), source("t", twins)), "x", core.SearchOptions{}), "a", "b")
}

func TestFirstHitsAreTheSameForEveryKAndScoresFall(t *testing.T) {
	for _, example := range sampleExamples("workplace.queries.jsonl") {
		all := testkit.Must(sample().Search(example.Query, core.SearchOptions{K: 1000}))
		if ids := idsOf(all); len(slices.Compact(slices.Sorted(slices.Values(ids)))) != 150 || len(ids) != 150 {
			t.Fatalf("%q found %d hits, want each tool once", example.Query, len(ids))
		}
		for i := 1; i < len(all.Hits); i++ {
			if all.Hits[i].Score > all.Hits[i-1].Score {
				t.Fatalf("%q: the score rises at %d", example.Query, i)
			}
		}
		for _, k := range []int{1, 5, 40} {
			wantIDs(t, find(sample(), example.Query, core.SearchOptions{K: k}), idsOf(all)[:k]...)
		}
	}
}

func TestNoMatchIsAdvice(t *testing.T) {
	flagged := func(queries ...string) (got []string) {
		for _, query := range queries {
			result := testkit.Must(sample().Search(query, core.SearchOptions{}))
			if len(result.Hits) != 5 {
				t.Errorf("%q has %d hits", query, len(result.Hits))
			}
			if result.NoMatch {
				got = append(got, query)
			}
		}
		return got
	}
	wantIDs(t, flagged("qwxzv", "send an email to the team", "refund the invoice"), "qwxzv")
	// It is calibrated as a rate, and a request that shares a rare word with a tool can pass for a match.
	got := flagged("fold this protein sequence", "who won the 1966 world cup", "how tall is mount everest", "translate this poem into latin",
		"bake a sourdough loaf", "what is the square root of 17", "tune my guitar", "dim the bedroom lights", "play some jazz")
	if len(got) < 6 {
		t.Errorf("of nine requests that no tool serves, only %q are noMatch", got)
	}
}

func TestExplanation(t *testing.T) {
	hits := testkit.Must(sample().Search("forwrad the email, then reserve a room", core.SearchOptions{Explain: true})).Hits
	at := slices.IndexFunc(hits, func(hit core.Hit) bool { return hit.ID == "forward_email" })
	why := hits[at].Explanation
	if why.Intent != "forwrad the email" || !slices.Equal(why.Words, []string{"email"}) || !slices.Equal(why.Fuzzy, []string{"forwrad"}) || why.Keyword <= 0 || why.Cosine <= 0 {
		t.Errorf("got %+v", why)
	}
}
