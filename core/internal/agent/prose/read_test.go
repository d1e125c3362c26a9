package prose

import (
	"regexp"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/core/internal/agent/mention"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/internal/testkit"
)

const corpus = `{"id":"a","title":"Harrow Mill (Wend)","text":"Harrow Mill is a listed building of 1840. It was designed by Edda Voss."}
{"id":"b","title":"Cinder Forge","text":"Cinder Forge is a listed building of 1850. It was designed by Piet Aalder."}
{"id":"c","title":"Edda Voss","text":"Edda Voss was a Danish engineer, born in 1801. She kept bees for most of her life."}
{"id":"d","title":"Piet Aalder","text":"Piet Aalder was a Dutch engineer, born in 1790. He won a cup for rowing on the river."}`

func lookUp(question, cited string) *LookUp {
	draft := index.NewDraft(nil)
	_ = draft.Add(index.Input{File: catalog.File{Label: "mills", Data: []byte(corpus)}})
	ix := testkit.Must(draft.Build(func(int, int) error { return nil }))
	var records []int32
	for _, id := range cited {
		records = append(records, id-'a')
	}
	return New(mention.NewFinder(toolbox.NewCorpus(ix, nil)), question, records)
}

// byPattern reads a year where it is asked when, and else a nationality.
func byPattern(question, passage string) (words []embed.Word) {
	wanted := regexp.MustCompile(`^D(anish|utch)$`)
	if strings.HasPrefix(question, "When") {
		wanted = regexp.MustCompile(`^\d+$`)
	}
	for _, at := range regexp.MustCompile(`\w+`).FindAllStringIndex(passage, -1) {
		logit := float32(10 * indicator(wanted.MatchString(passage[at[0]:at[1]])))
		words = append(words, embed.Word{From: at[0], To: at[1], Start: logit, End: logit})
	}
	return words
}

func TestComparisons(t *testing.T) {
	for _, c := range []struct{ question, cited, want string }{
		{"Which was built first, Cinder Forge or Harrow Mill?", "ab", "Harrow Mill"},
		{"Which was built more recently, Cinder Forge or Harrow Mill?", "ab", "Cinder Forge"},
		{"Who is younger, Edda Voss or Piet Aalder?", "cd", "Edda Voss"},
		{"Which has the designer who was born first, Harrow Mill or Cinder Forge?", "abcd", "Cinder Forge"},
		{"Which has the designer who was born first, Harrow Mill or Cinder Forge?", "abc", ""},
		{"Are Edda Voss and Piet Aalder of the same nationality?", "cd", "no"},
		{"Are Edda Voss and Piet Aalder both engineers?", "cd", "yes"},
		{"Are Edda Voss and Piet Aalder both painters?", "cd", ""},
		{"Was Edda Voss an engineer for Piet Aalder?", "cd", ""},
		{"Was Edda Voss Dutch?", "c", ""},
	} {
		if got := lookUp(c.question, c.cited).Read(byPattern, func(Pass) bool { return true }); got.Text != c.want || got.IsSure() != (c.want != "") {
			t.Errorf("%s: got %+v", c.question, got)
		}
	}
}

func TestTheQuestionOfTheSecondHop(t *testing.T) {
	for question, want := range map[string]string{
		"Where was the designer of Harrow Mill born?":                 "Where was Edda Voss born?",
		"Where was Harrow Mill's designer born?":                      "Where was Edda Voss born?",
		"Who is the father of the designer of the Harrow Mill (Wend)": "Who is the father of Edda Voss",
		"Who is the designer of Harrow Mill?":                         "Who is the designer of Edda Voss?",
		"Harrow Mill's ":                                              "Edda Voss's ",
	} {
		l := lookUp(question, "ac")
		if got := l.questionAfter(l.documents[0], l.documents[1]); got != want {
			t.Errorf("%s: got %q", question, got)
		}
	}
}
