package core_test

import (
	"math"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

func multilingual() (*core.Model, *core.Index) {
	model := testkit.Must(core.ConvertModel("tiny", testkit.TinyUnigramEncoder().ReadFile))
	return model, build(model, source("t.json", tools("compare_files | Compare two files")))
}

func TestAMultilingualModelCorrectsTyposButNotOtherLanguages(t *testing.T) {
	_, ix := multilingual()
	for query, want := range map[string]int{"comprare two files": 1, "comprare un biglietto": 0} {
		hit := testkit.Must(ix.Search(query, core.SearchOptions{Explain: true})).Hits[0]
		if got := hit.Explanation.Fuzzy; len(got) != want {
			t.Errorf("%q: corrected %v", query, got)
		}
	}
}

func TestAMultilingualModelReadsTheQueryAsTyped(t *testing.T) {
	model, ix := multilingual()
	for _, query := range []string{"comprare two files", "réé café"} {
		own := testkit.Must(ix.Search(query, core.SearchOptions{Explain: true})).Hits[0].Explanation.Cosine
		given := testkit.Must(ix.Search(query, core.SearchOptions{Explain: true, Vector: model.Embed(query)})).Hits[0].Explanation.Cosine
		if math.Abs(float64(own-given)) > 1e-4 {
			t.Errorf("%q: the cosine is %v, and %v for the vector of the text itself", query, own, given)
		}
	}
}

func TestMeaningAloneDecidesWhetherAnotherLanguageMatches(t *testing.T) {
	_, ix := multilingual()
	// With a vector along one axis, a search by plain cosine scores the tool's own value on that axis.
	alike, opposite := make([]float32, ix.Info().Dims), make([]float32, ix.Info().Dims)
	for i := range alike {
		axis := make([]float32, len(alike))
		axis[i] = 1
		alike[i] = testkit.Must(ix.Search("", core.SearchOptions{Mode: core.ModeVector, Vector: axis})).Hits[0].Score
		opposite[i] = -alike[i]
	}
	const query = "coteja estos archivos"
	if testkit.Must(ix.Search(query, core.SearchOptions{Vector: alike})).NoMatch {
		t.Error("a query with the tool's meaning gave NoMatch")
	}
	if !testkit.Must(ix.Search(query, core.SearchOptions{Vector: opposite})).NoMatch {
		t.Error("a query with the opposite meaning matched")
	}
}
