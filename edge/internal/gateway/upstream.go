package gateway

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/problem"
)

const (
	maxNameBytes    = 1024 // the engine's own limit
	maxPages        = 1000
	maxCatalogBytes = 32 << 20
)

var errBusy = errors.New("it is busy with a call")

type state int

const (
	starting state = iota
	up
	down
	off    // it is never connected
	itself // it turned out to be this gateway
)

// upstream is one server. Its tools stay indexed while it is down.
type upstream struct {
	*Gateway
	name      string
	server    config.Server
	dialling  chan struct{}
	digest    [sha256.Size]byte // of the catalog that is indexed
	unmatched []string          // the patterns that were last warned of
	output    outputLog
	secrets   secrets
	// running counts the requests of clients that the server is working on, and answered those that it has answered.
	running, answered atomic.Int64

	// The Gateway's mutex guards these.
	state     state
	listing   bool
	due       time.Time
	failures  int
	cause     string // of the last failure
	session   *mcp.ClientSession
	handshake handshake // the one to try first
	warned    map[string]bool

	changedAt  time.Time // when the server last said that its tools had changed
	listedAsOf time.Time // when the last finished listing began

	restored         bool            // from the Cache
	lastInstructions string          // the Cache's
	remembered       []byte          // the Cache's catalog, until the server gives its own
	confirmedAt      time.Time       // when it gave it
	outdated         map[string]bool // the tools that differed between the two
	forwarding
}

func (u *upstream) finishListing(began time.Time, err error) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.listing, u.listedAsOf = false, began
	switch {
	case err == nil:
		u.state, u.failures, u.cause = up, 0, ""
	case errors.Is(err, errBusy) && u.state == up:
		u.due = time.Now().Add(min(listTimeout, u.Refresh))
	case errors.Is(err, errItself):
		u.state = itself
		u.Logger.Warn("an MCP server is left out, since it is this gateway itself", "server", u.name)
	default:
		if cause := u.redacted(err); cause != u.cause && u.lifetime.Err() == nil {
			u.cause = cause
			u.Logger.Warn("an MCP server's tools can't be listed", "server", u.name, "error", cause)
		}
		u.state, u.due = down, time.Now().Add(min(time.Second<<min(u.failures, 6), u.Refresh))
		u.failures++
	}
	u.announce()
}

// listSoon brings the next listing forward.
func (u *upstream) listSoon(after time.Duration) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if soon := time.Now().Add(after); soon.Before(u.due) {
		u.due = soon
	}
}

func (u *upstream) list(ctx context.Context) error {
	var catalog []byte
	err := u.useSession(ctx, func(session *mcp.ClientSession) (err error) {
		answered := u.answered.Load()
		ctx, cancel := context.WithTimeout(ctx, listTimeout)
		defer cancel()
		u.notePurpose(session)
		catalog, err = u.catalog(ctx, session)
		// A server that does one thing at a time can't list its tools during a call.
		wasBusy := u.running.Load() > 0 || u.answered.Load() > answered
		if err != nil && ctx.Err() != nil && wasBusy {
			return errBusy
		} else if err != nil {
			u.dropSession(session)
		}
		return err
	})
	if digest := sha256.Sum256(catalog); err == nil && digest != u.digest {
		err = u.install(ctx, catalog)
		if err == nil {
			u.digest = digest
			u.Logger.Info("indexed an MCP server's tools", "server", u.name)
		}
	}
	if err == nil {
		u.confirm(catalog)
	}
	return err
}

// install indexes a catalog, or as much of it as the engine can read.
func (u *upstream) install(ctx context.Context, catalog []byte) error {
	err := u.Install(ctx, u.name, catalog)
	if err != nil {
		readable, differs := u.withoutUnreadable(ctx, catalog)
		if !differs {
			return err
		}
		catalog, err = readable, u.Install(ctx, u.name, readable)
	}
	if err == nil {
		u.remember(catalog)
	}
	return err
}

// catalog reads every page. A tool that is on two pages counts once.
func (u *upstream) catalog(ctx context.Context, session *mcp.ClientSession) ([]byte, error) {
	out, names, cursors := bytes.NewBufferString(`{"tools":[`), map[string]bool{}, map[string]bool{}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	var listed []string
	capabilities := session.InitializeResult().Capabilities
	for cursor := ""; (capabilities == nil || capabilities.Tools != nil) && !cursors[cursor]; {
		page, err := session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		if cursor == emptyCursor && isRefusal(err) {
			break // some servers mean the end by an empty cursor
		} else if err != nil {
			return nil, err
		}
		for _, tool := range page.Tools {
			if tool == nil {
				continue
			}
			listed = append(listed, tool.Name)
			if names[tool.Name] || !u.server.Restrictions.Offers(tool.Name) {
				continue
			} else if strings.TrimSpace(tool.Name) == "" || len(tool.Name) > maxNameBytes {
				u.warnOfTool("a tool is left out, since its name is empty or too long", tool.Name)
				continue
			}
			names[tool.Name] = true
			if len(names) > 1 {
				out.WriteByte(',')
			}
			if err := encoder.Encode(u.withGroup(tool)); err != nil {
				return nil, err
			}
		}
		cursors[cursor], cursor = true, page.NextCursor
		if len(cursors) > maxPages || out.Len() > maxCatalogBytes {
			return nil, fmt.Errorf("its list is over the limit of %d pages or 32 MiB", maxPages)
		}
	}
	u.warnOfUnmatched(listed)
	// What the server says of itself goes with its tools, so that a restart has that too.
	out.WriteString(`],"_meta":`)
	err := encoder.Encode(map[string]string{"purpose": u.Purpose(u.name), "instructions": session.InitializeResult().Instructions})
	return append(out.Bytes(), '}'), err
}

func (u *upstream) warnOfUnmatched(tools []string) {
	unmatched := u.server.Restrictions.Unmatched(tools)
	for _, pattern := range unmatched {
		if !slices.Contains(u.unmatched, pattern) {
			u.Logger.Warn("a restriction matches none of an MCP server's tools", "server", u.name, "pattern", pattern)
		}
	}
	u.unmatched = unmatched
}

// withGroup makes the server's name the tool's group, which by default would end at the first dot.
func (u *upstream) withGroup(tool *mcp.Tool) any {
	if !strings.Contains(u.name, ".") {
		return tool
	}
	return struct {
		*mcp.Tool
		Group string `json:"group"`
	}{tool, u.name}
}

func (u *upstream) call(ctx context.Context, tool string, arguments json.RawMessage) (result *mcp.CallToolResult, err error) {
	// Only the shared connection lists tools.
	if err := u.upstreams[u.name].awaitConfirmed(ctx, tool); err != nil {
		return nil, err
	}
	params := &mcp.CallToolParams{Name: tool}
	if len(arguments) > 0 && string(arguments) != "null" {
		params.Arguments = arguments
	}
	err = u.withSession(ctx, func(session *mcp.ClientSession) (err error) {
		result, err = session.CallTool(ctx, params)
		return err
	})
	if err == nil {
		return &mcp.CallToolResult{
			Meta: withoutHop(result.Meta), Content: result.Content, StructuredContent: result.StructuredContent, IsError: result.IsError,
			InputRequests: result.InputRequests, RequestState: result.RequestState,
		}, nil
	} else if refusal := forClient(err); refusal != nil {
		return nil, refusal
	}
	u.listSoon(0)
	if ctx.Err() != nil {
		return nil, problem.Timeout.Errorf("the server %q didn't answer in time; the call may have run", u.name)
	}
	if told, ok := errors.AsType[*problem.Problem](err); ok { // such as that the user must sign in
		return nil, told.Errorf("the server %q didn't run the call: %v", u.name, told)
	}
	if rpcError, ok := errors.AsType[*jsonrpc.Error](err); ok && !isTransportError(rpcError) {
		return nil, problem.Upstream.Errorf("the server %q refused the call: %.500s", u.name, rpcError.Message)
	}
	u.Logger.Warn("a call to an MCP server failed", "server", u.name, "error", u.redacted(err))
	return nil, cmp.Or(u.undecodable(err), problem.Upstream.Errorf("the server %q can't be reached, or failed during the call", u.name))
}

// isTransportError reports whether the SDK made an error itself, for a send that failed.
func isTransportError(err *jsonrpc.Error) bool {
	return err.Code == -32005 && err.Message == "rejected by transport"
}
