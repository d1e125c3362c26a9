package gateway

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// A client's config often lists Toolsift itself, and a command's name doesn't show that. So each
// command is told the chain: the ids of the configs of the gateways above it. The chain goes both in
// the environment and in the handshake, since a wrapper may clear the one or a proxy replace the other.
const (
	chainVariable = "TOOLSIFT_GATEWAYS"
	capability    = "toolsift"
	// maxChain ends a loop whose config differs at each turn.
	maxChain = 4
)

var errItself = errors.New("it is this gateway itself")

// joinChain adds the gateway to the chain that started it, and reports whether that makes a loop.
func (g *Gateway) joinChain(handshake []byte) (loops bool) {
	above := strings.Fields(os.Getenv(chainVariable))
	params := gjson.GetBytes(handshake, "params")
	for _, path := range []string{"capabilities", `_meta.io\.modelcontextprotocol/clientCapabilities`} {
		if told := strings.Fields(params.Get(path + ".experimental." + capability + ".chain").Str); len(told) > len(above) {
			above = told
		}
	}
	g.chain = slices.Concat(above, []string{g.ConfigID})
	return slices.Contains(above, g.ConfigID) || len(above) >= maxChain
}

func (u *upstream) clientCapabilities() *mcp.ClientCapabilities {
	if u.server.Command == "" {
		return &mcp.ClientCapabilities{}
	}
	return &mcp.ClientCapabilities{Experimental: map[string]any{capability: map[string]any{"chain": strings.Join(u.chain, " ")}}}
}

// Capabilities returns the experimental MCP capabilities that let a gateway recognise itself among its servers.
func (g *Gateway) Capabilities() map[string]any {
	if !g.Any() {
		return nil
	}
	id := g.instanceID
	if g.Stdio {
		id = g.ConfigID
	}
	return map[string]any{capability: map[string]any{"gateway": id}}
}

func (g *Gateway) isItself(session *mcp.ClientSession) bool {
	capabilities := session.InitializeResult().Capabilities
	if capabilities == nil {
		return false
	}
	own, _ := capabilities.Experimental[capability].(map[string]any)
	id, _ := own["gateway"].(string)
	return id != "" && (id == g.instanceID || slices.Contains(g.chain, id))
}
