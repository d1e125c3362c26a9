package wasm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/core/protocol"
	"github.com/toolsift/toolsift/internal/conformance"
	"github.com/toolsift/toolsift/internal/load"
	"github.com/toolsift/toolsift/internal/models"
	"github.com/toolsift/toolsift/internal/testkit"
)

// cacheDir spares each test seconds of compiling.
var cacheDir string

func TestMain(m *testing.M) {
	cacheDir = testkit.Must(os.MkdirTemp("", "toolsift-test"))
	defer os.RemoveAll(cacheDir)
	m.Run()
}

func start(t *testing.T, options Options) *Runtime {
	options.CacheDir = cacheDir
	r := testkit.Must(New(t.Context(), options))
	t.Cleanup(func() { _ = r.Close(context.Background()) })
	return r
}

func sample() core.BuildOptions {
	return core.BuildOptions{Sources: testkit.Must(load.Sources([]string{testkit.Root("catalogs", "workplace")})), Model: fastmodel.Model()}
}

func manyTools(n int) core.BuildOptions {
	var lines []byte
	for i := range n {
		lines = fmt.Appendf(lines, "{\"name\":\"tool_%d\",\"description\":\"does thing %d of %d\"}\n", i, i*7, n)
	}
	return core.BuildOptions{Sources: []core.Source{{Label: "many", Data: lines}}}
}

func TestConformanceGivesTheNativeBytes(t *testing.T) {
	in := testkit.Must(start(t, Options{}).newInstance(t.Context()))
	got := conformance.Run(t, func(request []byte, blobs ...[]byte) ([]byte, []byte) {
		response, blob, err := in.exchange(t.Context(), append([][]byte{request}, blobs...)...)
		if err != nil {
			t.Fatal(err)
		}
		return response, blob
	})
	// The JavaScript hosts' tests compare their answers with these.
	if path := os.Getenv("TRANSCRIPT"); path != "" {
		if err := os.WriteFile(path, []byte(strings.Join(got, "\n")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for i, want := range conformance.Run(t, new(protocol.Server).Call) {
		if got[i] != want {
			t.Fatalf("wazero: %.2000s\nnative: %.2000s", got[i], want)
		}
	}
	if len(testkit.Must(os.ReadDir(cacheDir))) == 0 {
		t.Error("no compiled code was cached")
	}
}

func TestConcurrentSearchesEqualNativeOnes(t *testing.T) {
	r, native := start(t, Options{Instances: 3}), testkit.Must(core.Build(t.Context(), sample()))
	ix := testkit.Must(r.Build(t.Context(), sample()))
	if !bytes.Equal(ix.Bytes(), native.Bytes()) || !reflect.DeepEqual(ix.Info(), native.Info()) {
		t.Fatal("the module built another index")
	}
	examples := testkit.Must(core.ReadExamples("", testkit.Must(os.ReadFile(testkit.Root("catalogs", "workplace.queries.jsonl")))))
	var running sync.WaitGroup
	for _, example := range examples {
		running.Go(func() {
			options := core.SearchOptions{K: 10, Explain: true}
			got, err := ix.Search(t.Context(), example.Query, options)
			if want := testkit.Must(native.Search(example.Query, options)); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%q: got %v, %v\nwant %v", example.Query, got, err, want)
			}
		})
	}
	running.Wait()
	if len(r.idle) > 3 {
		t.Errorf("%d instances were started", len(r.idle))
	}
	got := testkit.Must(ix.Evaluate(t.Context(), examples, core.EvaluateOptions{}))
	if want := testkit.Must(native.Evaluate(t.Context(), examples, core.EvaluateOptions{})); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnInstanceThatRunsOutOfMemoryIsReplaced(t *testing.T) {
	r := start(t, Options{Instances: 1, MaxMemory: 32 << 20})
	ix := testkit.Must(r.Build(t.Context(), sample()))
	first := r.idle[0]
	_, err := r.Build(t.Context(), manyTools(200_000))
	testkit.WantError(t, err, ErrTrap, "32 MiB")
	testkit.WantError(t, err, core.ErrLimit)
	result, err := ix.Search(t.Context(), "forward an email", core.SearchOptions{})
	if err != nil || result.Hits[0].ID != "forward_email" || r.idle[0] == first {
		t.Fatalf("after the trap: %v, %v", result, err)
	}
}

func TestClosedIndexesGiveTheirMemoryBack(t *testing.T) {
	r := start(t, Options{Instances: 1, MaxMemory: 48 << 20})
	ix := testkit.Must(r.Build(t.Context(), sample()))
	only := r.idle[0]
	for range 200 {
		testkit.Must(r.Open(t.Context(), ix.Bytes(), fastmodel.Model())).Close()
	}
	next := testkit.Must(ix.Update(t.Context(), core.Change{RemoveSources: []string{"mail.json"}}))
	ix.Close()
	if records := testkit.Must(next.List(t.Context(), 0, 0)); len(records) != 135 || r.idle[0] != only || len(only.indexes) != 1 {
		t.Fatalf("%d records, %d indexes loaded", len(records), len(only.indexes))
	}
	_, err := ix.Get(t.Context(), core.Key{ID: "send_email"})
	testkit.WantError(t, err, ErrClosed)
}

func TestCancellingStopsBetweenSteps(t *testing.T) {
	r := start(t, Options{Instances: 1})
	ctx, cancel := context.WithCancel(t.Context())
	options, last := manyTools(5000), core.Progress{}
	options.OnProgress = func(p core.Progress) {
		if last = p; p.Done >= 500 {
			cancel()
		}
	}
	if _, err := r.Build(ctx, options); !errors.Is(err, context.Canceled) || last.Done > 1000 {
		t.Fatalf("got %v at %v", err, last)
	}
	testkit.Must(r.Build(t.Context(), manyTools(1)))
}

func TestErrorsKeepTheirKindAndPlace(t *testing.T) {
	r := start(t, Options{})
	_, err := r.Build(t.Context(), core.BuildOptions{Sources: []core.Source{{Label: "a.jsonl", Data: []byte("{\"name\":\"a\"}\n{\"name\":\"a\"}")}}})
	testkit.WantError(t, err, core.ErrInvalid, "a.jsonl: line 2", "twice")
	if err := r.Close(t.Context()); err != nil {
		t.Fatal(err)
	}
	_, err = r.Build(t.Context(), manyTools(1))
	testkit.WantError(t, err, ErrClosed)
}

func TestLearningGivesTheNativeBytes(t *testing.T) {
	examples := testkit.Must(core.ReadExamples("", testkit.Must(os.ReadFile(testkit.Root("catalogs", "workplace.examples.jsonl")))))
	ix := testkit.Must(start(t, Options{}).Build(t.Context(), sample()))
	taught, got, err := ix.Align(t.Context(), examples, core.AlignOptions{Seed: 3})
	native, want, _ := testkit.Must(core.Build(t.Context(), sample())).Align(t.Context(), examples, core.AlignOptions{Seed: 3})
	if err != nil || !reflect.DeepEqual(got, want) || !bytes.Equal(taught.Bytes(), native.Bytes()) {
		t.Fatalf("got %v, %v, want %v and the same file", got, err, want)
	}
	ranked := core.ExamplesOptions{Ranks: true}
	if listed := testkit.Must(taught.Examples(t.Context(), ranked)); len(listed) == 0 || !reflect.DeepEqual(listed, testkit.Must(native.Examples(t.Context(), ranked))) {
		t.Errorf("got the examples %v", listed)
	}
	applied := testkit.Must(ix.ApplyPolicy(t.Context(), testkit.Must(taught.ExportPolicy(t.Context())), core.ApplyOptions{}))
	if !bytes.Equal(applied.Bytes(), taught.Bytes()) || !bytes.Equal(testkit.Must(applied.RemovePolicy(t.Context())).Bytes(), ix.Bytes()) {
		t.Error("exporting, applying and removing changed the file")
	}
	llm := func(context.Context, core.LLMRequest) (core.LLMReply, error) {
		return core.LLMReply{Content: "create a deployment"}, nil
	}
	options := core.SampleOptions{LLM: llm, Tries: 1}
	if pairs := testkit.Must(ix.Pairs(t.Context(), examples, options)); len(pairs) == 0 || !reflect.DeepEqual(pairs, testkit.Must(native.Pairs(t.Context(), examples, options))) {
		t.Errorf("got the pairs %v", pairs)
	}
}

func TestAnEncoderGivesTheNativeBytes(t *testing.T) {
	model, err := models.Store{}.Get(t.Context(), "sentence-transformers/all-MiniLM-L6-v2")
	if err != nil {
		testkit.SkipOutsideCI(t, err.Error())
	}
	options := core.BuildOptions{Sources: sample().Sources[1:2], Model: model}
	ix, native := testkit.Must(start(t, Options{}).Build(t.Context(), options)), testkit.Must(core.Build(t.Context(), options))
	const query = "when am I free? Then get us somewhere to sit"
	got := testkit.Must(ix.Search(t.Context(), query, core.SearchOptions{Explain: true}))
	if !bytes.Equal(ix.Bytes(), native.Bytes()) || !reflect.DeepEqual(got, testkit.Must(native.Search(query, core.SearchOptions{Explain: true}))) {
		t.Errorf("the module built or found something else: %v", got)
	}
}

func TestTheAgentAnswersAsItDoesNatively(t *testing.T) {
	options := core.BuildOptions{Sources: testkit.Must(load.Sources([]string{testkit.Root("catalogs", "trails.csv")})), Model: fastmodel.Model()}
	hosted, native := testkit.Must(start(t, Options{}).Build(t.Context(), options)), testkit.Must(core.Build(t.Context(), options))
	steps := 0
	got := testkit.Must(hosted.Ask(t.Context(), "the two longest trails", core.AskOptions{OnStep: func(core.Step) { steps++ }}))
	if want := testkit.Must(native.Ask(t.Context(), "the two longest trails", core.AskOptions{})); !reflect.DeepEqual(got, want) || steps != len(want.Steps) {
		t.Errorf("got %+v after %d steps, want %+v", got, steps, want)
	}
	var leaked *Toolbox
	err := hosted.WithToolbox(t.Context(), core.ToolboxOptions{}, func(box *Toolbox) error {
		testkit.Must(box.Call(t.Context(), "aggregate", `{"op":"max","field":"length_km"}`))
		if keys := testkit.Must(box.Documents(t.Context(), "s1")); len(keys) != 1 || keys[0].ID != "seven-lakes-trek" {
			t.Errorf("got %v", keys)
		}
		if messages := testkit.Must(box.Prompt(t.Context(), "why?")); len(messages) != 2 || messages[1].Content != "why?" {
			t.Errorf("got %v", messages)
		}
		example := core.Example{Query: "the longest", Answer: `["seven-lakes-trek"]`, Gold: []string{"seven-lakes-trek"}}
		if reward := testkit.Must(box.Reward(t.Context(), example, `{"answer":"s1"}`)); !reward.Exact || reward.Total != 2 {
			t.Errorf("got %+v", reward)
		}
		leaked = box
		_, err := box.Call(t.Context(), "filter", `{"where":`)
		return err
	})
	testkit.WantError(t, err, core.ErrInvalid, "well-formed")
	_, err = leaked.Documents(t.Context(), "s1")
	testkit.WantError(t, err, ErrClosed)
}

func TestSearchesGoOnWhileLLMsStall(t *testing.T) {
	ix := testkit.Must(start(t, Options{Instances: 2}).Build(t.Context(), core.BuildOptions{Sources: []core.Source{{Label: "a", Data: []byte(`[{"name":"a"}]`)}}}))
	asked, answer := make(chan struct{}, 3), make(chan struct{})
	var stalled sync.WaitGroup
	for range cap(asked) {
		stalled.Go(func() {
			testkit.Must(ix.SearchWithLLM(t.Context(), func(context.Context, core.LLMRequest) (core.LLMReply, error) {
				asked <- struct{}{}
				<-answer
				return core.LLMReply{Content: "a"}, nil
			}, "a", core.SearchOptions{}))
		})
	}
	<-asked
	if result, err := ix.Search(t.Context(), "a", core.SearchOptions{}); err != nil || len(result.Hits) != 1 || len(asked) > 0 {
		t.Errorf("got %v, %v, with %d more calls of the LLM", result, err, len(asked))
	}
	close(answer)
	stalled.Wait()
}
