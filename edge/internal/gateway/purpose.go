package gateway

import (
	"cmp"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Purpose returns what a server last said that it is for, which may be nothing.
func (g *Gateway) Purpose(server string) string {
	stored, _ := g.purposes.Load(server)
	purpose, _ := stored.(string)
	return purpose
}

// notePurpose keeps the server's description, or else the start of its instructions, or else its title.
func (u *upstream) notePurpose(session *mcp.ClientSession) {
	handshake := session.InitializeResult()
	info := cmp.Or(handshake.ServerInfo, &mcp.Implementation{})
	u.purposes.Store(u.name, cmp.Or(info.Description, firstProse(handshake.Instructions), info.Title))
}

// firstProse returns the first line of Markdown that isn't blank or a heading.
func firstProse(text string) string {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "#") {
			return line
		}
	}
	return ""
}
