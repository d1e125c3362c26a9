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

func recordsOf(ix *core.Index) (records []string) {
	for _, record := range testkit.Must(ix.List(0, 100)) {
		records = append(records, string(record.JSON))
	}
	return records
}

func TestTablesAsSpreadsheetsSaveThem(t *testing.T) {
	want := []string{
		`{"id":"007","title":"1917","price":1234.5,"sold":"2024-02-13","tags":["a","b"],"new":true}`,
		`{"id":"8","title":"Say \"hi\", then\ngo","price":2,"sold":"2024-03-01","tags":["b"],"new":false}`,
	}
	for name, table := range map[string]string{
		"plain":      "id,title,price,sold,tags,new\n007,1917,1234.5,2024-02-13,a|b,true\n8,\"Say \"\"hi\"\", then\ngo\",2,2024-03-01,b,false\n",
		"German":     "\ufeffID;Title;price;sold;tags;new\r\n007;1917;1.234,50 €;13.02.2024;a|b;WAHR\r\n;;;;;\r\n8;\"Say \"\"hi\"\", then\r\ngo\";2,00 €;01.03.2024;b;FALSCH\r\n",
		"titled":     "Sales report\t\t\t\t\t\n\nid\ttitle\tprice\tsold\ttags\tnew\n007\t1917\t$1,234.50\t2/13/2024\ta; b\tYes\n8\t\"Say \"\"hi\"\", then\ngo\"\t$2\t3/1/2024\tb\tNo\nTotal\t\t$1,236.50\t\t\t\n",
		"with a sep": "sep=|\nid|title|price|sold|tags|new\n007|1917|1234.5|13 Feb 2024|['a', 'b']|Y\n8|\"Say \"\"hi\"\", then\ngo\"|2|1 March 2024|['b']|N",
	} {
		if got := recordsOf(build(nil, source("t.csv", table))); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestDoubtfulTablesAreNamed(t *testing.T) {
	for table, phrases := range map[string][]string{
		"id,sold\na,01/01/2024\nb,01/02/2024\n": {"line 3", `"01/02/2024"`, "date:dmy"},
		"id;mass\na;1.234\nb;2\n":               {"line 2", `"1.234"`, "number:comma"},
		"a;b;c\n1,5;1,234;2.5\n":                {"line 2", `"1,234"`},
		"id,x\na,1\nb,2,3\nc,4\n":               {"line 3", "3 cells"},
		"id,x\na,1\nb,\"2\nc,4\n":               {"line 3", "quote"},
		"a,1.5\nb,2\n":                          {"header"},
		"id,name,description\na,b,c\n\na,d,e\n": {"line 4", "first on line 2"},
	} {
		_, err := core.Build(t.Context(), core.BuildOptions{Sources: []core.Source{source("t.csv", table)}})
		testkit.WantError(t, err, core.ErrInvalid, append(phrases, "t.csv")...)
	}
}

func typesOf(ix *core.Index) map[string]string {
	types := map[string]string{}
	for _, f := range ix.Fields() {
		types[f.Name] = f.Type
	}
	return types
}

func TestTheUserCanGiveTypes(t *testing.T) {
	table := source("t.csv", "id,sold,zip\na,01/02/2024,10115\n")
	table.Types = map[string]string{"Sold": "date:dmy", "zip": "keyword"}
	more := source("t.csv", "id,sold,zip\nb,03/04/2024,20095\n")
	ix := testkit.Must(testkit.Must(core.Open(build(nil, table).Bytes(), nil)).Update(t.Context(), core.Change{Upsert: []core.Source{more}}))
	if got := recordsOf(ix); got[1] != `{"id":"b","sold":"2024-04-03","zip":"20095"}` || typesOf(ix)["zip"] != "keyword" {
		t.Errorf("the types didn't outlast an update: %q, %v", got, typesOf(ix))
	}
	for field, kind := range map[string]string{"zip": "integer", "zap": "keyword"} {
		table.Types = map[string]string{"sold": "date:dmy", field: kind}
		_, err := core.Build(t.Context(), core.BuildOptions{Sources: []core.Source{table}})
		testkit.WantError(t, err, nil, field)
	}
}

func TestTotalsAreNotDocuments(t *testing.T) {
	for _, footer := range []string{"Total,5,30", ",5,30", "Grand total:,5,30\nPrices in euros"} {
		if ix := build(nil, source("t.csv", "item,count,cost\nbolts,2,10\nTotal Grip,3,20\n"+footer)); ix.Info().Documents != 2 || ix.Info().Warnings == nil {
			t.Errorf("%q: %+v", footer, ix.Info())
		}
	}
}

func TestUnitsAndSerialDates(t *testing.T) {
	table := source("t.csv", "id,length,shipped\na,1.5 km,45356\nb,１２ km,45357\n")
	if warnings := strings.Join(build(nil, table).Info().Warnings, "\n"); !strings.Contains(warnings, `"km"`) || !strings.Contains(warnings, "date:serial") {
		t.Errorf("the warnings are %s", warnings)
	}
	table.Types = map[string]string{"shipped": "date:serial"}
	wantIDs(t, recordsOf(build(nil, table)), `{"id":"a","length (km)":1.5,"shipped":"2024-03-05"}`, `{"id":"b","length (km)":12,"shipped":"2024-03-06"}`)
}

func TestJSONFieldsAreTypedAndDoubtsAreToldOf(t *testing.T) {
	var lines []string
	for i := range 11 {
		lines = append(lines, fmt.Sprintf(`{"id":"d%d","text":"x","size":"%d","when":"01/0%d/2024","maker":{"name":"m","since":1990},"parts":[{"kind":"k"}]}`, i, i, i%9+1))
	}
	ix := build(nil, source("d.jsonl", strings.Join(append(lines, `{"id":"odd","text":"x","size":"large"}`), "\n")))
	want := map[string]string{"id": "text", "title": "text", "text": "text", "size": "number", "when": "keyword", "maker.name": "keyword", "maker.since": "number", "parts.kind": "list"}
	if got := typesOf(ix); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v", got)
	}
	if warnings := strings.Join(ix.Info().Warnings, "\n"); !strings.Contains(warnings, `"odd": "large" is not a number`) || !strings.Contains(warnings, "date:dmy") {
		t.Errorf("the warnings are %s", warnings)
	}
}

func TestALongDocumentIsFoundByOnePassageAndCountedOnce(t *testing.T) {
	minutes := strings.Repeat("The committee reviewed the quarterly budget and approved the minutes. ", 300)
	aside := strings.Repeat("A puppy chased a kitten round the garden, barking. ", 20)
	corpus := fmt.Sprintf(`{"id":"long","text":%q}`+"\n"+`{"id":"farm","text":"Cattle and sheep graze."}`+"\n"+`{"id":"tax","text":"Tax forms are due."}`, minutes+aside+minutes+aside)
	ix := build(fastmodel.Model(), source("c.jsonl", corpus))
	updated := testkit.Must(ix.Update(t.Context(), core.Change{Remove: []core.Key{{ID: "tax"}}}))
	for _, ix := range []*core.Index{ix, updated} {
		wantIDs(t, find(ix, "dogs and cats", core.SearchOptions{Mode: core.ModeVector, K: 2}), "long", "farm")
	}
	answer := testkit.Must(ix.Ask(t.Context(), "how many documents mention a kitten?", core.AskOptions{}))
	if answer.Answer != 1.0 || !strings.Contains(answer.Evidence[0].Passage, "kitten") {
		t.Errorf("got %+v", answer)
	}
}
