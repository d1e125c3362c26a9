package align_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/internal/search/align"
	"github.com/toolsift/toolsift/internal/testkit"
)

func TestClearlyWorseWeightsAreLeftOutAndTheExamplesKept(t *testing.T) {
	align.OverratePrior(t)
	catalog, examples := `{"name":"rest"}`, []core.Example{{Query: "put my feet up", Gold: []string{"rest"}}}
	for job := range strings.FieldsSeq("paint bake sail knit weld mow sing fish dig") {
		catalog += fmt.Sprintf(`{"name":%q}`, job)
		examples = append(examples, core.Example{Query: job + " zorp blick", Gold: []string{job}})
	}
	before := testkit.Must(core.Build(t.Context(), core.BuildOptions{Sources: []core.Source{{Label: "jobs", Data: []byte(catalog)}}}))
	after, alignment, err := before.Align(t.Context(), examples, core.AlignOptions{})
	if err != nil || alignment.Installed || after.Info().Policy.Weights > 0 || alignment.After[1].NDCG >= alignment.Before[1].NDCG {
		t.Fatalf("got %+v and the error %v", alignment, err)
	}
	for _, example := range examples {
		if result := testkit.Must(after.Search(example.Query, core.SearchOptions{})); result.Hits[0].ID != example.Gold[0] || result.NoMatch {
			t.Errorf("%q found %+v", example.Query, result)
		}
	}
	if hits := testkit.Must(after.Search("bake zorp", core.SearchOptions{})).Hits; len(hits) != 1 {
		t.Errorf("the examples changed another query: %+v", hits)
	}
	forced, alignment, err := before.Align(t.Context(), examples, core.AlignOptions{Force: true})
	if err != nil || !alignment.Installed || forced.Info().Policy.Weights == 0 {
		t.Errorf("with Force, got %+v and the error %v", alignment, err)
	}
}
