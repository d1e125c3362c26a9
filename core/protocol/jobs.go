package protocol

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/toolsift/toolsift/core"
)

// pending is the response of a job that has more to do. The host sends "step" to go on.
type pending struct {
	Job      int              `json:"job"`
	Progress *core.Progress   `json:"progress,omitempty"`
	Step     *core.Step       `json:"step,omitempty"`
	LLM      *core.LLMRequest `json:"llm,omitempty"` // the step must bring its reply
}

// job is long work, run as a coroutine that pauses whenever it reports progress or needs an LLM.
type job struct {
	resume func() (pending, bool)
	stop   func()
	pause  func(pending) bool
	cancel func()
	step   stepParams // the last one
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
	return c.advance(c.register(j), j)
}

func (j *job) report(progress core.Progress) { j.yield(pending{Progress: &progress}) }

func (j *job) yield(update pending) {
	if !j.pause(update) {
		j.cancel()
	}
}

// llm returns an LLM that asks the host, or nil if none is wanted.
func (j *job) llm(wanted bool) core.LLM {
	if !wanted {
		return nil
	}
	return func(ctx context.Context, request core.LLMRequest) (core.LLMReply, error) {
		if !j.pause(pending{LLM: &request}) {
			j.cancel()
			return core.LLMReply{}, ctx.Err()
		}
		if j.step.Reply == nil {
			return core.LLMReply{}, errors.New(cmp.Or(j.step.Error, "the host sent no reply"))
		}
		return *j.step.Reply, nil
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

// Busy reports whether a job waits for its next step.
func (s *Server) Busy() bool {
	for _, held := range s.handles {
		if _, isJob := held.(*job); isJob {
			return true
		}
	}
	return false
}

type stepParams struct {
	Job   int            `json:"job"`
	Reply *core.LLMReply `json:"reply"`
	Error string         `json:"error"` // why the LLM gave none
}

func step(c call, p stepParams) (any, error) {
	j, err := lookUp[*job](c.Server, "job", p.Job)
	if err != nil {
		return nil, err
	}
	j.step = p
	return c.advance(p.Job, j)
}
