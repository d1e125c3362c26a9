// Package stdio is MCP's stdio transport, made to survive bad lines and to answer every call before it ends.
package stdio

import (
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// NewTransport reads messages of up to limit bytes, one to a line. It calls onMessage with each before the server sees it.
func NewTransport(in io.Reader, out io.Writer, limit int, onMessage func([]byte)) mcp.Transport {
	return &drainingTransport{Transport: &lineConnection{Writer: NewWriter(out), in: in, limit: limit, onMessage: onMessage}}
}
