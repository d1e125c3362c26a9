package core_test

import (
	"strings"
	"testing"

	"github.com/toolsift/toolsift/core"
)

func TestAStoredTypeOutlivesItsField(t *testing.T) {
	types := map[string]string{"year": "keyword"}
	dated := core.Source{Label: "a.csv", Data: []byte("id,year\n1,2020\n"), Types: types}
	undated := core.Source{Label: "b.csv", Data: []byte("id,size\n2,large\n"), Types: types}
	ix, err := core.Build(t.Context(), core.BuildOptions{Sources: []core.Source{dated, undated}})
	if err != nil {
		t.Fatal(err)
	}
	if ix, err = ix.Update(t.Context(), core.Change{RemoveSources: []string{"a.csv"}}); err != nil {
		t.Fatal(err)
	}
	_, err = ix.Update(t.Context(), core.Change{Replace: []core.Source{undated}})
	if err == nil || !strings.Contains(err.Error(), "which no document has") {
		t.Errorf("a new type for a missing field gave %v", err)
	}
}
