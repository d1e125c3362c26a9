package admission

import (
	"strings"
	"testing"
)

func TestRecordsAreEstimatedInAnyLayout(t *testing.T) {
	const count = 100
	list := func(record, separator string) string { return strings.Repeat(record+separator, count-1) + record }
	for name, source := range map[string]string{
		"JSON Lines":       list(`{"name":"a"}`, "\n"),
		"CSV":              list(`nail,2" long`, "\r\n"),
		"compact":          "[" + list(`{"name":"a"}`, ",") + "]",
		"spaces":           "[\n  " + list("{\n    \"name\": \"a\"\n  }", ",\n  ") + "\n]",
		"tabs and CRLF":    "{\"tools\": [\r\n\t\t" + list(`{"name": "a"}`, ",\r\n\t\t") + "]}",
		"braces in a text": "[" + list(`{"text":"\"},{},{\\"}`, ",") + "]",
	} {
		if got := estimateRecords([]byte(source)); got < count-1 || got > count+1 {
			t.Errorf("%s: estimated %d records of %d", name, got, count)
		}
	}
}
