package mcpserver

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/service"
)

const summaryBytes = 300

type searchArguments struct {
	Query       string     `json:"query"`
	Context     core.Turns `json:"context"`
	K           int        `json:"k"`
	Groups      []string   `json:"groups"`
	Definitions bool       `json:"definitions"`
}

type summary struct {
	core.Key
	Name        string          `json:"name"`
	Group       string          `json:"group"`
	Score       float32         `json:"score"`
	Description string          `json:"description,omitempty"`
	Annotations map[string]bool `json:"annotations,omitempty"`
	Record      core.RawJSON    `json:"record,omitempty"`
}

// safetyHints returns the annotations that say whether a tool changes anything, which a model needs before it calls it.
func safetyHints(record core.RawJSON) map[string]bool {
	hints, annotations := map[string]bool{}, gjson.Get(string(record), "annotations")
	for _, name := range []string{"readOnlyHint", "destructiveHint"} {
		if hint := annotations.Get(name); hint.IsBool() {
			hints[name] = hint.Bool()
		}
	}
	return hints
}

type searchResult struct {
	Hits        []summary  `json:"hits"`
	NoMatch     bool       `json:"noMatch"`
	Match       core.Match `json:"match"`
	Advice      string     `json:"advice,omitempty"`
	Unavailable []string   `json:"unavailableServers,omitempty"`
}

func (s *Server) searchTools(ctx context.Context, state *service.RequestState, arguments searchArguments) (searchResult, error) {
	request := service.SearchRequest{Query: arguments.Query, SearchOptions: core.SearchOptions{K: arguments.K, Context: arguments.Context, Filter: core.Filter{Kind: core.KindTool}}}
	if len(arguments.Groups) > 0 { // models send an empty list when they mean no filter
		request.Filter.Groups = arguments.Groups
	}
	result, err := s.Search(ctx, state, request)
	out := searchResult{Hits: []summary{}, NoMatch: result.NoMatch, Match: result.Match}
	for _, hit := range result.Hits {
		brief := summary{Key: hit.Key, Name: hit.Name, Group: hit.Group, Score: hit.Score, Annotations: safetyHints(hit.JSON)}
		if arguments.Definitions {
			brief.Record = hit.JSON
		} else {
			brief.Description = truncate(hit.Description())
		}
		out.Hits = append(out.Hits, brief)
	}
	if s.IsGateway(state) {
		out.Unavailable = slices.DeleteFunc(s.Gateway.Unavailable(), func(server string) bool { return !state.Caller.SeesGroup(server) })
	}
	out.Advice = out.advice()
	return out, err
}

// advice tells the model what to make of the hits. It says to stop only if the search is sure, and saw every server's tools.
func (r searchResult) advice() string {
	switch {
	case r.Match == core.MatchStrong:
		return ""
	case r.Match == core.MatchWeak:
		return "These are weak matches. Use one only if it does what is needed, or search again in other words."
	case len(r.Unavailable) > 0:
		return "No tool matches, but one of the unavailable servers may have it. Any hits are only the nearest."
	}
	return "No tool matches, so don't search for it again. Any hits are only the nearest."
}

func truncate(description string) string {
	if len(description) <= summaryBytes {
		return description
	}
	return strings.ToValidUTF8(description[:summaryBytes], "") + "…"
}

// keyArguments accepts a name in place of an id, since the two are the same for every tool but an OpenAPI operation.
type keyArguments struct {
	core.Key
	Name string `json:"name"`
}

func (s *Server) describeTool(ctx context.Context, state *service.RequestState, arguments keyArguments) (core.Record, error) {
	return s.Record(ctx, state, core.Key{ID: cmp.Or(arguments.ID, arguments.Name), Source: arguments.Source})
}
