package mcpserver

import (
	"context"
	"slices"
	"strings"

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
	Score       *float32        `json:"score,omitempty"`
	Description string          `json:"description,omitempty"`
	Annotations map[string]bool `json:"annotations,omitempty"`
	CallWith    string          `json:"callWith,omitempty"`
	Record      core.RawJSON    `json:"record,omitempty"`
}

// summarize describes a tool briefly, or with its whole definition.
func (s *Server) summarize(state *service.RequestState, record core.Record, whole bool) summary {
	record = s.corrected(state, record)
	brief := summary{Key: record.Key, Name: record.Name, Group: record.Group, Annotations: safetyHints(record.JSON), CallWith: s.callWith(state, record)}
	if whole {
		brief.Record = withoutBulk(record.JSON)
	} else {
		brief.Description = truncate(record.Description(), summaryBytes)
	}
	return brief
}

type searchResult struct {
	Hits        []summary  `json:"hits"`
	NoMatch     *bool      `json:"noMatch,omitempty"` // unknown while a server is starting
	Match       core.Match `json:"match"`
	Advice      string     `json:"advice,omitempty"`
	Unavailable []string   `json:"unavailableServers,omitempty"`
	Starting    []string   `json:"startingServers,omitempty"`
	// Instructions come with definitions, which spare describe_tool.
	Instructions map[string]string `json:"serverInstructions,omitempty"`
}

func (s *Server) searchTools(ctx context.Context, state *service.RequestState, arguments searchArguments) (searchResult, error) {
	request := service.SearchRequest{Query: arguments.Query, SearchOptions: core.SearchOptions{K: arguments.K, Context: arguments.Context, Filter: core.Filter{Kind: core.KindTool}}}
	if len(arguments.Groups) > 0 { // models send an empty list when they mean no filter
		request.Filter.Groups = slices.Clone(arguments.Groups)
	}
	s.AwaitServers(ctx, state)
	// The servers are read first, so that one which comes up during the search is still reported as starting.
	var servers []serverSummary
	var err error
	if s.IsGateway(state) {
		s.Gateway.AwaitChanges(ctx, "")
		servers, err = s.summarizeServers(ctx, state)
		if err == nil { // before the search, so that nothing is learned from one that is refused
			_, err = s.checkGroups(ctx, state, arguments.Groups, nil)
		}
	}
	if err != nil {
		return searchResult{}, err
	}
	result, err := s.Search(ctx, state, request)
	if err != nil {
		return searchResult{}, err
	}
	out := searchResult{Hits: []summary{}, NoMatch: &result.NoMatch, Match: result.Match}
	for _, hit := range result.Hits {
		brief := s.summarize(state, hit.Record, arguments.Definitions)
		brief.Score = &hit.Score
		out.Hits = append(out.Hits, brief)
	}
	if arguments.Definitions {
		out.Instructions = s.instructionsOfHits(state, result.Hits)
	}
	out.noteServers(servers, arguments.Groups)
	groupAdvice, err := s.checkGroups(ctx, state, arguments.Groups, result.Hits)
	out.Advice = strings.TrimSpace(out.advice() + " " + groupAdvice)
	return out, err
}

// checkGroups returns an error if none of the groups exists, and advice if only some do.
func (s *Server) checkGroups(ctx context.Context, state *service.RequestState, groups []string, hits []core.Hit) (advice string, _ error) {
	// A group with a hit exists, which usually spares reading the whole index.
	unknown := slices.DeleteFunc(slices.Clone(groups), func(group string) bool {
		return slices.ContainsFunc(hits, func(hit core.Hit) bool { return hit.Group == group })
	})
	if len(unknown) == 0 {
		return "", nil
	}
	servers, err := s.summarizeServers(ctx, state)
	if err != nil {
		return "", err
	}
	unknown = slices.DeleteFunc(unknown, func(group string) bool {
		_, exists := serverNamed(servers, group)
		return exists
	})
	switch len(unknown) {
	case 0:
		return "", nil
	case len(groups):
		return "", core.ErrInvalid.Errorf("%s", unknownGroup(unknown[0], servers))
	}
	return "Only some of the groups were searched, since " + unknownGroup(unknown[0], servers) + ".", nil
}

// noteServers names the servers that aren't up, among those that were searched.
func (r *searchResult) noteServers(servers []serverSummary, groups []string) {
	for _, server := range servers {
		wasSearched := len(groups) == 0 || slices.Contains(groups, server.Name)
		if wasSearched && server.State != "" && server.State != serverUp {
			r.Unavailable = append(r.Unavailable, server.Name)
		}
		if wasSearched && server.isPending() {
			r.Starting = append(r.Starting, server.Name)
		}
	}
	if len(r.Starting) > 0 && *r.NoMatch {
		r.NoMatch = nil
	}
}

// advice tells the model what to make of the hits. It says to stop only if the search is sure, and saw every server's tools.
func (r searchResult) advice() string {
	switch {
	case r.Match == core.MatchStrong:
		return ""
	case len(r.Starting) > 0:
		return "Some servers are still starting, so their tools weren't searched. If no hit does what is needed, search again in a few seconds."
	case r.Match == core.MatchWeak:
		return "These are weak matches. Use one only if it does what is needed, or search again in other words."
	case len(r.Unavailable) > 0:
		return "No tool matches, but one of the unavailable servers may have it. Any hits are only the nearest."
	}
	return "No tool matches, so don't search for it again. Any hits are only the nearest."
}

func truncate(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
