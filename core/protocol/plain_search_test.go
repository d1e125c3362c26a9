package protocol

import (
	"reflect"
	"testing"
)

func FuzzPlainSearchesReadAsTheDecoderReadsThem(f *testing.F) {
	const usual = `{"index":2,"query":"say \"hé\"\n","k":3,"mode":"keyword"}`
	if !new(searchParams).readPlain([]byte(usual)) {
		f.Fatal("the usual search isn't plain")
	}
	for _, seed := range []string{usual, `{"k":1.0}`, `{"k":"1"}`, `{"query":"\ud800"}`, `{"query":null}`, `{"k":1,"k":-2} `, `{"K":1}`, `{"k":1}}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var plain, decoded searchParams
		if plain.readPlain(data) && (decode(data, &decoded) != nil || !reflect.DeepEqual(plain, decoded)) {
			t.Fatalf("read %+v, and decoded %+v", plain, decoded)
		}
	})
}
