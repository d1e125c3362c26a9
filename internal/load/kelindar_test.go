package load

import (
	"os"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

// kelindar/search v0.4.1 wrote these files, each with a vector near each of three axes.
var kelindarFiles = map[string]core.RawJSON{
	"strings.kelindar":          `{"id":"east","text":"east"}`,
	"numbers.kelindar":          `{"id":"2","text":""}`,
	"bytes-undeflated.kelindar": `{"id":"2","text":"","base64":"/g=="}`,
}

func TestAKelindarIndexImportsAsVectors(t *testing.T) {
	for name, want := range kelindarFiles {
		index := testkit.Must(core.Build(t.Context(), core.BuildOptions{Sources: testkit.Must(Sources([]string{"testdata/" + name}))}))
		hits := testkit.Must(index.Search("", core.SearchOptions{Mode: core.ModeVector, Vector: []float32{0, 1, 0}})).Hits
		if len(hits) != 3 || hits[0].JSON != want || hits[0].Score < 0.99 {
			t.Errorf("%s gave %v", name, hits)
		}
	}
}

func TestATruncatedKelindarIndexIsRefused(t *testing.T) {
	for name := range kelindarFiles {
		data := testkit.Must(os.ReadFile("testdata/" + name))
		_, _, err := kelindarIndex(name, data[:len(data)-3])
		testkit.WantError(t, err, core.ErrCorrupt, name, "truncated")
	}
}
