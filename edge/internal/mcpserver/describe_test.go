package mcpserver

import "testing"

func TestAModelReadsNoIconsOrVector(t *testing.T) {
	const schema = `"inputSchema":{"properties":{"icons":{"enum":[9007199254740993,"<"]}}}`
	got := withoutBulk(`{"icons":[{"src":"data:,A"}],"name":"a",` + schema + `,"embedding":[0.5]}`)
	if want := `{"name":"a",` + schema + `}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
