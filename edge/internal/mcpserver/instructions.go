package mcpserver

import (
	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/service"
)

const instructionsBytes = 16 << 10

// instructionsOf returns a server's instructions. They come with its tools' definitions, since those of every server
// would fill the context that the gateway is there to save.
func (s *Server) instructionsOf(state *service.RequestState, server string) string {
	if !s.IsGateway(state) || !state.Caller.SeesGroup(server) {
		return ""
	}
	return truncate(s.Gateway.Instructions(server), instructionsBytes)
}

func (s *Server) instructionsOfHits(state *service.RequestState, hits []core.Hit) map[string]string {
	all := map[string]string{}
	for _, hit := range hits {
		if instructions := s.instructionsOf(state, hit.Source); instructions != "" {
			all[hit.Source] = instructions
		}
	}
	return all
}
