package core_test

import (
	"bytes"
	"context"
	"os"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/testkit"
)

func proseIndex(t *testing.T) *core.Index {
	t.Helper()
	sources := []core.Source{{Label: "mills", Data: testkit.Must(os.ReadFile(testkit.Root("internal", "testkit", "testdata", "mills.jsonl")))}}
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
	for _, question := range []string{"Who won the 2018 World Cup?", "Which engineer invented the telephone?"} {
		answer := testkit.Must(proseIndex(t).Ask(t.Context(), question, core.AskOptions{}))
		if answer.Sentence != nil || answer.Cited != 0 || len(answer.Evidence) == 0 {
			t.Errorf("%s: the sentence is %+v, with %d cited of %d", question, answer.Sentence, answer.Cited, len(answer.Evidence))
		}
	}
}

func tinyReader() *core.Model {
	return testkit.Must(core.ConvertModel("tiny", testkit.TinyReader().ReadFile))
}

func TestTheStoredTinyReaderIsCurrent(t *testing.T) {
	path := testkit.Root("internal", "testkit", "testdata", "reader.siftmodel")
	if stored, _ := os.ReadFile(path); !bytes.Equal(stored, tinyReader().Bytes()) {
		t.Errorf("%s, which other hosts' tests read, was stale; it is written again (%v)", path, os.WriteFile(path, tinyReader().Bytes(), 0o644))
	}
}

func TestAReaderAnswersHopByHopOrDeclines(t *testing.T) {
	ix, options := proseIndex(t), core.AskOptions{Reader: tinyReader()}
	answer := testkit.Must(ix.Ask(t.Context(), "Where was the designer of Harrow Mill born?", options))
	if answer.Answer != "Tarnby" || answer.Text != "Tarnby" || answer.Sentence.ID != "voss" || answer.Readings != nil {
		t.Errorf("got %+v", answer)
	}
	if last := answer.Steps[len(answer.Steps)-1]; last.Arguments != `{"question":"Where was Edda Voss born?","ids":["voss"]}` {
		t.Errorf("the last step is %+v", last)
	}
	for _, question := range []string{"Did Cinder Forge make nails?", "Who won the 2018 World Cup?"} {
		if answer := testkit.Must(ix.Ask(t.Context(), question, options)); answer.Answer != nil {
			t.Errorf("%s: got %v, with a confidence of %f", question, answer.Answer, answer.Confidence)
		}
	}
}

func TestReadingStopsWhenItIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	passes := 0
	_, err := proseIndex(t).Ask(ctx, "Where was the designer of Harrow Mill born?", core.AskOptions{Reader: tinyReader(), OnStep: func(step core.Step) {
		if step.Tool == "read" {
			passes++
			cancel()
		}
	}})
	if testkit.WantError(t, err, context.Canceled); passes != 1 {
		t.Errorf("it made %d passes", passes)
	}
}

func TestAReaderAndAnEmbedderAreNotMistaken(t *testing.T) {
	_, err := proseIndex(t).Ask(t.Context(), "Who?", core.AskOptions{Reader: fastmodel.Model()})
	testkit.WantError(t, err, core.ErrInvalid, "isn't a reader")
	_, err = core.Build(t.Context(), core.BuildOptions{Model: tinyReader()})
	testkit.WantError(t, err, core.ErrInvalid, "is a reader")
}

func TestProseIsReadBeforeItsPhrasesAreMatched(t *testing.T) {
	answer := testkit.Must(proseIndex(t).Ask(t.Context(), "Which Danish engineer was born in Tarnby?", core.AskOptions{}))
	if answer.Answer != nil || answer.Sentence == nil || answer.Sentence.ID != "voss" {
		t.Errorf("got %v, read as %s", answer.Answer, answer.Reading)
	}
}
