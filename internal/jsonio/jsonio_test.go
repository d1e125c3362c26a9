package jsonio

import (
	"encoding/json"
	"errors"
	"testing"
)

func TestAWrongTypeSaysWhatIsExpected(t *testing.T) {
	var into struct {
		K      *int
		Seed   uint64
		Fresh  bool
		Vector []float32
		Filter struct{ Allow []string }
	}
	for text, want := range map[string]string{
		`{"K":"3"}`:                 `expected a whole number in "K", found a string`,
		`{"K":1.5}`:                 `expected a whole number in "K", found 1.5`,
		`{"Seed":-1}`:               `expected a whole number from 0 up in "Seed", found -1`,
		`{"Fresh":1}`:               `expected true or false in "Fresh", found a number`,
		`{"Vector":[true]}`:         `expected a number in "Vector", found a boolean`,
		`{"Filter":[]}`:             `expected an object in "Filter", found a list`,
		`{"Filter":{"Allow":"a"}}`:  `expected a list in "Allow", found a string`,
		`{"Filter":{"Allow":[{}]}}`: `expected a string in "Allow", found an object`,
	} {
		wrong, _ := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal([]byte(text), &into))
		if got := Expected(Key(wrong), wrong); got != want {
			t.Errorf("%s gave %s", text, got)
		}
	}
}
