package mcpserver

import (
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestACallThatWaitsForInputHasNotSucceeded(t *testing.T) {
	for result, want := range map[*mcp.CallToolResult]bool{
		{}:                      true,
		{RequestState: "asked"}: false,
		{InputRequests: mcp.InputRequestMap{"sure": &mcp.ElicitParams{}}}: false,
	} {
		if hasSucceeded(t.Context(), result) != want {
			t.Errorf("%+v: want %v", result, want)
		}
	}
}
