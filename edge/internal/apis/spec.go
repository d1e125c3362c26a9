//go:build !js

package apis

import (
	"context"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/load"
)

const (
	hasFiles    = true
	missingSpec = `it needs a "spec", or a source of the index with the label %q`
)

func readSpec(ctx context.Context, path string) (_ []core.Record, warnings []string, err error) {
	sources, err := load.Sources([]string{path})
	if err != nil {
		return nil, nil, err
	}
	ix, err := core.Build(ctx, core.BuildOptions{Sources: sources})
	if err != nil {
		return nil, nil, err
	}
	records, err := ix.List(0, 0)
	return records, ix.Info().Warnings, err
}
