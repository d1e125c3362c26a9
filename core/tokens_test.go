package core_test

import (
	"strings"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/testkit"
)

func TestTokensCountWhatAModelGets(t *testing.T) {
	const (
		schema   = `{"type":"object","properties":{"to":{"type":"string"}}}`
		head     = `"name":"send_mail","description":"Send mail."`
		tool     = `{` + head + `,"inputSchema":` + schema + `}`
		document = `{"id":"a","text":"Send mail.","vector":"a column"}`
	)
	unsent := `"icons":[{"src":"data:image/png;base64,` + strings.Repeat("A", 2000) + `"}],"_meta":{"a":"b"},"embedding":[0.25,0.5,0.75],`
	for name, c := range map[string]struct{ source, sent string }{
		"MCP":         {`{` + unsent + `"annotations":{"readOnlyHint":true},"outputSchema":` + schema + `,` + tool[1:], tool},
		"Anthropic":   {`{` + head + `,"input_schema":` + schema + `,"cache_control":{"type":"ephemeral"}}`, tool},
		"OpenAI":      {`{"type":"function","function":{` + unsent + head + `,"parameters":` + schema + `}}`, tool},
		"Gemini":      {`{"functionDeclarations":[{` + head + `,"parametersJsonSchema":` + schema + `}]}`, tool},
		"only titled": {`{"name":"send_mail","title":"Send mail.","inputSchema":` + schema + `}`, tool},
		"OpenAPI": {`{"openapi":"3.1.0","paths":{"/mail":{"post":{"operationId":"send_mail","summary":"Send mail.",
			"parameters":[{"name":"to","in":"query","schema":{"type":"string"}}]}}}}`, tool},
		"document": {`{` + unsent + document[1:], document},
	} {
		ix, want := build(fastmodel.Model(), core.Source{Label: "a", Data: []byte(c.source)}), (len(c.sent)+3)/4
		hits := testkit.Must(ix.Search("send mail", core.SearchOptions{MaxTokens: want})).Hits
		if len(hits) != 1 || hits[0].Tokens != want || hits[0].EstimateTokens() != want || ix.Info().Tokens != want {
			t.Errorf("%s: got %d tokens and %.300v, want %d", name, ix.Info().Tokens, hits, want)
		}
	}
}

// With no model the files aren't embedded again, so their tokens are counted as they open.
func TestV1FilesHaveTheTokensOfAFreshBuild(t *testing.T) {
	for file, from := range map[string]string{"tools.sift": "tools.jsonl", "corpus.sift": "corpus.csv"} {
		stored, fresh := testkit.Must(core.Open(v1(file), nil)), build(nil, core.Source{Label: from, Data: v1(from)})
		if got, want := stored.Info().Tokens, fresh.Info().Tokens; got != want || got == 0 {
			t.Errorf("%s has %d tokens, want %d", file, got, want)
		}
	}
}
