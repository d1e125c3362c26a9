package protocol

import (
	"context"
	"iter"

	"github.com/toolsift/toolsift/core"
)

// pending is the response of a job that has more to do. The host sends "step" to go on.
type pending struct {
	Job      int            `json:"job"`
	Progress *core.Progress `json:"progress,omitempty"`
}

// job is long work, run as a coroutine that pauses whenever it reports progress.
type job struct {
	resume func() (pending, bool)
	stop   func()
	pause  func(pending) bool
	cancel func()
	result any
	err    error
}

func (c call) start(work func(context.Context, *job) (any, error)) (any, error) {
	ctx, cancel := context.WithCancel(context.Background())
	j := &job{cancel: cancel}
	j.resume, j.stop = iter.Pull(func(pause func(pending) bool) {
		defer cancel()
		j.pause = pause
		j.result, j.err = work(ctx, j)
	})
	return c.advance(c.keep(j), j)
}

func (j *job) report(progress core.Progress) {
	if !j.pause(pending{Progress: &progress}) {
		j.cancel()
	}
}

func (s *Server) advance(handle int, j *job) (any, error) {
	next, paused := j.resume()
	if paused {
		next.Job = handle
		return next, nil
	}
	delete(s.handles, handle)
	return j.result, j.err
}

type stepParams struct {
	Job int `json:"job"`
}

func step(c call, p stepParams) (any, error) {
	j, err := lookUp[*job](c.Server, "job", p.Job)
	if err != nil {
		return nil, err
	}
	return c.advance(p.Job, j)
}
