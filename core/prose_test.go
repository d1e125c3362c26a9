package core_test

import (
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/testkit"
)

const millsAndMakers = `{"id":"mill","title":"Harrow Mill","text":"Harrow Mill stands on the Wend. It was designed by Edda Voss. Its wheel still turns on feast days."}
{"id":"voss","title":"Edda Voss","text":"Edda Voss (1801 – 1880) was a Danish engineer. Dr. Voss was born in Tarnby, the daughter of a ferryman. She kept bees."}
{"id":"forge","title":"Cinder Forge","text":"Cinder Forge made nails for the coast. It was designed by Piet Aalder."}
{"id":"aalder","title":"Piet Aalder","text":"Piet Aalder (1790 – 1885) was a Dutch engineer. He won a cup for rowing."}
{"id":"marsh","title":"Marsh Walk","text":"A walk through a quiet world of reeds, opened in 2018."}`

func proseIndex(t *testing.T) *core.Index {
	t.Helper()
	sources := []core.Source{{Label: "mills", Data: []byte(millsAndMakers)}}
	return testkit.Must(core.Build(t.Context(), core.BuildOptions{Sources: sources, Model: fastmodel.Model()}))
}

func TestALookUpShowsItsBestSentenceWhole(t *testing.T) {
	answer := testkit.Must(proseIndex(t).Ask(t.Context(), "Where was the designer of Harrow Mill born?", core.AskOptions{}))
	const want = "Dr. Voss was born in Tarnby, the daughter of a ferryman."
	if s := answer.Sentence; s == nil || s.ID != "voss" || s.Passage != want || answer.Cited == 0 || answer.Answer != nil {
		t.Errorf("the sentence is %+v, with %d cited and the answer %v", s, answer.Cited, answer.Answer)
	}
}

func TestAQuestionOffTheTopicCitesNothing(t *testing.T) {
	for _, question := range []string{"Who won the 2018 Football World Cup in Russia?", "Which engineer invented the telephone?"} {
		answer := testkit.Must(proseIndex(t).Ask(t.Context(), question, core.AskOptions{}))
		if answer.Sentence != nil || answer.Cited != 0 || len(answer.Evidence) == 0 {
			t.Errorf("%s: the sentence is %+v, with %d cited of %d", question, answer.Sentence, answer.Cited, len(answer.Evidence))
		}
	}
}
