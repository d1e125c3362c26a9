package core_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

// tableOf builds a table whose lines are divided by " / ".
func tableOf(lines string) *core.Index {
	return build(nil, source("t.csv", strings.ReplaceAll(lines, " / ", "\n")))
}

// columnOf returns the JSON of one field of every record.
func columnOf(ix *core.Index, name string) string {
	var values []string
	for _, record := range recordsOf(ix) {
		values = append(values, gjson.Get(record, name).Raw)
	}
	return strings.Join(values, " ")
}

func TestEncodingsGiveTheSameRecords(t *testing.T) {
	// The first accent is far into the file.
	table := "shop,note\nMill," + strings.Repeat("plain ", 3000) + "\nCrêpe’s,5 €\n"
	want := recordsOf(tableOf(table))
	if want[1] != `{"shop":"Crêpe’s","note":"5 €"}` {
		t.Fatalf("got %s", want[1])
	}
	for _, e := range []encoding.Encoding{
		charmap.Windows1252, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		if got := recordsOf(tableOf(testkit.Must(e.NewEncoder().String(table)))); !slices.Equal(got, want) {
			t.Errorf("%v: got %.60q", e, got)
		}
	}
}

func TestBinaryFilesAreNamed(t *testing.T) {
	for data, phrase := range map[string]string{
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR":  "an image (png)",
		"\xff\xd8\xff\xe0\x00\x10JFIF":         "an image (jpg)",
		"%PDF-1.4\n1 0 obj\nendobj\n":          "a PDF",
		"PK\x03\x04\x14\x00\x00\x00":           "an archive (zip)",
		"PK\x03\x04\x00word/document.xml":      "an Office document (docx)",
		"PK\x03\x04\x00xl/workbook.xml":        "a workbook (xlsx)",
		"SQLite format 3\x00":                  "a database (sqlite)",
		"\x00\x00\x00\x18ftypmp42":             "sound or video (mp4)",
		"\x1f\x8b\x08\x00\x00\x00":             "an archive (gz)",
		"\xff\xfe\x00\x00a\x00\x00\x00":        "UTF-32",
		"\x93\x17\x00\x02\xf0\n\x00\x81\x05\n": "binary",
	} {
		_, err := core.Build(t.Context(), core.BuildOptions{Sources: []core.Source{source("file", data)}})
		testkit.WantError(t, err, core.ErrInvalid, phrase)
	}
	if got := columnOf(tableOf("BMI,who / 21,Zo\xeb"), "who"); got != `"Zoë"` {
		t.Errorf("a table that starts as a bitmap does gave %s", got)
	}
}

func TestTotalsAreKnownByTheirArithmetic(t *testing.T) {
	const head, north, south = "item,area,n / ", "a,N,12 / b,N,31 / ", "c,S,45 / d,S,29 / "
	for table, want := range map[string]string{
		head + north + south + "Yhteensä,,117":                                               "12 31 45 29",
		head + "Everything,,117 / " + north + south:                                          "12 31 45 29",
		head + north + south + "All,All,117":                                                 "12 31 45 29",
		head + north + ",N,43 / " + south + ",S,74 / ,,117":                                  "12 31 45 29",
		head + "Both,,117 / " + north + ",N,43 / " + south + ",S,74":                         "12 31 45 29",
		head + ",N,43 / " + north + ",S,74 / " + south + "Total,,117":                        "12 31 45 29",
		head + north + "Subtotal,N,43 / " + south + "Subtotal,S,74":                          "12 31 45 29",
		head + north + ",N total,43 / c,S,45 / ,S total,45 / ,Total,88":                      "12 31 45",
		head + "a,N,12 / c,S,45 / b,N,31 / d,S,29 / ,N total,43 / ,S total,74":               "12 45 31 29",
		head + north + south + "Average,,29.25 / Total,,117 / Max,,45":                       "12 31 45 29",
		head + north + south + "Total,,117 / Schnitt,,29.3 / Printed on Monday":              "12 31 45 29",
		head + north + south + "Total,,115":                                                  "12 31 45 29",
		"item,n / a,12 / b,31 / c,85 / Yhteensä,128":                                         "12 31 85",
		"item;n / a;1.200,5 / b;2,25 / Summe;1.202,75":                                       "1200.5 2.25",
		"item,n / a,1.33 / b,1.33 / c,1.33 / d,9.33 / Total,13.33":                           "1.33 1.33 1.33 9.33",
		"row,item,n / 1,a,12 kg / 2,b,31 kg / Kaikki,,43 kg":                                 "12 31",
		"item,area,n / a,N,120345 / b,N,310 / c,S,7 / Total,All,120662 / d,S,5":              "120345 310 7 5",
		head + north + south + "Total,Total,900":                                             "12 31 45 29",
		head + north + south + "Schnitt,,29.25 / Alles,,117":                                 "12 31 45 29",
		"item,n / a,1203 / b,310 / World,1630 / c,71 / d,46":                                 "1203 310 71 46",
		head + north + "Total,,117 / " + south:                                               "12 31 45 29",
		"item,n / a,1234 / b,4321 / c,4445 / Yhteensä,10000":                                 "1234 4321 4445",
		head + "a,N,1203.47 / b,N,310.1 / c,S,77.26 / Whole,Firm,1590.83":                    "1203.47 310.1 77.26",
		"item,n / a,101 / b,113 / c,98 / Q1,312 / d,120 / e,131 / f,140 / Q2,391 / Year,703": "101 113 98 120 131 140",
		head + north + south + "Median n,,30":                                                "12 31 45 29",
		"item,n / a,10 / b,20 / c,10 / d,30 / e,20 / f,10 / Kaikki,100":                      "10 20 10 30 20 10",
		// These rows only happen to be sums, or to have such a name.
		head + north + "Total,S,50":                                                     "12 31 50",
		head + north + "Total,S,31":                                                     "12 31 31",
		head + north + south + "e,N,117":                                                "12 31 45 29 117",
		head + north + "Total,N,43 / " + south:                                          "12 31 43 45 29",
		head + north + "e,,43 / " + south:                                               "12 31 43 45 29",
		"item,n / a,10 / b,20 / c,30 / d,60":                                            "10 20 30 60",
		"item,area,n / a,N,2005 / b,,2005 / c,,2005 / d,S,2006 / e,S,2007":              "2005 2005 2005 2006 2007",
		"item,area,n / a,N,2005 / b,S,2005 / c,,2005":                                   "2005 2005 2005",
		"item,n / rent,1250 / food,600 / car,400 / fun,250":                             "1250 600 400 250",
		"item,n / a,21 / b,6 / c,5 / d,4 / e,3 / f,2 / g,1":                             "21 6 5 4 3 2 1",
		head + "a,N,50000 / b,S,75000 / c,,125000":                                      "50000 75000 125000",
		head + "a,N,1 / b,S,2 / c,S,1 / d,,4":                                           "1 2 1 4",
		"item,n / a,1234.56 / b,-1234.56 / c,99.95 / d,99.95":                           "1234.56 -1234.56 99.95 99.95",
		"item,n / Minimum wage,12 / b,15 / c,12 / d,22":                                 "12 15 12 22",
		head + north + "Count Basie,,31":                                                "12 31 31",
		"item,n / a,301 / b,-250 / c,72 / d,123 / e,-97 / f,410 / g,-200 / h,113 / i,9": "301 -250 72 123 -97 410 -200 113 9",
		head + "a,N,1 / b,N,1 / c,,2 / d,S,3 / e,S,1 / f,,4 / g,S,2":                    "1 1 2 3 1 4 2",
		"item,n / a,5 / b,7 / Max,7":                                                    "5 7 7",
		"day,n / 2024-01-01,1234.56 / 2024-01-02,1.01 / 2024-01-03,1235.57":             "1234.56 1.01 1235.57",
	} {
		if got := columnOf(tableOf(table), "n*"); got != want {
			t.Errorf("%s: got %s", table, got)
		}
	}
}

func TestCellsKeepTheirValues(t *testing.T) {
	for table, want := range map[string]string{
		"x / 2.10 / 2.1 / 3.0":                            `"2.10" "2.1" "3.0"`,
		"release x / 2.10 / 2.9":                          `"2.10" "2.9"`,
		"x / 2.10 / 2.50 / 2.5":                           `2.10 2.50 2.5`,
		"x / +442079460000 / +442079460001":               `"+442079460000" "+442079460001"`,
		"x / +5 / -3":                                     `5 -3`,
		"x / 7E2 / 140":                                   `"7E2" "140"`,
		"x / 1.5E+3 / 2":                                  `1.5E+3 2`,
		"x / 9007199254740993123 / 5":                     `"9007199254740993123" "5"`,
		"x / CHF 1'200.50 / CHF -3 / 4.50- CHF":           `1200.5 -3 -4.5`,
		"x / R$ 12,50 / -R$ 3,00":                         `12.5 -3`,
		"x / $.50 / ($2)":                                 `0.5 -2`,
		"x / $ 12.00 / $ -   / $ (5.00)":                  `12 0 -5`,
		"x / 12 € / EUR 7 / - €":                          `12 7 0`,
		"x / INV 12 / INV 13":                             `"INV 12" "INV 13"`,
		"x / USD 12 / EUR 13":                             `"USD 12" "EUR 13"`,
		"date x / 20230131 / 20230201":                    `"2023-01-31" "2023-02-01"`,
		"invoice x / 20230101 / 20230102":                 `20230101 20230102`,
		"x,y / \"RFC-1, RFC-22\",a / RFC-3,b":             `["RFC-1","RFC-22"] ["RFC-3"]`,
		"due date x / 45356 / 45357":                      `"2024-03-05" "2024-03-06"`,
		"x / 1.5 / #DIV/0!":                               `1.5 "#DIV/0!"`,
		"who,x / ,kg / a,1 / b,2":                         `1 2`,
		"x / Ash / Silver birch":                          `"Ash" "Silver birch"`,
		"# made by \"me, today / # / x,y / 1,a / # more":  `1`,
		"# from: a, b, c /  / x,y / 1,a":                  `1`,
		"y,x / a,1 / # paused, for a week / b,2":          `1 2`,
		"y,x / a,1 / # of rooms,2":                        `1 2`,
		"x / 20230131 / 20230201":                         `"2023-01-31" "2023-02-01"`,
		"x,y,z / Ann Lee,a,1 / Bo,b,5 / Cy Young,,":       `"Ann Lee" "Bo" "Cy Young"`,
		"x,y,z / Ann Lee,a,1 / Bo,b,5 / Source: census,,": `"Ann Lee" "Bo"`,
		"#,x / #1,a / #2,b":                               `"a" "b"`,
	} {
		if got := columnOf(tableOf(table), "*x"); got != want {
			t.Errorf("%s: got %s", table, got)
		}
	}
}

func TestRepeatedNamesAndIDsLoseNothing(t *testing.T) {
	wantIDs(t, recordsOf(tableOf("ID,x,X,x 2 / a,b,c,d / a,e,f,g")),
		`{"original id":"a","x":"b","X 3":"c","x 2":"d"}`, `{"original id":"a","x":"e","X 3":"f","x 2":"g"}`)
	wantIDs(t, recordsOf(build(nil, source("d.jsonl", `{"id":7,"text":"a"}{"id":7,"text":"b","original id":"c"}`))),
		`{"original id":7,"text":"a"}`, `{"original id 2":7,"text":"b","original id":"c"}`)
}

func countWhere(ix *core.Index, where string) int64 {
	result := testkit.Must(testkit.Must(ix.Toolbox(core.ToolboxOptions{})).Call(context.Background(), "filter", core.RawJSON(`{"set":"all","where":`+where+`}`)))
	return gjson.Get(string(result), "count").Int()
}

func TestNAIsMissingAmongWordsButNotAmongCodes(t *testing.T) {
	ix := tableOf("sex,country,tags / male,NA,a|b / NA,DE,NA / female,N/A,b")
	for _, name := range []string{"sex", "country", "tags"} {
		if got := countWhere(ix, `{"field":"`+name+`","op":"exists"}`); got != 2 {
			t.Errorf("%d rows have %s", got, name)
		}
	}
}

func TestFiltersTellLongIDsApart(t *testing.T) {
	ix := build(nil, source("d.jsonl", `{"id":"a","text":"memo","owner":9007199254740993001}{"id":"b","text":"memo","owner":9007199254740993002}`))
	for _, value := range []string{`9007199254740993002`, `"9007199254740993002"`} {
		if got := countWhere(ix, `{"field":"owner","value":`+value+`}`); got != 1 {
			t.Errorf("%s matches %d", value, got)
		}
		var options core.SearchOptions
		if err := json.Unmarshal([]byte(`{"fields":{"owner":`+value+`}}`), &options.Filter); err != nil {
			t.Fatal(err)
		}
		wantIDs(t, find(ix, "memo", options), "b")
	}
}

func TestAHeaderOfTwoRowsWithMergedCellsIsJoined(t *testing.T) {
	for table, want := range map[string]string{
		"Region,Sales,,Cost,\n,Q1,Q2,Q1,Q2\nEast,1,2,3,4\n":     `{"Region":"East","Sales Q1":1,"Sales Q2":2,"Cost Q1":3,"Cost Q2":4}`,
		"Report,,,\nRegion,Rep,Sales,\n,,Q1,Q2\nEast,Ann,1,2\n": `{"Region":"East","Rep":"Ann","Sales Q1":1,"Sales Q2":2}`,
	} {
		wantIDs(t, recordsOf(build(nil, source("t.csv", table))), want)
	}
	// A column with no name, and a first row with a gap, are no such header.
	wantIDs(t, recordsOf(build(nil, source("t.csv", "Rep,Note,Team,\nAnn,,red,new\nBob,late,blue,old\n"))),
		`{"Rep":"Ann","Team":"red","column 4":"new"}`, `{"Rep":"Bob","Note":"late","Team":"blue","column 4":"old"}`)
}

func TestAFileInAMarkdownFenceIsRefusedByName(t *testing.T) {
	for _, inside := range []string{"yaml\n- name: send_mail\n  description: Send a mail, now", "csv\na,b\n1,2", "json\n[{\"name\":\"a\"}]"} {
		_, err := core.Build(t.Context(), core.BuildOptions{Sources: []core.Source{source("pasted", "\n```"+inside+"\n```\n")}})
		testkit.WantError(t, err, core.ErrInvalid, "Markdown fence")
	}
}
