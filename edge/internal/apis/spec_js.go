package apis

import (
	"context"
	"errors"

	"github.com/toolsift/toolsift/core"
)

const (
	hasFiles    = false
	missingSpec = "a Worker has no files, so bundle its OpenAPI document, as in: make deploy INDEX=%s=FILE"
)

func readSpec(context.Context, string) ([]core.Record, []string, error) {
	return nil, nil, errors.ErrUnsupported
}
