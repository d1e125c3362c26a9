package protocol

import (
	"context"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/toolsift/toolsift/core"
)

func operation(op string) func(call) (any, error) {
	switch op {
	case "search":
		return onIndex(search)
	case "hello":
		return withParams(hello)
	case "step":
		return withParams(step)
	case "close":
		return withParams(closeHandle)
	case "openModel":
		return withParams(openModel)
	case "convertModel":
		return withParams(convertModel)
	case "embed":
		return withParams(embed)
	case "detectYAML":
		return withParams(detectYAML)
	case "build":
		return withParams(build)
	case "open":
		return withParams(open)
	case "readExamples":
		return withParams(readExamples)
	case "update":
		return onIndex(update)
	case "save":
		return onIndex(save)
	case "info":
		return onIndex(func(_ call, ix *core.Index, _ indexParams) (any, error) { return ix.Info(), nil })
	case "get":
		return onIndex(func(_ call, ix *core.Index, p getParams) (any, error) { return ix.Get(p.Key) })
	case "getMany":
		return onIndex(getMany)
	case "list":
		return onIndex(func(_ call, ix *core.Index, p listParams) (any, error) { return ix.List(p.Offset, p.Limit) })
	case "request":
		return onIndex(request)
	case "passages":
		return onIndex(passages)
	case "align":
		return onIndex(align)
	case "examples":
		return onIndex(listExamples)
	case "pairs":
		return onIndex(pairs)
	case "exportPolicy":
		return onIndex(exportPolicy)
	case "applyPolicy":
		return onIndex(applyPolicy)
	case "removePolicy":
		return onIndex(func(c call, ix *core.Index, _ indexParams) (any, error) { return c.openedIndex(ix.RemovePolicy()) })
	case "loadParser":
		return withParams(loadParser)
	case "ask":
		return withParser(ask)
	case "train":
		return withParser(train)
	case "trajectories":
		return withParser(trajectories)
	case "fields":
		return onIndex(func(_ call, ix *core.Index, _ indexParams) (any, error) { return ix.Fields(), nil })
	case "toolbox":
		return onIndex(openToolbox)
	case "callTool":
		return onToolbox(callTool)
	case "documents":
		return onToolbox(func(_ call, t *toolbox, p toolboxParams) (any, error) { return t.Documents(p.Set) })
	case "prompt":
		return onToolbox(func(_ call, t *toolbox, p toolboxParams) (any, error) { return t.Prompt(p.Question), nil })
	case "reward":
		return onToolbox(func(_ call, t *toolbox, p toolboxParams) (any, error) { return t.Reward(p.Example, p.Reply) })
	case "evaluate":
		return onIndex(evaluate)
	}
	return nil
}

type (
	done        struct{}
	helloParams struct {
		Protocol int `json:"protocol"`
	}
	closeParams struct {
		Handle int `json:"handle"`
	}
	modelParams struct {
		Model int `json:"model"` // 0 for none
	}
	convertParams struct {
		Name  string   `json:"name"`
		Paths []string `json:"paths"`
	}
	embedParams struct {
		modelParams
		Text string `json:"text"`
	}
	buildParams struct {
		modelParams
		core.BuildOptions
	}
	labelParams struct {
		Label string `json:"label"`
	}
	indexParams struct {
		Index int `json:"index"`
	}
	updateParams struct {
		indexParams
		core.Change
	}
	searchParams struct {
		indexParams
		Query string `json:"query"`
		LLM   bool   `json:"llm"`
		core.SearchOptions
	}
	getParams struct {
		indexParams
		core.Key
		Keys []core.Key `json:"keys"`
	}
	listParams struct {
		indexParams
		Offset int `json:"offset"`
		Limit  int `json:"limit"`
	}
	evaluateParams struct {
		indexParams
		Examples []core.Example `json:"examples"`
		UseLLM   bool           `json:"llm"`
		Reads    int            `json:"reader"`
		core.EvaluateOptions
	}
	// opened is a value that stays open until "close" is sent its handle.
	opened struct {
		Handle int `json:"handle"`
		Info   any `json:"info"`
	}
)

func (p indexParams) handle() int { return p.Index }

func onIndex[P interface{ handle() int }](run func(call, *core.Index, P) (any, error)) func(call) (any, error) {
	return withParams(func(c call, p P) (any, error) {
		ix, err := lookUp[*core.Index](c.Server, "index", p.handle())
		if err != nil {
			return nil, err
		}
		return run(c, ix, p)
	})
}

func (c call) optionalModel(p modelParams) (*core.Model, error) {
	if p.Model == 0 {
		return nil, nil
	}
	return lookUp[*core.Model](c.Server, "model", p.Model)
}

func (c call) openedIndex(ix *core.Index, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return opened{c.register(ix), ix.Info()}, nil
}

func getMany(_ call, ix *core.Index, p getParams) (_ any, err error) {
	records := make([]core.Record, len(p.Keys))
	for i, key := range p.Keys {
		if records[i], err = ix.Get(key); err != nil {
			return nil, err
		}
	}
	return records, nil
}

func hello(_ call, p helloParams) (any, error) {
	if p.Protocol != Version {
		return nil, core.ErrMismatch.Errorf("the host speaks protocol %d and the module speaks %d; take both from one release", p.Protocol, Version)
	}
	return p, nil
}

func closeHandle(c call, p closeParams) (any, error) {
	value, err := lookUp[any](c.Server, "model, index, toolbox or job", p.Handle)
	if j, ok := value.(*job); ok {
		j.stop()
	}
	delete(c.handles, p.Handle)
	return done{}, err
}

func openModel(c call, _ done) (any, error) {
	if err := c.needBlobs(1); err != nil {
		return nil, err
	}
	model, err := core.OpenModel(c.blobs[0])
	if err != nil {
		return nil, err
	}
	return opened{c.register(model), model.Info()}, nil
}

func convertModel(c call, p convertParams) (any, error) {
	if err := c.needBlobs(len(p.Paths)); err != nil {
		return nil, err
	}
	model, err := core.ConvertModel(p.Name, func(path string) ([]byte, error) {
		if at := slices.Index(p.Paths, path); at >= 0 {
			return c.blobs[at], nil
		}
		return nil, fs.ErrNotExist
	})
	if err != nil {
		return nil, err
	}
	return withBlob{opened{c.register(model), model.Info()}, model.Bytes()}, nil
}

func embed(c call, p embedParams) (any, error) {
	model, err := lookUp[*core.Model](c.Server, "model", p.Model)
	if err != nil {
		return nil, err
	}
	return model.Embed(p.Text), nil
}

type detectYAMLParams struct {
	Name string `json:"name"`
}

func detectYAML(c call, p detectYAMLParams) (any, error) {
	if err := c.needBlobs(1); err != nil {
		return nil, err
	}
	text, found := core.DetectYAML(p.Name, c.blobs[0])
	return withBlob{found, []byte(text)}, nil
}

// attach gives each source its blob, in order.
func (c call) attach(lists ...[]core.Source) error {
	n := 0
	for _, sources := range lists {
		for i := range sources {
			n++
			if n <= len(c.blobs) {
				sources[i].Data = c.blobs[n-1]
			}
		}
	}
	return c.needBlobs(n)
}

func build(c call, p buildParams) (any, error) {
	options := p.BuildOptions
	var err error
	if options.Model, err = c.optionalModel(p.modelParams); err != nil {
		return nil, err
	}
	if err := c.attach(options.Sources); err != nil {
		return nil, err
	}
	return c.start(func(ctx context.Context, j *job) (any, error) {
		options.OnProgress = j.report
		return c.openedIndex(core.Build(ctx, options))
	})
}

func open(c call, p modelParams) (any, error) {
	model, err := c.optionalModel(p)
	if err != nil {
		return nil, err
	}
	if err := c.needBlobs(1); err != nil {
		return nil, err
	}
	return c.openedIndex(core.Open(c.blobs[0], model))
}

func update(c call, ix *core.Index, p updateParams) (any, error) {
	if err := c.attach(p.Replace, p.Upsert); err != nil {
		return nil, err
	}
	return c.start(func(ctx context.Context, j *job) (any, error) {
		p.OnProgress = j.report
		return c.openedIndex(ix.Update(ctx, p.Change))
	})
}

// save also compacts the index behind the handle, so that the file isn't held twice.
func save(c call, ix *core.Index, p indexParams) (any, error) {
	whole, err := ix.Compact()
	if err != nil {
		return nil, err
	}
	c.handles[p.Index] = whole
	return withBlob{done{}, whole.Bytes()}, nil
}

func search(c call, ix *core.Index, p searchParams) (any, error) {
	if !p.LLM {
		return ix.Search(p.Query, p.SearchOptions)
	}
	return c.start(func(ctx context.Context, j *job) (any, error) {
		return ix.SearchWithLLM(ctx, j.llm(true), p.Query, p.SearchOptions)
	})
}

// passage is a record as an embedder reads it.
type passage struct {
	core.Key
	Text   string `json:"text"`
	Digest string `json:"digest"`
}

// maxPassageBytes is within what hosted embedders take.
const maxPassageBytes = 6000

func passages(_ call, ix *core.Index, _ indexParams) (any, error) {
	records, err := ix.List(0, 0)
	all := make([]passage, len(records))
	for i, record := range records {
		text := record.Name + ": " + record.Description()
		all[i] = passage{record.Key, strings.ToValidUTF8(text[:min(len(text), maxPassageBytes)], ""), strconv.FormatUint(xxhash.Sum64String(string(record.Kind)+string(record.JSON)), 36)}
	}
	return all, err
}

func readExamples(c call, p labelParams) (any, error) {
	if err := c.needBlobs(1); err != nil {
		return nil, err
	}
	return core.ReadExamples(p.Label, c.blobs[0])
}

func evaluate(c call, ix *core.Index, p evaluateParams) (_ any, err error) {
	if p.Reader, err = c.optionalModel(modelParams{p.Reads}); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(p.Examples, func(e core.Example) bool { return e.Answer+e.Values+e.Groups != "" }) {
		if err := needParser(ix); err != nil {
			return nil, err
		}
	}
	return c.start(func(ctx context.Context, j *job) (any, error) {
		p.OnProgress, p.LLM = j.report, j.llm(p.UseLLM)
		return ix.Evaluate(ctx, p.Examples, p.EvaluateOptions)
	})
}
