package gateway

import (
	"context"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Prompts lists the prompts of the client's servers. A name that two of them have becomes SERVER.NAME.
func (g *Gateway) Prompts(ctx context.Context) []*mcp.Prompt {
	return merged(g.entries(ctx, prompts, true), func(p *mcp.Prompt, server string) { p.Name = server + "." + p.Name })
}

// findPrompt returns a prompt's server, and its name there.
func (g *Gateway) findPrompt(ctx context.Context, name string) (*upstream, string, error) {
	for _, fresh := range []bool{false, true} {
		found := slices.DeleteFunc(g.entries(ctx, prompts, fresh), func(e entry) bool { return name != e.key && name != e.server+"."+e.key })
		if len(found) == 1 {
			return g.upstreamFor(ctx, found[0].server), found[0].key, nil
		} else if len(found) > 1 {
			return nil, "", invalid("several servers have that prompt; name one, as in %q", found[0].server+"."+found[0].key)
		}
	}
	return nil, "", invalid("there is no prompt %.200q", name)
}

// GetPrompt forwards prompts/get.
func (g *Gateway) GetPrompt(ctx context.Context, params *mcp.GetPromptParams) (*mcp.GetPromptResult, error) {
	u, name, err := g.findPrompt(ctx, params.Name)
	if err != nil {
		return nil, err
	}
	got, err := send(ctx, u, func(session *mcp.ClientSession) (*mcp.GetPromptResult, error) {
		return session.GetPrompt(ctx, &mcp.GetPromptParams{Name: name, Arguments: params.Arguments})
	})
	if err != nil {
		return nil, err
	}
	return &mcp.GetPromptResult{
		Meta: withoutHop(got.Meta), Description: got.Description, Messages: append([]*mcp.PromptMessage{}, got.Messages...),
		InputRequests: got.InputRequests, RequestState: got.RequestState,
	}, nil
}

// Complete forwards completion/complete, for a prompt or a resource template.
func (g *Gateway) Complete(ctx context.Context, params *mcp.CompleteParams) (_ *mcp.CompleteResult, err error) {
	var u *upstream
	ref := *params.Ref
	if ref.Type == "ref/prompt" {
		u, ref.Name, err = g.findPrompt(ctx, ref.Name)
	} else {
		u, ref.URI, err = g.findResource(ctx, ref.URI)
	}
	if err != nil {
		return nil, err
	}
	got, err := send(ctx, u, func(session *mcp.ClientSession) (*mcp.CompleteResult, error) {
		if offered := session.InitializeResult().Capabilities; offered == nil || offered.Completions == nil {
			return &mcp.CompleteResult{}, nil
		}
		return session.Complete(ctx, &mcp.CompleteParams{Ref: &ref, Argument: params.Argument, Context: params.Context})
	})
	if err != nil {
		return nil, err
	}
	return &mcp.CompleteResult{Meta: withoutHop(got.Meta), Completion: got.Completion}, nil
}

func invalid(format string, arguments ...any) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf(format, arguments...)}
}
