package core_test

import (
	"math"
	"slices"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/internal/testkit"
)

// adapted gives a model an adapter that takes a vector's first values away, and calls cosines under weak weak.
func adapted(model *core.Model, weak float32) (*core.Model, error) {
	const rank = embed.AdapterRank
	dims := model.Info().Dims
	ints := make([]int8, 2*dims*rank)
	for i := range 8 {
		at := i/2*16 + i*2 + i%2 // of input i for output i, in the first panel
		ints[at], ints[dims*rank+at] = 1, -1
	}
	ones := func(n int) []float32 { return slices.Repeat([]float32{1}, n) }
	var w section.Writer
	for _, entry := range testkit.Must(embed.Format.Open(model.Bytes())).Entries {
		section.Put(&w, entry.Tag, entry.Data)
	}
	section.Put(&w, "QINT", ints)
	section.Put(&w, "QFLT", slices.Concat(ones(rank), make([]float32, rank), ones(dims), make([]float32, dims), []float32{weak}))
	return core.OpenModel(testkit.Must(w.Bytes(embed.Format)))
}

func TestAnAdapterChangesRequestsForToolsOnly(t *testing.T) {
	const query = "coteja estos archivos"
	plain, plainTools := multilingual()
	model := testkit.Must(adapted(plain, 0))
	cosine := func(ix *core.Index, vector []float32) float64 {
		return float64(testkit.Must(ix.Search(query, core.SearchOptions{Mode: core.ModeVector, Vector: vector})).Hits[0].Score)
	}
	changed := plain.Embed(query)
	clear(changed[:8])
	got := cosine(build(model, source("t.json", tools("compare_files | Compare two files"))), nil)
	if want, before := cosine(plainTools, changed), cosine(plainTools, nil); math.Abs(got-want) > 1e-3 || math.Abs(got-before) < 1e-2 {
		t.Errorf("a tool's cosine went from %v to %v, and not to %v", before, got, want)
	}
	notes := source("notes.jsonl", `{"id": "files", "text": "How to compare two files."}`)
	if got, want := cosine(build(model, notes), nil), cosine(build(plain, notes), nil); got != want {
		t.Errorf("a document's cosine went from %v to %v", want, got)
	}
}

func TestAnAdapterSaysWhichCosinesAreWeak(t *testing.T) {
	plain, _ := multilingual()
	for weak, want := range map[float32]bool{-1: false, 1: true} {
		ix := build(testkit.Must(adapted(plain, weak)), source("t.json", tools("compare_files | Compare two files")))
		if got := testkit.Must(ix.Search("coteja estos archivos", core.SearchOptions{})).NoMatch; got != want {
			t.Errorf("with %v as the least cosine, NoMatch is %v", weak, got)
		}
	}
	if _, err := adapted(plain, float32(math.NaN())); err == nil {
		t.Error("an adapter that holds NaN opened")
	}
}
