package service

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/library"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/sets"
)

// These are what REST and MCP share. Each holds the caller to their groups.

const defaultSteps = 12

type searchRequest struct {
	Query string `json:"query"`
	LLM   bool   `json:"llm"`
	core.SearchOptions
}

type askRequest struct {
	Question string `json:"question"`
	UseLLM   bool   `json:"llm"`
	core.AskOptions
}

// whole lends the index with every group in it, for work that filters by itself.
func (s *Service) whole(ctx context.Context, v *visit) (*library.Lease, error) {
	return s.open(ctx, v, nil)
}

// part lends what the caller may see of the index.
func (s *Service) part(ctx context.Context, v *visit) (*library.Lease, error) {
	return s.open(ctx, v, v.caller.Groups())
}

func (s *Service) open(ctx context.Context, v *visit, groups []string) (*library.Lease, error) {
	return v.timed(func() (*library.Lease, error) {
		s.awaitServers(ctx, v)
		return s.library.OpenPart(ctx, v.index, v.match, groups)
	})
}

func (s *Service) awaitServers(ctx context.Context, v *visit) {
	if s.isGateway(v) {
		s.gateway.Ready(ctx)
	}
}

func (s *Service) isGateway(v *visit) bool { return v.index == library.Default && s.gateway.Any() }

func (s *Service) llmFor(v *visit, wanted bool) (core.LLM, error) {
	switch {
	case !wanted:
		return nil, nil
	case s.LLM == nil:
		return nil, core.ErrInvalid.Errorf("the service has no LLM")
	}
	return s.LLM, v.caller.Need(config.MaySpend, v.index)
}

func within(name string, value, limit int) error {
	if value > limit {
		return core.ErrLimit.Errorf("%s is %d, over the limit of %d", name, value, limit)
	}
	return nil
}

func (s *Service) search(ctx context.Context, v *visit, request searchRequest) (core.Result, error) {
	v.query = request.Query
	llm, err := s.llmFor(v, request.LLM)
	if err = cmp.Or(err, within("k", request.K, s.limits.K)); err != nil {
		return core.Result{}, err
	}
	ix, err := s.whole(ctx, v)
	if err != nil {
		return core.Result{}, err
	}
	defer ix.Release()
	groups := &request.Filter.Groups
	if *groups == nil {
		*groups = v.caller.Groups()
	} else {
		*groups = slices.DeleteFunc(*groups, func(group string) bool { return !v.caller.SeesGroup(group) })
	}
	result, err := ix.SearchWithLLM(ctx, llm, request.Query, request.SearchOptions)
	if v.caller.Groups() != nil && result.Rewrite != nil {
		if result.Rewrite = (&core.Rewrite{Text: result.Rewrite.Text, Fallback: result.Rewrite.Fallback}); llm == nil || result.Rewrite.Fallback != "" {
			result.Rewrite.Text = request.Query // a policy's edits can name any group's tools
		}
	}
	return result, err
}

// record finds a record. To the caller, other groups' records don't exist.
func (s *Service) record(ctx context.Context, v *visit, key core.Key) (core.Record, error) {
	if key.ID == "" {
		return core.Record{}, core.ErrInvalid.Errorf(`the "id" is missing`)
	}
	ix, err := s.whole(ctx, v)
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
		if err == nil && v.caller.SeesGroup(record.Group) {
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

func (s *Service) ask(ctx context.Context, v *visit, request askRequest) (answer core.Answer, err error) {
	v.query = request.Question
	options, limits := request.AskOptions, s.limits
	options.LLM, err = s.llmFor(v, request.UseLLM)
	if err = cmp.Or(err, within("k", options.K, limits.K), within("maxSteps", options.MaxSteps, limits.Steps), within("maxTokens", options.MaxTokens, limits.LLMTokens)); err != nil {
		return answer, err
	}
	options.MaxSteps, options.MaxTokens = cmp.Or(options.MaxSteps, min(defaultSteps, limits.Steps)), cmp.Or(options.MaxTokens, limits.LLMTokens)
	ix, err := s.part(ctx, v)
	if err != nil {
		return answer, err
	}
	defer ix.Release()
	return ix.Ask(ctx, request.Question, options)
}

// runTool calls one of the agent's tools.
func (s *Service) runTool(ctx context.Context, v *visit, tool string, arguments []byte) (core.RawJSON, error) {
	v.query = gjson.GetBytes(arguments, "query").Str
	if err := within("k", int(gjson.GetBytes(arguments, "k").Int()), s.limits.K); err != nil {
		return "", err
	}
	ix, err := s.part(ctx, v)
	if err != nil {
		return "", err
	}
	defer ix.Release()
	return sets.Call(ctx, ix, ix.Version(), func(ctx context.Context, request core.LLMRequest) (core.LLMReply, error) {
		llm, err := s.llmFor(v, true)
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
