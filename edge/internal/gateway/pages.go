package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
)

const (
	maxToolBytes = 4 << 20 // the engine's own limit
	maxToolDepth = 128
	// emptyCursor stands for "" inside the SDK, which can't tell an empty cursor from none.
	emptyCursor = "toolsift:empty-cursor"
)

// tidyList mends a page of tools, since the SDK refuses a whole page for one bad definition. Other messages pass as they are.
func (u *upstream) tidyList(message []byte) []byte {
	if !bytes.Contains(message, []byte(`"tools"`)) {
		return message
	}
	whole := gjson.ParseBytes(message)
	result := whole.Get("result")
	if !whole.IsObject() || !result.Get("tools").IsArray() || !gjson.Valid(whole.Raw) {
		return message
	}
	out := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":{`, whole.Get("id").Raw)
	for key, value := range result.ForEach {
		switch {
		case key.Str == "tools":
		case key.Str == "nextCursor" && value.Raw == `""`:
			out = fmt.Appendf(out, `"nextCursor":%q,`, emptyCursor)
		default:
			out = fmt.Appendf(out, "%s:%s,", key.Raw, value.Raw)
		}
	}
	var tools [][]byte
	for _, tool := range result.Get("tools").Array() {
		if mended := u.tidyTool(tool); mended != nil {
			tools = append(tools, mended)
			u.noteTaskSupport(tool)
		}
	}
	return fmt.Appendf(out, `"tools":[%s]}}`, bytes.Join(tools, []byte(",")))
}

// tidyTool leaves out the fields that have the wrong type. It returns nil for a tool that can't be used.
func (u *upstream) tidyTool(tool gjson.Result) []byte {
	name := tool.Get("name")
	switch {
	case name.Type != gjson.String:
		u.warnOfTool("a tool is left out, since it has no name", "")
		return nil
	case len(tool.Raw) > maxToolBytes || isDeeper(tool, maxToolDepth):
		u.warnOfTool("a tool is left out, since its definition is over 4 MiB or nested too deeply", name.Str)
		return nil
	case json.Unmarshal([]byte(tool.Raw), new(mcp.Tool)) == nil:
		return []byte(tool.Raw)
	}
	u.warnOfTool("a tool has a field of the wrong type, which is ignored", name.Str)
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(tool.Raw), &fields) != nil {
		return nil
	}
	maps.DeleteFunc(fields, func(key string, value json.RawMessage) bool {
		alone, _ := json.Marshal(map[string]json.RawMessage{key: value})
		return json.Unmarshal(alone, new(mcp.Tool)) != nil
	})
	mended, _ := json.Marshal(fields)
	return mended
}

func isDeeper(value gjson.Result, depth int) bool {
	// Each level takes two brackets.
	if value.Type != gjson.JSON || len(value.Raw) <= 2*depth {
		return false
	}
	deeper := depth == 0
	value.ForEach(func(_, inner gjson.Result) bool {
		deeper = deeper || isDeeper(inner, depth-1)
		return !deeper
	})
	return deeper
}

// warnOfTool logs a fault once, and not at each listing.
func (u *upstream) warnOfTool(message, tool string) {
	tool = fmt.Sprintf("%.100s", tool)
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.warned[message+tool] || len(u.warned) >= outputBurst {
		return
	}
	if u.warned == nil {
		u.warned = map[string]bool{}
	}
	u.warned[message+tool] = true
	u.Logger.Warn(message, "server", u.name, "tool", tool)
}

// withoutUnreadable returns a catalog without the tools that the engine refuses, and whether there were any.
func (u *upstream) withoutUnreadable(ctx context.Context, catalog []byte) (_ []byte, found bool) {
	var kept [][]byte
	for _, tool := range gjson.GetBytes(catalog, "tools").Array() {
		source := core.Source{Label: u.name, Data: fmt.Appendf(nil, `{"tools":[%s]}`, tool.Raw), Kind: core.KindTool}
		if _, err := core.Build(ctx, core.BuildOptions{Sources: []core.Source{source}}); err == nil {
			kept = append(kept, []byte(tool.Raw))
		} else if ctx.Err() == nil {
			found = true
			u.warnOfTool("a tool is left out, since its definition can't be read", tool.Get("name").Str)
		}
	}
	return fmt.Appendf(nil, `{"tools":[%s],"_meta":%s}`, bytes.Join(kept, []byte(",")), gjson.GetBytes(catalog, "_meta").Raw), found && ctx.Err() == nil
}

type emptyCursorParams struct {
	*mcp.ListToolsParams
	Cursor string `json:"cursor"`
}

// sendEmptyCursor turns emptyCursor back into what the server gave.
func sendEmptyCursor(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if params, _ := request.GetParams().(*mcp.ListToolsParams); params != nil && params.Cursor == emptyCursor {
			session, _ := request.GetSession().(*mcp.ClientSession)
			request = &mcp.ClientRequest[*emptyCursorParams]{Session: session, Params: &emptyCursorParams{ListToolsParams: params}}
		}
		return next(ctx, method, request)
	}
}
