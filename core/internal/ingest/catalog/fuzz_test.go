package catalog

import (
	"encoding/json"
	"testing"
)

func FuzzSplitDocuments(f *testing.F) {
	f.Add(`{"openapi":"3.2.0","$self":"https://example.com/v1/api","paths":{"$ref":"a.json"},"components":{"schemas":{"$ref":"./d/b.json"}}}`,
		`{"/x":{"post":{"parameters":[{"$ref":"https://example.com/v1/d/b.json#/P"}],"requestBody":{"content":{"application/json":{"schema":{"$ref":"api.json#/components/schemas/S"}}}}}}}`,
		`{"P":{"name":"p","in":"query"},"S":{"properties":{"next":{"$ref":"b.json#/S"},"up":{"$ref":"../a.json#/~1x"}}}}`)
	f.Add(`{"swagger":"2.0","paths":{"/x":{"$ref":"a.json"}}}`, `{"$ref":"d/b%2Ejson"}`, `{"get":{"responses":{"200":{"$ref":"../a.json"}}}}`)
	f.Fuzz(func(t *testing.T, root, a, b string) {
		read, err := readSplit(root, map[string]string{"a.json": a, "d/b.json": b})
		if err != nil {
			return
		}
		for _, record := range read.Records {
			if !json.Valid([]byte(record.JSON)) {
				t.Fatalf("made the record %q", record.JSON)
			}
		}
	})
}
