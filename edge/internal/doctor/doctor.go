//go:build !js

// Package doctor checks a gateway by using it as a client would, and says what to mend.
package doctor

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/edge/internal/indexes"
	"github.com/toolsift/toolsift/edge/internal/mcpserver"
	"github.com/toolsift/toolsift/edge/internal/service"
)

// bytesPerToken is the estimate that a hit's tokens use too.
const bytesPerToken = 4

// Report is what a check found.
type Report struct {
	Servers []Server `json:"servers"`
	// DirectTokens estimates what every server's tools cost in a prompt, and GatewayTokens what the gateway's tools and instructions do.
	DirectTokens  int `json:"directTokens"`
	GatewayTokens int `json:"gatewayTokens"`
	// Notes are the warnings that name no server.
	Notes []string `json:"notes,omitempty"`
}

// Server is what a check found of one server, or of another source of tools.
type Server struct {
	Name   string   `json:"name"`
	State  string   `json:"state"`
	Tools  []string `json:"tools"`
	Tokens int      `json:"tokens"`
	Notes  []string `json:"notes,omitempty"`
}

// Check gives a service's servers up to wait to answer. The service must write its log to log.
func Check(ctx context.Context, s *service.Service, log *Log, wait time.Duration) (report Report, err error) {
	session, err := connect(ctx, s)
	if err != nil {
		return report, err
	}
	defer session.Close()
	states := awaitServers(ctx, s, wait)
	report.GatewayTokens, err = ownTokens(ctx, session)
	if err != nil {
		return report, err
	}
	servers := map[string]Server{}
	for name, state := range states {
		servers[name] = Server{State: state, Tools: []string{}}
	}
	for name := range s.Config.APIs {
		servers[name] = Server{State: "api", Tools: []string{}}
	}
	if err := countTools(ctx, s, servers); err != nil {
		return report, err
	}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		server := servers[name]
		server.Name = name
		server.Notes = notesOn(server, s.Config.Servers[name], log)
		report.Servers, report.DirectTokens = append(report.Servers, server), report.DirectTokens+server.Tokens
	}
	report.Notes = log.others(servers)
	return report, nil
}

func connect(ctx context.Context, s *service.Service) (*mcp.ClientSession, error) {
	requests, toServer := io.Pipe()
	replies, toClient := io.Pipe()
	go func() {
		err := mcpserver.New(s).ServeStdio(ctx, requests, toClient)
		_, _ = requests.CloseWithError(err), toClient.CloseWithError(err)
	}()
	return mcp.NewClient(service.Implementation, nil).Connect(ctx, &mcp.IOTransport{Reader: replies, Writer: toServer}, nil)
}

func awaitServers(ctx context.Context, s *service.Service, wait time.Duration) map[string]string {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	for {
		states := s.Gateway.States()
		if ctx.Err() != nil || !slices.Contains(slices.Collect(maps.Values(states)), "starting") {
			return states
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func ownTokens(ctx context.Context, session *mcp.ClientSession) (int, error) {
	list, err := session.ListTools(ctx, nil)
	if err != nil {
		return 0, err
	}
	tools, err := json.Marshal(list.Tools)
	return (len(tools) + len(session.InitializeResult().Instructions)) / bytesPerToken, err
}

func countTools(ctx context.Context, s *service.Service, servers map[string]Server) error {
	ix, err := s.Indexes.Open(ctx, indexes.Default, nil)
	if err != nil {
		return err
	}
	defer ix.Release()
	records, err := ix.List(ctx, 0, 0)
	for _, record := range records {
		server, isKnown := servers[record.Source]
		if !isKnown {
			server.State = "indexed"
		}
		server.Tools, server.Tokens = append(server.Tools, record.ID), server.Tokens+record.EstimateTokens()
		servers[record.Source] = server
	}
	return err
}
