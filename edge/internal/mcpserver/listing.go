package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/service"
)

const (
	// A handshake or a list waits this long for servers that are starting. Clients give up after about ten seconds.
	listingWait = 2 * time.Second
	// Some clients cut a description or the instructions at 2,048 characters.
	overviewBytes = 1500
	changeCheck   = 500 * time.Millisecond
)

// listing adds what changes with the servers and the caller to a gateway's handshake and list of tools.
type listing struct {
	*Server
	server   *mcp.Server
	watching sync.Once
}

func (s *Server) addListing(server *mcp.Server) {
	server.AddReceivingMiddleware((&listing{Server: s, server: server}).middleware)
}

func (l *listing) middleware(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		state := l.operatorRequest()
		if call := httpCallOf(ctx); call != nil {
			state = call.state
		}
		if call, isCall := request.(*mcp.CallToolRequest); isCall {
			if err := l.redirectPinned(ctx, state, call.Params); err != nil {
				return nil, err
			}
		}
		result, err := next(ctx, method, request)
		if err != nil {
			return result, err
		}
		switch result := result.(type) {
		case *mcp.InitializeResult:
			err = l.completeInstructions(ctx, state, &result.Instructions)
		case *mcp.DiscoverResult:
			err = l.completeInstructions(ctx, state, &result.Instructions)
		case *mcp.ListToolsResult:
			err = l.completeList(ctx, state, request.GetSession(), result)
		}
		return result, err
	}
}

func (l *listing) awaitBriefly(ctx context.Context, state *service.RequestState) {
	ctx, cancel := context.WithTimeout(ctx, listingWait)
	defer cancel()
	l.AwaitServers(ctx, state)
}

func (l *listing) completeInstructions(ctx context.Context, state *service.RequestState, instructions *string) error {
	l.awaitBriefly(ctx, state)
	servers, err := l.summarizeServers(ctx, state)
	if state.Caller.CallsOnlyReads() {
		*instructions += " Your token can run only read-only tools."
	}
	*instructions += overview(servers)
	return err
}

func (l *listing) completeList(ctx context.Context, state *service.RequestState, session mcp.Session, list *mcp.ListToolsResult) error {
	l.awaitBriefly(ctx, state)
	additions, err := l.additions(ctx, state)
	if err != nil {
		return err
	}
	for i, listed := range list.Tools {
		if listed.Name == searchToolsName {
			described := *listed // The SDK shares the original between callers.
			described.Description += additions.Overview
			list.Tools[i] = &described
		}
	}
	if state.Caller.CallsOnlyReads() {
		list.Tools = slices.DeleteFunc(list.Tools, func(listed *mcp.Tool) bool {
			return listed.Name == callTools[config.Writes].name || listed.Name == callTools[config.Destroys].name
		})
	}
	list.Tools = append(list.Tools, additions.Pinned...)
	if additions.isPartial {
		list.TTLMs = 0
	}
	if session, isServers := session.(*mcp.ServerSession); isServers && httpCallOf(ctx) == nil {
		l.watching.Do(func() { go l.announceChanges(context.WithoutCancel(ctx), session, additions.String()) })
	}
	return nil
}

// listAdditions is the part of the list that can change.
type listAdditions struct {
	Overview  string
	Pinned    []*mcp.Tool
	isPartial bool
}

func (a listAdditions) String() string {
	data, _ := json.Marshal(a)
	return string(data)
}

func (l *listing) additions(ctx context.Context, state *service.RequestState) (listAdditions, error) {
	servers, err := l.summarizeServers(ctx, state)
	pinned, pinsErr := l.pinnedTools(ctx, state)
	slices.SortFunc(pinned, func(a, b *mcp.Tool) int { return strings.Compare(a.Name, b.Name) })
	return listAdditions{overview(servers), pinned, slices.ContainsFunc(servers, serverSummary.isPending)}, cmp.Or(err, pinsErr)
}

// announceChanges tells a client over stdio whenever its list is out of date, until it leaves.
func (l *listing) announceChanges(ctx context.Context, session *mcp.ServerSession, listed string) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() { _ = session.Wait(); cancel() }()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(changeCheck):
		}
		additions, err := l.additions(ctx, l.operatorRequest())
		if current := additions.String(); err == nil && current != listed {
			listed = current
			// The SDK sends its notice only when a tool is added, even if it is the same one.
			browse := l.browseTool()
			l.server.AddTool(browse.definition(), l.handlerOf(browse))
		}
	}
}

// overview names the servers and what each is for, in as much detail as fits.
func overview(servers []serverSummary) string {
	if len(servers) == 0 {
		return ""
	}
	const heading = "\n\nThe servers, which list_tools browses:"
	var text string
	for _, detail := range []int{summaryBytes, 160, 80, 40, 20, 0} {
		text = heading
		for _, server := range servers {
			text += "\n- " + server.line(detail)
		}
		if len(text) <= overviewBytes {
			break
		}
	}
	return truncate(text, overviewBytes)
}

// line describes a server with up to detail bytes on what it is for.
func (server serverSummary) line(detail int) string {
	name := oneLine(server.Name, maxToolNameBytes)
	switch {
	case server.isPending():
		name += " (still starting)"
	case server.Tools == 0 && server.State != serverUp:
		name += " (unavailable)"
	}
	purpose := server.Description
	if server.Tools > 0 {
		purpose = fmt.Sprintf("%s [%s]", purpose, server.examples())
	}
	if detail == 0 || purpose == "" {
		return name
	}
	return name + ": " + oneLine(purpose, detail)
}

func (server serverSummary) examples() string {
	names := strings.Join(server.Examples, ", ")
	if more := server.Tools - len(server.Examples); more > 0 {
		return fmt.Sprintf("%s and %d more", names, more)
	}
	return names
}
