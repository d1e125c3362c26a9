package core_test

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/load"
	"github.com/toolsift/toolsift/internal/testkit"
)

func source(label, text string) core.Source { return core.Source{Label: label, Data: []byte(text)} }

// tools writes a catalog from lines of "name | description | required parameter...".
func tools(lines ...string) string {
	var list []map[string]any
	for _, line := range lines {
		cells := append(strings.Split(line, " | "), "")
		required, properties := slices.DeleteFunc(cells[2:], func(s string) bool { return s == "" }), map[string]any{}
		for _, name := range required {
			properties[name] = map[string]any{"type": "string"}
		}
		list = append(list, map[string]any{"name": cells[0], "description": cells[1], "inputSchema": map[string]any{"properties": properties, "required": required}})
	}
	return string(testkit.Must(json.Marshal(list)))
}

func build(model *core.Model, sources ...core.Source) *core.Index {
	return testkit.Must(core.Build(context.Background(), core.BuildOptions{Sources: sources, Model: model}))
}

func sampleSources() []core.Source {
	return testkit.Must(load.Sources([]string{testkit.Root("catalogs", "workplace")}))
}

var sample = sync.OnceValue(func() *core.Index { return build(fastmodel.Model(), sampleSources()...) })

func sampleExamples(file string) []core.Example {
	return testkit.Must(core.ReadExamples(file, testkit.Must(os.ReadFile(testkit.Root("catalogs", file)))))
}

func idsOf(result core.Result) []string {
	ids := []string{}
	for _, hit := range result.Hits {
		ids = append(ids, hit.ID)
	}
	return ids
}

func find(ix *core.Index, query string, options core.SearchOptions) []string {
	return idsOf(testkit.Must(ix.Search(query, options)))
}

func wantIDs(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// withAndWithoutModel runs a check on a hybrid index and on a keyword one.
func withAndWithoutModel(t *testing.T, sources []core.Source, check func(*testing.T, *core.Index)) {
	t.Run("fast", func(t *testing.T) { check(t, build(fastmodel.Model(), sources...)) })
	t.Run("none", func(t *testing.T) { check(t, build(nil, sources...)) })
}
