package core_test

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

// fortyExamples is enough for the weights to be kept through four more.
func fortyExamples() []core.Example { return sampleExamples("workplace.queries.jsonl")[:40:40] }

func weightsOf(ix *core.Index) []byte {
	weights, _, _ := bytes.Cut(testkit.Must(ix.ExportPolicy()), []byte(`"examples"`))
	return weights
}

func TestOneMoreExampleCountsAtOnceWithTheSameWeights(t *testing.T) {
	withAndWithoutModel(t, sampleSources(), func(t *testing.T, plain *core.Index) {
		many, _ := aligned(plain, fortyExamples(), core.AlignOptions{Force: true})
		corrected := fortyExamples()[3].Query + "!"
		more := []core.Example{{Query: "code mauve, nobody can log in", Gold: []string{incident}}, {Query: corrected, Gold: []string{deploy}}}
		ix := many
		for i := range more {
			var alignment core.Alignment
			ix, alignment = aligned(testkit.Must(core.Open(ix.Bytes(), plain.Model())), more[i:i+1], core.AlignOptions{})
			if want := (core.Alignment{Examples: 41, SinceTraining: i + 1, Installed: true}); !reflect.DeepEqual(alignment, want) {
				t.Errorf("got %+v", alignment)
			}
			wantIDs(t, find(ix, more[i].Query, core.SearchOptions{K: 1}), more[i].Gold...)
		}
		const alike = "the cart is broken, code mauve"
		knows := func(ix *core.Index) bool { return slices.Contains(find(ix, alike, core.SearchOptions{K: 2}), incident) }
		if knows(many) || !knows(ix) || !bytes.Equal(weightsOf(ix), weightsOf(many)) {
			t.Errorf("a request like the new example found %q", find(ix, alike, core.SearchOptions{}))
		}
		readAgain := testkit.Must(plain.ApplyPolicy(t.Context(), testkit.Must(ix.ExportPolicy()), core.ApplyOptions{}))
		for _, example := range sampleExamples("workplace.queries.jsonl") {
			got, want := testkit.Must(ix.Search(example.Query, core.SearchOptions{})), testkit.Must(readAgain.Search(example.Query, core.SearchOptions{}))
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("%q ranks differently once every example is read again", example.Query)
			}
		}
	})
}

func TestTheWeightsAreTrainedAgainWhenItIsDue(t *testing.T) {
	all := sampleExamples("workplace.queries.jsonl")
	ix, _ := aligned(sample(), all[:40], core.AlignOptions{})
	ix, _ = aligned(ix, all[40:43], core.AlignOptions{})
	var others []string
	for i := range ix.Info().Tools / 5 {
		others = append(others, fmt.Sprintf("other%d | Does a job", i))
	}
	grown := testkit.Must(ix.Update(t.Context(), core.Change{Replace: []core.Source{source("other.json", tools(others...))}}))
	if _, alignment := aligned(grown, all[43:44], core.AlignOptions{}); alignment.HeldOut != 44 {
		t.Errorf("in a much larger catalog, got %+v", alignment)
	}
	ix = testkit.Must(grown.Update(t.Context(), core.Change{RemoveSources: []string{"other.json"}}))
	ix, alignment := aligned(ix, all[43:44], core.AlignOptions{})
	if alignment.SinceTraining != 4 {
		t.Errorf("after updates that changed nothing, got %+v", alignment)
	}
	for name, c := range map[string]struct {
		given, left []core.Example
		options     core.AlignOptions
	}{
		"over a tenth are new": {all[44:45], all[:45], core.AlignOptions{}},
		"it is asked for":      {nil, all[:44], core.AlignOptions{Retrain: true}},
		"one is removed":       {nil, all[:43], core.AlignOptions{Remove: []string{all[43].Query}}},
	} {
		got, _ := aligned(ix, c.given, c.options)
		if want, _ := aligned(sample(), c.left, core.AlignOptions{}); !bytes.Equal(got.Bytes(), want.Bytes()) {
			t.Errorf("when %s, the file differs from one that was taught at once", name)
		}
	}
}

func TestOneMoreExampleWithTheCallersVectors(t *testing.T) {
	ix := build(nil, source("v", `{"name":"a","vector":[1,0,0]}{"name":"b","vector":[0.8,0.6,0]}{"name":"c","vector":[0,0,1]}`))
	var examples []core.Example
	for i := range 31 {
		examples = append(examples, core.Example{Query: fmt.Sprint("q", i), Gold: []string{"b"}, Vector: []float32{1, float32(i) / 250, 0}})
	}
	ix, _ = aligned(ix, examples[:30], core.AlignOptions{})
	ix, alignment := aligned(ix, examples[30:], core.AlignOptions{})
	wantIDs(t, find(ix, "other", core.SearchOptions{K: 1, Vector: []float32{1, 0.05, 0}}), "b")
	_, reseeded := aligned(ix, examples[30:], core.AlignOptions{Seed: 1})
	_, vectorless := aligned(ix, []core.Example{{Query: "bare", Gold: []string{"c"}}}, core.AlignOptions{})
	if alignment.SinceTraining != 1 || reseeded.HeldOut != 31 || vectorless.HeldOut != 32 {
		t.Errorf("got %+v, then %+v with another seed and %+v with no vector", alignment, reseeded, vectorless)
	}
}
