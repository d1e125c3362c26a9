package convert

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/internal/testkit"
)

func TestAReaderGivesEachWordThatFitsItsPlace(t *testing.T) {
	reader := testkit.Must(embed.Open(testkit.Must(Model("tiny", testkit.TinyReader().ReadFile))))
	const passage = " Né à Tarnby,\xff 山川 [SEP]"
	var got []string
	for _, word := range reader.Read("Where?", passage) {
		if got = append(got, passage[word.From:word.To]); (word.Start > 5) != (got[len(got)-1] == "Tarnby") {
			t.Errorf("%q has the logit %f", got[len(got)-1], word.Start)
		}
	}
	if want := []string{"Né", "à", "Tarnby", ",", "山", "川", "[", "SEP", "]"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	long := strings.Repeat("word ", 1000)
	if words := reader.Read(long, long); len(words) != 128-32-2 {
		t.Errorf("it read %d words", len(words))
	}
}

func TestReaderMatchesTransformers(t *testing.T) {
	if os.Getenv("SPANS") == "" {
		t.Skip("make bench-reference runs this with a real reader")
	}
	reader := testkit.Must(embed.Open(testkit.Must(os.ReadFile(os.Getenv("MODEL")))))
	var total, worst, logits, passages, agreed float64
	for line := range strings.Lines(string(testkit.Must(os.ReadFile(os.Getenv("SPANS"))))) {
		row := gjson.Parse(line)
		words, starts, ends := reader.Read(row.Get("question").Str, row.Get("passage").Str), row.Get("starts").Array(), row.Get("ends").Array()
		if len(words) != len(starts) {
			t.Fatalf("%q has %d words, and %d in transformers", row.Get("passage").Str, len(words), len(starts))
		}
		ours, theirs := 0, 0
		for i, word := range words {
			for _, gap := range []float64{float64(word.Start) - starts[i].Num, float64(word.End) - ends[i].Num} {
				total, worst, logits = total+math.Abs(gap), max(worst, math.Abs(gap)), logits+1
			}
			if word.Start > words[ours].Start {
				ours = i
			}
			if starts[i].Num > starts[theirs].Num {
				theirs = i
			}
		}
		if passages++; ours == theirs {
			agreed++
		}
	}
	t.Logf("%.0f logits differ by %.3f on average and %.3f at most; %.0f of %.0f best starts agree", logits, total/logits, worst, agreed, passages)
	if total/logits > 0.1 || agreed < 0.9*passages {
		t.Error("that is too far from transformers")
	}
}
