package field

import (
	"testing"

	"github.com/tidwall/gjson"
)

func TestNumbersAsSpreadsheetsShowThem(t *testing.T) {
	for s, want := range map[string]float64{"1,234.5": 1234.5, "$1,200": 1200, "-$5": -5, "(12.50)": -12.5, "−3": -3, "12 %": 12, "1 234": 1234, "1'234": 1234, "12,34,567": 1234567, "1.5E+3": 1500, ".5": 0.5, "0": 0} {
		if got, ok := ParseNumber(s, '.'); !ok || got != want {
			t.Errorf("%q is %v, %v; want %v", s, got, ok, want)
		}
	}
	if got, _ := ParseNumber("1.234,5 €", ','); got != 1234.5 {
		t.Errorf("got %v with a decimal comma", got)
	}
	for _, s := range []string{"", "007", "1,23", "1.2.3", "12abc", "--5", "1e999", "NaN", "0x10", "1234567890123456789", "1234,567", "e5"} {
		if got, ok := ParseNumber(s, '.'); ok {
			t.Errorf("%q is read as %v", s, got)
		}
	}
}

func TestDateSpellings(t *testing.T) {
	for s, want := range map[string]string{
		"2024-03-05": "2024-03-05", "2024/3/5": "2024-03-05", "05/03/2024": "2024-03-05", "5.3.2024": "2024-03-05", "5-Mar-24": "2024-03-05",
		"March 5, 2024": "2024-03-05", "Tue, 5th Mar 2024": "2024-03-05", "2024年3月5日": "2024-03-05", "5/3/57": "1957-03-05", "Mar 2024": "2024-03-01",
		"2024-03-05T10:30:00+02:00": "2024-03-05T08:30:00Z", "5/3/2024 1:05 PM": "2024-03-05T13:05:00Z", "2024-03-05 00:00:00.000": "2024-03-05",
	} {
		if period, ok := ParseDate(s, true); !ok || FormatDate(period.From) != want {
			t.Errorf("%q is %s, %v; want %s", s, FormatDate(period.From), ok, want)
		}
	}
	for _, s := range []string{"2024", "2023-02-29", "13/13/2024", "1.2.10", "May", "555-123-4567", "10:30", "2024-03-05 25:00"} {
		if period, ok := ParseDate(s, true); ok {
			t.Errorf("%q is read as %s", s, FormatDate(period.From))
		}
	}
}

func TestTypesAreInferred(t *testing.T) {
	for _, c := range []struct {
		cells []string
		want  Reading
		doubt string
	}{
		{[]string{"1,5", "2", "N/A"}, Reading{Number, "comma"}, ""},
		{[]string{"1.234", "2.500"}, Reading{Number, "point"}, "1.234"},
		{[]string{"01/02/2024", "13/02/2024"}, Reading{Date, "dmy"}, ""},
		{[]string{"01/01/2024", "01/02/2024"}, Reading{Date, "mdy"}, "01/02/2024"},
		{[]string{"Yes", "NO"}, Reading{Type: Boolean}, ""},
		{[]string{"10115", "20095", "80331", "50667", "60311", "70173", "40213", "44135", "45127", "28195", "01067"}, Reading{Type: Keyword}, ""},
		{[]string{"red; blue", "blue", "green; red"}, Reading{List, ";"}, ""},
		{[]string{"['a', 'b']", "[]"}, Reading{Type: List}, ""},
		{[]string{"Lyon, France", "Nice, France", "Bonn, Germany"}, Reading{Type: Keyword}, ""},
		{[]string{"https://example.com/a", "https://example.com/b"}, Reading{Type: Text}, ""},
	} {
		p := Profile{Name: "x"}
		for _, cell := range c.cells {
			p.Add(gjson.Result{Type: gjson.String, Str: cell}, false, 0)
		}
		if found := p.Find(true); found.Reading != c.want || found.Doubt.Value != c.doubt {
			t.Errorf("%q: got %+v, want %v with the doubt %q", c.cells, found, c.want, c.doubt)
		}
	}
}
