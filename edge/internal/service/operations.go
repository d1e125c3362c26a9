package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/indexcache"
	"github.com/toolsift/toolsift/edge/internal/indexes"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/sets"
)

const defaultSteps = 12

// SearchRequest is the input of Search.
type SearchRequest struct {
	Query string `json:"query"`
	LLM   bool   `json:"llm"`
	core.SearchOptions
}

// AskRequest is the input of Ask.
type AskRequest struct {
	Question string `json:"question"`
	UseLLM   bool   `json:"llm"`
	// UseReader is true by default if the service has a reader.
	UseReader *bool `json:"reader"`
	core.AskOptions
}

// openWhole opens the index with every group in it. The caller must filter what it returns.
func (s *Service) openWhole(ctx context.Context, state *RequestState) (*indexcache.Lease, error) {
	return s.open(ctx, state, nil)
}

// OpenVisible opens the part of the index that the caller may see.
func (s *Service) OpenVisible(ctx context.Context, state *RequestState) (*indexcache.Lease, error) {
	return s.open(ctx, state, state.Caller.Groups())
}

func (s *Service) open(ctx context.Context, state *RequestState, groups []string) (*indexcache.Lease, error) {
	return state.TimeOpen(func() (*indexcache.Lease, error) {
		s.AwaitServers(ctx, state)
		return s.Indexes.OpenPart(ctx, state.Index, state.Match, groups)
	})
}

// AwaitServers waits for the upstream MCP servers to list their tools, if the request's index holds them.
func (s *Service) AwaitServers(ctx context.Context, state *RequestState) {
	if s.IsGateway(state) {
		s.Gateway.Ready(ctx)
	}
}

// IsGateway reports whether the request's index holds the tools of upstream MCP servers or APIs.
func (s *Service) IsGateway(state *RequestState) bool {
	return state.Index == indexes.Default && s.RunsTools()
}

// RunsTools reports whether there are upstream MCP servers or APIs.
func (s *Service) RunsTools() bool { return s.Gateway.Any() || len(s.Config.APIs) > 0 }

func (s *Service) llmFor(state *RequestState, wanted bool) (core.LLM, error) {
	switch {
	case !wanted:
		return nil, nil
	case s.LLM == nil:
		return nil, core.ErrInvalid.Errorf("the service has no LLM")
	}
	return s.LLM, state.Caller.Need(config.MaySpend, state.Index)
}

// CheckLimit returns an error that names a value which is over its limit.
func CheckLimit(name string, value, limit int) error {
	if value > limit {
		return core.ErrLimit.Errorf("%s is %d, over the limit of %d", name, value, limit)
	}
	return nil
}

// Search ranks the records that the caller may see.
func (s *Service) Search(ctx context.Context, state *RequestState, request SearchRequest) (core.Result, error) {
	state.Query = request.Query
	llm, err := s.llmFor(state, request.LLM)
	if err := cmp.Or(err, CheckLimit("k", request.K, s.Limits.K)); err != nil {
		return core.Result{}, err
	}
	s.awaitLearner(ctx, state)
	ix, err := s.openWhole(ctx, state)
	if err != nil {
		return core.Result{}, err
	}
	defer ix.Release()
	groups := &request.Filter.Groups
	if *groups == nil {
		*groups = state.Caller.Groups()
	} else {
		*groups = slices.DeleteFunc(*groups, func(group string) bool { return !state.Caller.SeesGroup(group) })
	}
	result, err := ix.SearchWithLLM(ctx, llm, request.Query, request.SearchOptions)
	if err == nil {
		s.noteSearch(state, request, result)
	}
	if state.Caller.Groups() != nil && result.Rewrite != nil {
		// A policy's edits can name any group's tools, so a restricted caller sees only an LLM's rewrite.
		result.Rewrite = &core.Rewrite{Text: result.Rewrite.Text, Fallback: result.Rewrite.Fallback}
		if llm == nil || result.Rewrite.Fallback != "" {
			result.Rewrite.Text = request.Query
		}
	}
	return result, err
}

// Record finds a record by its key. A record in a group that the caller may not see is reported as not found.
func (s *Service) Record(ctx context.Context, state *RequestState, key core.Key) (core.Record, error) {
	if key.ID == "" {
		return core.Record{}, core.ErrInvalid.Errorf(`the "id" is missing`)
	}
	ix, err := s.openWhole(ctx, state)
	if err != nil {
		return core.Record{}, err
	}
	defer ix.Release()
	var found []core.Record
	var sources []string
	for _, source := range ix.Info().Sources {
		if key.Source != "" && key.Source != source.Label {
			continue
		}
		record, err := ix.Get(ctx, core.Key{ID: key.ID, Source: source.Label})
		if err == nil && state.Caller.SeesGroup(record.Group) {
			found, sources = append(found, record), append(sources, source.Label)
		} else if err != nil && !errors.Is(err, core.ErrNotFound) {
			return record, err
		}
	}
	switch len(found) {
	case 0:
		return core.Record{}, core.ErrNotFound.Errorf("there is no record with the id %.200q; use the id and source that a search gave", key.ID)
	case 1:
		return found[0], nil
	}
	return core.Record{}, core.ErrInvalid.Errorf(`the id %q is in the sources %q; name one as "source"`, key.ID, sources)
}

// Ask answers a question from the documents that the caller may see.
func (s *Service) Ask(ctx context.Context, state *RequestState, request AskRequest) (answer core.Answer, err error) {
	state.Query = request.Question
	options, limits := request.AskOptions, s.Limits
	options.LLM, err = s.llmFor(state, request.UseLLM)
	err = cmp.Or(err,
		CheckLimit("k", options.K, limits.K),
		CheckLimit("maxSteps", options.MaxSteps, limits.Steps),
		CheckLimit("maxTokens", options.MaxTokens, limits.LLMTokens))
	if err != nil {
		return answer, err
	}
	options.Reader, err = s.readerFor(request.UseReader)
	if err != nil {
		return answer, err
	}
	options.Now = cmp.Or(options.Now, time.Now().Format(time.DateOnly))
	options.MaxSteps = cmp.Or(options.MaxSteps, min(defaultSteps, limits.Steps))
	options.MaxTokens = cmp.Or(options.MaxTokens, limits.LLMTokens)
	ix, err := s.OpenVisible(ctx, state)
	if err != nil {
		return answer, err
	}
	defer ix.Release()
	answer, err = ix.Ask(ctx, request.Question, options)
	answer.Keys = answer.Keys[:min(len(answer.Keys), limits.K)]
	return answer, err
}

// RunTool calls one of the agent's tools.
func (s *Service) RunTool(ctx context.Context, state *RequestState, tool string, arguments []byte) (core.RawJSON, error) {
	state.Query = gjson.GetBytes(arguments, "query").Str
	if err := CheckLimit("k", int(gjson.GetBytes(arguments, "k").Int()), s.Limits.K); err != nil {
		return "", err
	}
	ix, err := s.OpenVisible(ctx, state)
	if err != nil {
		return "", err
	}
	defer ix.Release()
	return sets.Call(ctx, ix, ix.Version(), func(ctx context.Context, request core.LLMRequest) (core.LLMReply, error) {
		llm, err := s.llmFor(state, true)
		if err != nil {
			return core.LLMReply{}, err
		}
		reply, err := llm(ctx, request)
		if err != nil && ctx.Err() == nil {
			err = problem.Upstream.Errorf("the condition couldn't be checked: %v", err)
		}
		return reply, err
	}, tool, arguments)
}
