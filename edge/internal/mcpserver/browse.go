package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/indexcache"
	"github.com/toolsift/toolsift/edge/internal/service"
)

const (
	toolsPerPage = 50
	exampleTools = 6
	groupsNamed  = 50 // in an error

	serverUp       = "up"
	serverStarting = "starting"
)

func (s *Server) browseTool() tool {
	return tool{
		name: "list_tools", run: withArguments(s.listTools),
		description: "Browse one server's tools, a page at a time. With no server, list the servers, with what each is for and its state.",
		schema: `{"type":"object","properties":{"server":{"type":"string"},` +
			`"offset":{"type":"integer","minimum":0,"description":"The nextOffset of the page before."}}}`,
	}
}

// serverSummary describes one group of tools, which in a gateway is a server or a catalog.
type serverSummary struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	State       string   `json:"state,omitempty"` // only an MCP server has one
	Tools       int      `json:"tools"`
	Examples    []string `json:"examples,omitempty"`
}

// isPending reports whether the server's tools are yet to come.
func (server serverSummary) isPending() bool {
	return server.State == serverStarting && server.Tools == 0
}

// summarizeServers returns the groups that the caller may see, in order, with the servers that have no tools yet.
func (s *Server) summarizeServers(ctx context.Context, state *service.RequestState) (servers []serverSummary, err error) {
	var states map[string]string
	if s.IsGateway(state) {
		states = s.Gateway.States() // before the index, so that a server which is up has its tools there
	}
	err = s.withDirectory(ctx, state, func(_ *indexcache.Lease, d *directory) error {
		names := slices.AppendSeq(slices.Collect(maps.Keys(states)), maps.Keys(d.groups))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			if !state.Caller.SeesGroup(name) {
				continue
			}
			server := serverSummary{Name: name, State: states[name], Tools: len(d.groups[name]), Examples: examplesOf(d.groups[name])}
			if s.IsGateway(state) {
				server.Description = oneLine(cmp.Or(s.Config.Tools[name].Description, s.Gateway.Purpose(name)), summaryBytes)
			}
			servers = append(servers, server)
		}
		return nil
	})
	return servers, err
}

// examplesOf takes names from all over a list, since neighbours tend to be alike.
func examplesOf(tools []entry) (names []string) {
	count := min(len(tools), exampleTools)
	for i := range count {
		names = append(names, oneLine(tools[i*len(tools)/count].name, maxToolNameBytes))
	}
	return names
}

// oneLine keeps a server's own text from passing for another line of ours.
func oneLine(text string, limit int) string {
	return truncate(strings.Join(strings.Fields(text), " "), limit)
}

func serverNamed(servers []serverSummary, name string) (serverSummary, bool) {
	at := slices.IndexFunc(servers, func(server serverSummary) bool { return server.Name == name })
	if at < 0 {
		return serverSummary{}, false
	}
	return servers[at], true
}

// unknownGroup names the valid groups, with those nearest in spelling first.
func unknownGroup(name string, servers []serverSummary) string {
	name = truncate(name, maxToolNameBytes)
	valid, distances := []string{}, map[string]int{}
	for _, server := range servers {
		valid = append(valid, server.Name)
		distances[server.Name] = levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(server.Name))
	}
	slices.SortStableFunc(valid, func(a, b string) int { return distances[a] - distances[b] })
	text := fmt.Sprintf("there is no group or server %q; the valid ones are %q", name, valid[:min(len(valid), groupsNamed)])
	if len(valid) > groupsNamed {
		text += fmt.Sprintf(" and %d more", len(valid)-groupsNamed)
	}
	return text
}

type listArguments struct {
	Server string `json:"server"`
	Offset int    `json:"offset"`
}

type toolPage struct {
	Server     serverSummary `json:"server"`
	Tools      []summary     `json:"tools"`
	NextOffset int           `json:"nextOffset,omitempty"`
	Advice     string        `json:"advice,omitempty"`
}

func (s *Server) listTools(ctx context.Context, state *service.RequestState, arguments listArguments) (any, error) {
	if arguments.Offset < 0 {
		return nil, core.ErrInvalid.Errorf("the offset can't be negative")
	}
	s.AwaitServers(ctx, state)
	if s.IsGateway(state) {
		s.Gateway.AwaitChanges(ctx, arguments.Server)
	}
	servers, err := s.summarizeServers(ctx, state)
	if err != nil || arguments.Server == "" {
		return map[string][]serverSummary{"servers": append([]serverSummary{}, servers...)}, err
	}
	server, exists := serverNamed(servers, arguments.Server)
	if !exists {
		return nil, core.ErrInvalid.Errorf("%s", unknownGroup(arguments.Server, servers))
	}
	server.Examples = nil
	page := toolPage{Server: server, Tools: []summary{}}
	if server.isPending() {
		page.Advice = "This server is still starting. List its tools again in a few seconds."
	}
	err = s.withDirectory(ctx, state, func(ix *indexcache.Lease, d *directory) error {
		tools := d.groups[server.Name]
		tools = tools[min(arguments.Offset, len(tools)):]
		if len(tools) > toolsPerPage {
			tools, page.NextOffset = tools[:toolsPerPage], arguments.Offset+toolsPerPage
		}
		for _, listed := range tools {
			record, err := ix.Get(ctx, listed.Key)
			if err != nil {
				return err
			}
			page.Tools = append(page.Tools, s.summarize(state, record, false))
		}
		return nil
	})
	return page, err
}
