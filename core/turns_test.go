package core_test

import (
	"context"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/testkit"
)

func TestAnLLMSeesEarlierTurnsAndCannotRaiseTheMatch(t *testing.T) {
	ix := build(fastmodel.Model(), core.Source{Label: "tools.jsonl", Data: v1("tools.jsonl")})
	var prompt string
	llm := func(_ context.Context, request core.LLMRequest) (core.LLMReply, error) {
		prompt = request.Messages[1].Content
		return core.LLMReply{Content: "adopt_pet"}, nil
	}
	const query = "factorise it"
	options := core.SearchOptions{Context: []string{"hello", "here is a\npolynomial"}}
	plain, got := testkit.Must(ix.Search(query, options)), testkit.Must(ix.SearchWithLLM(t.Context(), llm, query, options))
	if !strings.Contains(prompt, "hello here is a polynomial") {
		t.Errorf("the prompt is %q", prompt)
	}
	if got.Hits[0].ID != "adopt_pet" || got.Match != plain.Match || got.NoMatch != plain.NoMatch {
		t.Errorf("got %s and a match that is %s, where the user's words are %s", got.Hits[0].ID, got.Match, plain.Match)
	}
}
