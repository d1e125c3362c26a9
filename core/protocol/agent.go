package protocol

import (
	"context"

	"github.com/toolsift/toolsift/core"
)

type (
	askParams struct {
		indexParams
		Question string `json:"question"`
		UseLLM   bool   `json:"llm"`
		Stream   bool   `json:"stream"`
		Reads    int    `json:"reader"` // a model's handle, or 0 for none
		core.AskOptions
	}
	trainParams struct {
		indexParams
		Examples []core.Example `json:"examples"`
		core.TrainOptions
	}
	trajectoryParams struct {
		indexParams
		Examples []core.Example `json:"examples"`
		UseLLM   bool           `json:"llm"`
		core.SampleOptions
	}
	openToolboxParams struct {
		indexParams
		UseLLM bool `json:"llm"`
	}
	// toolboxParams holds those of every operation on a toolbox.
	toolboxParams struct {
		Toolbox   int          `json:"toolbox"`
		Name      string       `json:"name"`
		Arguments core.RawJSON `json:"arguments"`
		Set       string       `json:"set"`
		Question  string       `json:"question"`
		Example   core.Example `json:"example"`
		Reply     string       `json:"reply"`
	}
	trained struct {
		opened
		Training core.Training `json:"training"`
	}
)

// toolbox asks the LLM through whichever job is calling it.
type toolbox struct {
	*core.Toolbox
	caller *job
}

func ask(c call, ix *core.Index, p askParams) (_ any, err error) {
	if p.Reader, err = c.optionalModel(modelParams{p.Reads}); err != nil {
		return nil, err
	}
	return c.start(func(ctx context.Context, j *job) (any, error) {
		p.LLM = j.llm(p.UseLLM)
		if p.Stream {
			p.OnStep = func(step core.Step) { j.yield(pending{Step: &step}) }
		}
		return ix.Ask(ctx, p.Question, p.AskOptions)
	})
}

func train(c call, ix *core.Index, p trainParams) (any, error) {
	return c.start(func(ctx context.Context, j *job) (any, error) {
		p.OnProgress = j.report
		next, training, err := ix.Train(ctx, p.Examples, p.TrainOptions)
		if err != nil {
			return nil, err
		}
		return trained{opened{c.register(next), next.Info()}, training}, nil
	})
}

func trajectories(c call, ix *core.Index, p trajectoryParams) (any, error) {
	return c.start(func(ctx context.Context, j *job) (any, error) {
		p.OnProgress, p.LLM = j.report, j.llm(p.UseLLM)
		return ix.Trajectories(ctx, p.Examples, p.SampleOptions)
	})
}

func openToolbox(c call, ix *core.Index, p openToolboxParams) (_ any, err error) {
	t := &toolbox{}
	var options core.ToolboxOptions
	if p.UseLLM {
		options.LLM = func(ctx context.Context, request core.LLMRequest) (core.LLMReply, error) {
			return t.caller.llm(true)(ctx, request)
		}
	}
	if t.Toolbox, err = ix.Toolbox(options); err != nil {
		return nil, err
	}
	return opened{c.register(t), core.AgentTools()}, nil
}

func onToolbox(run func(call, *toolbox, toolboxParams) (any, error)) func(call) (any, error) {
	return withParams(func(c call, p toolboxParams) (any, error) {
		t, err := lookUp[*toolbox](c.Server, "toolbox", p.Toolbox)
		if err != nil {
			return nil, err
		}
		return run(c, t, p)
	})
}

func callTool(c call, t *toolbox, p toolboxParams) (any, error) {
	if t.caller != nil {
		return nil, core.ErrInvalid.Errorf("the toolbox is still in another call")
	}
	return c.start(func(ctx context.Context, j *job) (any, error) {
		t.caller = j
		defer func() { t.caller = nil }()
		return t.Call(ctx, p.Name, p.Arguments)
	})
}
