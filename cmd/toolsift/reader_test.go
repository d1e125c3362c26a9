package main

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/internal/testkit"
)

func TestAskAndEvalWithAReader(t *testing.T) {
	t.Setenv("TOOLSIFT_CACHE", t.TempDir())
	const question = "Where was the designer of Harrow Mill born?"
	mills, reader := testkit.Root("internal", "testkit", "testdata", "mills.jsonl"), testkit.Root("internal", "testkit", "testdata", "reader.siftmodel")
	wantText(t, succeed(t, "ask", mills, question), "Best sentence, from Edda Voss: Dr. Voss was born in Tarnby, the daughter of a ferryman.")
	wantText(t, succeed(t, "ask", mills, question, "--reader", reader), "Answer: Tarnby\nFrom Edda Voss: Dr. Voss")
	labelled := write(t, "q.jsonl", `{"query":"`+question+`","answer":"Tarnby, Denmark","gold":["mill","voss"]}`)
	if f1 := gjson.Get(succeed(t, "eval", mills, "--queries", labelled, "--reader", reader, "--json"), "answers.0.answerF1").Num; int(f1) != 66 {
		t.Errorf("the answer F1 is %f", f1)
	}
	fail(t, "makes embeddings", "ask", mills, question, "--reader", "fast")
	fail(t, "is a reader", "ask", mills, question, "--model", reader)
}
