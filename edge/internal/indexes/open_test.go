package indexes

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/edge/internal/store"
	"github.com/toolsift/toolsift/internal/engine"
	"github.com/toolsift/toolsift/internal/testkit"
)

type countingRuntime struct {
	engine.Runtime
	opens atomic.Int32
}

func (c *countingRuntime) Open(ctx context.Context, data []byte, model *core.Model) (engine.Index, error) {
	c.opens.Add(1)
	return c.Runtime.Open(ctx, data, model)
}

// readOldIndexes has 16 callers at once read some stored indexes of an earlier fast model, and counts the openings.
func readOldIndexes(t *testing.T, indexes int, budget int64) int32 {
	old := testkit.Must(os.ReadFile(testkit.Root("core", "testdata", "v1", "corpus.sift")))
	folder, runtime := store.Folder(t.TempDir()), &countingRuntime{Runtime: engine.Native}
	for i := range indexes {
		testkit.Must(folder.Put(t.Context(), store.Entry{Name: fmt.Sprint("i", i)}, old))
	}
	fast := func(*core.ModelInfo) (*core.Model, error) { return fastmodel.Model(), nil }
	registry := New(Options{Store: folder, Runtime: runtime, ModelFor: fast, Budget: budget})
	defer registry.Close()
	var callers sync.WaitGroup
	for caller := range 16 {
		callers.Go(func() {
			for range 3 {
				ix := testkit.Must(registry.Open(t.Context(), fmt.Sprint("i", caller%indexes), nil))
				if info := ix.Info(); *info.Model != fastmodel.Model().Info() || !info.Trained {
					t.Errorf("got %+v", info)
				}
				ix.Release()
			}
		})
	}
	callers.Wait()
	return runtime.opens.Load()
}

func TestAnOldIndexIsEmbeddedOnceForAllRequests(t *testing.T) {
	if opens := readOldIndexes(t, 1, 1<<20); opens != 1 {
		t.Errorf("it was opened %d times", opens)
	}
}

// The budget holds four of the files, but the work of embedding only one.
func TestOldIndexesTakeTurnsAtTheMemory(t *testing.T) {
	if opens := readOldIndexes(t, 8, 160_000); opens < 8 {
		t.Errorf("there were only %d openings", opens)
	}
}
