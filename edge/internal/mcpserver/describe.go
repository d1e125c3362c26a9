package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/service"
)

// keyArguments accepts a name in place of an id, since the two are the same for every tool but an OpenAPI operation.
type keyArguments struct {
	core.Key
	Name string `json:"name"`
}

type description struct {
	core.Record
	CallWith     string `json:"callWith,omitempty"`
	Instructions string `json:"serverInstructions,omitempty"`
}

func (s *Server) describeTool(ctx context.Context, state *service.RequestState, arguments keyArguments) (description, error) {
	record, err := s.findTool(ctx, state, arguments)
	record.JSON = withoutBulk(record.JSON)
	return description{record, s.callWith(state, record), s.instructionsOf(state, record.Source)}, err
}

// withoutBulk drops a tool's icons and vector, which a model would pay for and can't use.
func withoutBulk(tool core.RawJSON) core.RawJSON {
	var kept []string
	for key, value := range gjson.Parse(string(tool)).ForEach {
		isBulk := value.IsArray() && slices.Contains([]string{"icons", "vector", "embedding"}, key.Str)
		if !isBulk {
			kept = append(kept, key.Raw+":"+value.Raw)
		}
	}
	return core.RawJSON("{" + strings.Join(kept, ",") + "}")
}

// findTool returns a tool with its hints corrected.
func (s *Server) findTool(ctx context.Context, state *service.RequestState, arguments keyArguments) (core.Record, error) {
	key := core.Key{ID: cmp.Or(arguments.ID, arguments.Name), Source: arguments.Source}
	record, err := s.Record(ctx, state, key)
	// The last call may have added the tool, or changed its hints.
	if s.IsGateway(state) && s.Gateway.AwaitChanges(ctx, cmp.Or(record.Source, key.Source)) {
		record, err = s.Record(ctx, state, key)
	}
	if errors.Is(err, core.ErrNotFound) && s.IsGateway(state) {
		err = cmp.Or(s.explainMissing(ctx, state, key), err)
	}
	return s.corrected(state, record), err
}

// explainMissing returns an error if a tool may be missing only because its server hasn't listed it.
func (s *Server) explainMissing(ctx context.Context, state *service.RequestState, key core.Key) error {
	servers, err := s.summarizeServers(ctx, state)
	var starting []string
	for _, server := range servers {
		isNamed := server.Name == key.Source
		if server.isPending() && (isNamed || key.Source == "") {
			starting = append(starting, server.Name)
		} else if isNamed && server.Tools == 0 && server.State != serverUp {
			return problem.Upstream.Errorf("the server %q is unavailable, so its tools aren't known", server.Name)
		}
	}
	if len(starting) > 0 {
		return problem.Upstream.Errorf("the servers %q are still starting, so there is no record of %.200q yet; try again in a few seconds", starting, key.ID)
	}
	return err
}
