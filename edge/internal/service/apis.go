package service

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/toolsift/toolsift/edge/internal/apis"
	"github.com/toolsift/toolsift/edge/internal/indexes"
)

// openAPIs puts the operations of the config's APIs in the default index.
func (s *Service) openAPIs(ctx context.Context) error {
	s.APIs = apis.Client{APIs: s.Config.APIs, Guarded: map[string][]apis.Route{}, Transport: s.Transport, Logger: s.Logger}
	for _, name := range slices.Sorted(maps.Keys(s.Config.APIs)) {
		if err := s.indexAPI(ctx, name); err != nil {
			return fmt.Errorf("the API %q: %w", name, err)
		}
	}
	return nil
}

func (s *Service) indexAPI(ctx context.Context, name string) error {
	ix, err := s.Indexes.Open(ctx, indexes.Default, nil)
	if err != nil {
		return err
	}
	indexed, err := ix.List(ctx, 0, 0)
	ix.Release()
	if err != nil {
		return err
	}
	catalog, err := apis.ReadCatalog(ctx, name, s.Config.APIs[name], s.Config.Tools[name], indexed)
	if err != nil {
		return err
	}
	s.APIs.Guarded[name] = catalog.Guarded
	for _, warning := range catalog.Warnings {
		s.Logger.Warn(warning, "api", name)
	}
	return s.Indexes.ReplaceDefaultSource(ctx, name, catalog.Tools)
}
