package core_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

func TestResultIsWrittenAsEncodingJSONWould(t *testing.T) {
	hit := core.Hit{
		Record: core.Record{Key: core.Key{ID: "a\"\n", Source: "é"}, Name: "<n>", Group: "g", Kind: core.KindTool, JSON: `{"a":[1]}`},
		Score:  1e-9, Tokens: 3, Explanation: &core.Explanation{Words: []string{"w"}},
	}
	result := core.Result{Hits: []core.Hit{hit, hit}, NoMatch: true, Match: core.MatchWeak, Mode: core.ModeHybrid, Tokens: 6, Rewrite: &core.Rewrite{Text: "t"}, OverBudget: []core.Key{{ID: "b"}}}
	for field, value := range reflect.ValueOf(result).Fields() {
		if value.IsZero() {
			t.Fatalf("set %s, so that this test covers it", field.Name)
		}
	}
	got, want := gjson.ParseBytes(result.AppendJSON(nil)), gjson.ParseBytes(testkit.Must(json.Marshal(result)))
	if !reflect.DeepEqual(got.Value(), want.Value()) {
		t.Fatalf("got %s\nwant %s", got, want)
	}
}
