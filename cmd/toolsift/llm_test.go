package main

import (
	"encoding/json"
	"testing"

	"github.com/toolsift/toolsift/internal/testkit"
)

func TestARequestFieldIsJSONOrText(t *testing.T) {
	fields := testkit.Must(requestFields([]string{"effort=none", "seed=7", `thinking={"on":false}`, "temperature=null", "user=a=b"}))
	want := `{"effort":"none","seed":7,"temperature":null,"thinking":{"on":false},"user":"a=b"}`
	if got := string(testkit.Must(json.Marshal(fields))); got != want {
		t.Errorf("got %s", got)
	}
	for setting, phrase := range map[string]string{"effort": "NAME=VALUE", "thinking={on:false}": "single quotes"} {
		_, err := requestFields([]string{setting})
		testkit.WantError(t, err, nil, phrase)
	}
}
