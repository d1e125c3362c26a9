package service

import (
	"context"
	"slices"

	"github.com/toolsift/toolsift/core"
)

// Learner teaches the gateway's index from its use. Only a host with files has one.
type Learner interface {
	// Ready waits a moment for the index to be taught the latest examples.
	Ready(context.Context)
	Searched(caller, query string, hasContext bool, hits []core.Hit)
	Succeeded(caller, id string)
	Close()
}

func (s *Service) learns(state *RequestState) bool { return s.Learner != nil && s.IsGateway(state) }

func (s *Service) awaitLearner(ctx context.Context, state *RequestState) {
	if s.learns(state) {
		s.AwaitServers(ctx, state)
		s.Learner.Ready(ctx)
	}
}

// noteSearch leaves out searches over REST, which has no calls.
func (s *Service) noteSearch(state *RequestState, request SearchRequest, result core.Result) {
	if s.learns(state) && state.Tool != "" {
		s.Learner.Searched(state.Caller.Name(), request.Query, len(request.Context) > 0, result.Hits)
	}
}

// NoteSuccess tells the Learner, if there is one, of a call that worked. A pinned tool needs no search, so its call says nothing of one.
func (s *Service) NoteSuccess(state *RequestState, record core.Record) {
	if s.learns(state) && !s.Config.Tools[record.Source].Pins(record.Name) {
		s.Learner.Succeeded(state.Caller.Name(), record.ID)
	}
}

// dropServersSources removes the copies of the servers' tools that a taught index holds. They can't serve until the
// servers answer, since the config may now hide some of them.
func (s *Service) dropServersSources(ctx context.Context, sources []core.SourceInfo) error {
	var labels []string
	for _, source := range sources {
		if _, isServer := s.Config.Servers[source.Label]; isServer || slices.Contains(s.Config.LeftOut, source.Label) {
			labels = append(labels, source.Label)
		}
	}
	if len(labels) == 0 {
		return nil
	}
	s.Logger.Info("the MCP servers' own lists take the place of the index's sources with their names", "sources", labels)
	return s.Indexes.RemoveDefaultSources(ctx, labels)
}
