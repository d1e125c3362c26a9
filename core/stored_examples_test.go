package core_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

func TestExamplesAreListedWithTheRanksThatSearchesGive(t *testing.T) {
	ix, _ := aligned(sample(), idiomExamples(), core.AlignOptions{})
	listed := testkit.Must(ix.Examples(t.Context(), core.ExamplesOptions{Ranks: true}))
	if len(listed) != len(idioms) {
		t.Fatalf("got %+v", listed)
	}
	for i, example := range listed {
		plain := find(sample(), idioms[i].request, core.SearchOptions{K: 50})
		for at, id := range idioms[i].tools {
			before, after := example.Ranks.Before[at], example.Ranks.After[at]
			if example.Gold[at] != id || before != 1+slices.Index(plain, id) || after < 1 || after > len(example.Gold) {
				t.Errorf("got %+v with the ranks %+v", example, example.Ranks)
			}
		}
	}
	one := testkit.Must(ix.Examples(t.Context(), core.ExamplesOptions{Query: "Let it LOOSE!"}))
	if len(one) != 1 || one[0].Query != "let it loose" || one[0].Ranks != nil {
		t.Errorf("got %+v", one)
	}
}

func TestARemovedExampleLeavesNoTrace(t *testing.T) {
	examples := idiomExamples()[:3]
	three, _ := aligned(sample(), examples, core.AlignOptions{})
	two, _ := aligned(three, nil, core.AlignOptions{Remove: []string{"Sound the alarm!"}})
	if want, _ := aligned(sample(), examples[:2], core.AlignOptions{}); !bytes.Equal(two.Bytes(), want.Bytes()) {
		t.Error("the index differs from one that never had the example")
	}
	none, _ := aligned(two, nil, core.AlignOptions{Remove: []string{examples[0].Query, examples[1].Query}})
	if !bytes.Equal(none.Bytes(), sample().Bytes()) {
		t.Error("the index with no examples differs from the untaught one")
	}
	if _, _, err := two.Align(t.Context(), nil, core.AlignOptions{Remove: []string{"sound the alarm"}}); !errors.Is(err, core.ErrNotFound) {
		t.Errorf("removing an unknown request gave %v", err)
	}
}

func TestAnExampleWhoseToolIsGoneOutlastsTheOthers(t *testing.T) {
	examples := []core.Example{{Query: "drop a line", Gold: []string{"send_email"}}, {Query: "let it loose", Gold: []string{deploy}}}
	ix, _ := aligned(sample(), examples, core.AlignOptions{})
	ix = testkit.Must(ix.Update(t.Context(), core.Change{Remove: []core.Key{{ID: "send_email"}}}))
	ix, _ = aligned(ix, nil, core.AlignOptions{Remove: []string{"let it loose"}})
	left := testkit.Must(ix.Examples(t.Context(), core.ExamplesOptions{Ranks: true}))
	if len(left) != 1 || left[0].Query != "drop a line" || left[0].Ranks.After[0] != 0 {
		t.Errorf("got %+v", left)
	}
}
