package core_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/core/precisemodel"
	"github.com/toolsift/toolsift/internal/load"
	"github.com/toolsift/toolsift/internal/testkit"
)

func withOwnModels(t *testing.T, sources []core.Source, check func(*testing.T, *core.Index)) {
	for _, model := range []*core.Model{fastmodel.Model(), precisemodel.Model()} {
		t.Run(model.Info().Name, func(t *testing.T) { check(t, build(model, sources...)) })
	}
}

func benchmarkSources(t *testing.T, path string) []core.Source {
	return testkit.Must(load.Sources([]string{filepath.Join(testkit.Data(t), path)}))
}

func wantFirst(t *testing.T, ix *core.Index, options core.SearchOptions, wanted map[string]string) {
	t.Helper()
	for query, want := range wanted {
		if got := find(ix, query, options); len(got) == 0 || got[0] != want {
			t.Errorf("%q found %q, want %s first", query, got, want)
		}
	}
}

func TestTheActionDecidesAmongSiblings(t *testing.T) {
	withOwnModels(t, benchmarkSources(t, "cases/catalogs/drive.json"), func(t *testing.T, ix *core.Index) {
		wantFirst(t, ix, core.SearchOptions{}, map[string]string{
			"open the budget file":    "get_file_content",
			"get rid of the old file": "delete_file",
		})
		// The fast model takes "show" for listing as readily as for reading, so it may put list_files first.
		got := find(ix, "don't delete the file, just show it", core.SearchOptions{K: 2})
		mayBeSecond := ix.Info().Model.Name == "fast" && got[0] == "list_files"
		if got[0] != "get_file_content" && (!mayBeSecond || got[1] != "get_file_content") {
			t.Errorf("got %q", got)
		}
	})
}

func TestAnotherAppsRequestIsNoMatch(t *testing.T) {
	withOwnModels(t, benchmarkSources(t, "cases/catalogs/pager.json"), func(t *testing.T, ix *core.Index) {
		if result := testkit.Must(ix.Search("send gmail email", core.SearchOptions{})); !result.NoMatch || len(result.Hits) == 0 {
			t.Errorf("the match is %s, with %q", result.Match, idsOf(result))
		}
	})
}

func TestRealCatalogs(t *testing.T) {
	github := build(fastmodel.Model(), benchmarkSources(t, "formats/github.mcp-tools-list.json")...)
	wantFirst(t, github, core.SearchOptions{}, map[string]string{"open a pull request": "create_pull_request"})

	tmdb := build(fastmodel.Model(), benchmarkSources(t, "formats/tmdb.openapi30.json")...)
	wantFirst(t, tmdb, core.SearchOptions{}, map[string]string{"get movie runtime": "GET /movie/{movie_id}"})

	slack := build(fastmodel.Model(), benchmarkSources(t, "formats/slack.swagger2.json")...)
	hits := testkit.Must(slack.Search("list channel members", core.SearchOptions{K: 3, Explain: true})).Hits
	at := slices.IndexFunc(hits, func(hit core.Hit) bool { return hit.ID == "GET /conversations.members" })
	if at < 0 || slices.ContainsFunc(hits[:at], func(hit core.Hit) bool { return hit.Explanation.NeededBy != nil }) {
		t.Errorf("got %q", idsOf(core.Result{Hits: hits}))
	}
}

func TestBothStepsOfARequestAreFound(t *testing.T) {
	got := find(sample(), "move the budget review and email everyone", core.SearchOptions{})
	if !slices.Contains(got, "update_event") || !slices.Contains(got, "send_email") {
		t.Errorf("got %q", got)
	}
}

func TestAResponseFieldFindsItsTool(t *testing.T) {
	catalog := source("shop", `[
		{"name": "get_parcel", "description": "One parcel.", "outputSchema": {"properties": {"grossWeight": {}, "carrier": {}}}},
		{"name": "get_parcel_label", "description": "The label of a parcel."},
		{"name": "get_parcel_events", "description": "The events of a parcel."}]`)
	withAndWithoutModel(t, []core.Source{catalog}, func(t *testing.T, ix *core.Index) {
		wantFirst(t, ix, core.SearchOptions{}, map[string]string{"gross weight": "get_parcel"})
	})
}

func TestEarlierTurnsSayWhatARequestIsAbout(t *testing.T) {
	catalog := source("office", tools(
		"get_photo | Fetches a photo", "delete_photo | Deletes a photo", "get_invoice | Fetches an invoice", "delete_invoice | Deletes an invoice",
		"get_forecast | The weather for a city",
	))
	withOwnModels(t, []core.Source{catalog}, func(t *testing.T, ix *core.Index) {
		wantFirst(t, ix, core.SearchOptions{Context: []string{"show me the photo from the beach"}}, map[string]string{
			"and now delete it": "delete_photo", "will it rain in Oslo tomorrow?": "get_forecast",
		})
		wantFirst(t, ix, core.SearchOptions{Context: []string{"show me last month's invoice"}}, map[string]string{"and now delete it": "delete_invoice"})
	})
}
