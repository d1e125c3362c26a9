//go:build !js

package edge

import (
	"context"
	"errors"
	"time"

	"github.com/toolsift/toolsift/edge/internal/doctor"
)

// Diagnosis has each MCP server's state, tools and tokens, with notes on what to mend.
type Diagnosis = doctor.Report

// Diagnose starts Config's MCP servers, gives them up to wait to list their tools, and stops them. It calls no tool.
func (o Options) Diagnose(ctx context.Context, wait time.Duration) (Diagnosis, error) {
	var log *doctor.Log
	log, o.Logger = doctor.NewLog()
	o.Stdio = true
	handler, err := New(ctx, o)
	if err != nil {
		return Diagnosis{}, err
	}
	defer handler.Close()
	if !handler.rest.RunsTools() {
		return Diagnosis{}, errors.New(`the config has no "mcpServers" that are switched on, and no "apis"`)
	}
	return doctor.Check(ctx, handler.rest.Service, log, wait)
}
