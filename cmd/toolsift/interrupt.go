package main

import (
	"context"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/load"
)

// unlessInterrupted runs work that can't be stopped, such as a library's parser or a read of standard input. After
// an interrupt it returns at once, and the work ends with the process. So the work must leave nothing to clean up.
func unlessInterrupted[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result, none T
	ended := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		ended <- err
	}()
	select {
	case err := <-ended:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func readSources(ctx context.Context, args []string) ([]core.Source, error) {
	return unlessInterrupted(ctx, func() ([]core.Source, error) { return load.Sources(args) })
}

func readFile(ctx context.Context, path string) ([]byte, error) {
	return unlessInterrupted(ctx, func() ([]byte, error) { return load.File(path) })
}
