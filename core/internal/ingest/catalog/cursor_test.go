package catalog

import (
	"testing"

	"github.com/tidwall/gjson"
)

// The cursor sees in valid JSON what gjson sees, and comes to an end in anything else.
func FuzzCursor(f *testing.F) {
	for _, seed := range []string{
		`{}`, `[]`, `{"a`, `{"a":`, `["\`, `[-1e3,true,null,"",[{"]":"\\"}]]`,
		"{ \"k\\u0065y\" :\t\"a\\\"b\\n\" ,\n\"n\": 1 , \"o\": {\"x\": \"}\"}, \"\":false}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, json string) {
		c := contentsOf(json)
		var keys []string
		var values []gjson.Result
		for c.next() {
			keys, values = append(keys, c.key), append(values, c.value())
		}
		if c.json == "" || !gjson.Valid(json) {
			return
		}
		seen := 0
		for key, want := range gjson.Parse(json).ForEach {
			if seen == len(values) {
				t.Fatalf("the cursor missed %s", want.Raw)
			}
			got := values[seen]
			if keys[seen] != key.Str || got.Type != want.Type || got.Raw != want.Raw || got.Str != want.Str || got.Index != want.Index {
				t.Fatalf("got %q: %#v, want %q: %#v", keys[seen], got, key.Str, want)
			}
			seen++
		}
		if seen != len(values) {
			t.Fatalf("the cursor saw %d values, and gjson %d", len(values), seen)
		}
	})
}
