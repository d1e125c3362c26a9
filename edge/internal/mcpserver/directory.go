package mcpserver

import (
	"context"
	"strings"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/indexcache"
	"github.com/toolsift/toolsift/edge/internal/service"
)

// directory holds the keys of an index's tools, by group. It never changes once it is made.
type directory struct {
	version string
	groups  map[string][]entry
}

type entry struct {
	core.Key
	name string
}

// withDirectory calls use with the request's index and its directory, without waiting for servers. Both have every group.
func (s *Server) withDirectory(ctx context.Context, state *service.RequestState, use func(*indexcache.Lease, *directory) error) error {
	ix, err := s.Indexes.Open(ctx, state.Index, state.Match)
	if err != nil {
		return err
	}
	defer ix.Release()
	d := s.lastDirectory.Load()
	if d == nil || d.version != ix.Version() {
		d, err = readDirectory(ctx, ix)
		if err != nil {
			return err
		}
		s.lastDirectory.Store(d)
	}
	return use(ix, d)
}

func readDirectory(ctx context.Context, ix *indexcache.Lease) (*directory, error) {
	const page = 1000
	d := &directory{version: ix.Version(), groups: map[string][]entry{}}
	for offset := 0; offset < ix.Info().Tools+ix.Info().Documents; offset += page {
		records, err := ix.List(ctx, offset, page)
		if err != nil {
			return nil, err
		}
		for _, record := range records {
			if record.Kind != core.KindTool {
				continue
			}
			// Copies let an index that was replaced be freed.
			group, key := strings.Clone(record.Group), core.Key{ID: strings.Clone(record.ID), Source: strings.Clone(record.Source)}
			d.groups[group] = append(d.groups[group], entry{key, strings.Clone(record.Name)})
		}
	}
	return d, nil
}
