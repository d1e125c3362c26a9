package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/core"
)

const usualReader = "distilbert/distilbert-base-cased-distilled-squad"

func (e *loader) addReaderFlag(command *cobra.Command) {
	command.Flags().StringVar(&e.reader, "reader", "", "read answers out of prose with this `MODEL`: a hub name such as "+usualReader+", a folder or a model file")
}

// readerModel returns the model that --reader names, or nil.
func (e *loader) readerModel(ctx context.Context) (*core.Model, error) {
	if e.reader == "" {
		return nil, nil
	}
	model, err := e.out.models().Get(ctx, e.reader)
	if err != nil {
		return nil, fmt.Errorf("--reader: %w", err)
	}
	if model != nil && !model.Info().Reader {
		return nil, fmt.Errorf("--reader: %s makes embeddings; give a model that answers questions, such as %s", e.reader, usualReader)
	}
	return model, nil
}
