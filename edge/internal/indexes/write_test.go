package indexes

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/store"
	"github.com/toolsift/toolsift/internal/engine"
	"github.com/toolsift/toolsift/internal/testkit"
)

func newRegistry(t *testing.T, budget int64) *Registry {
	t.Helper()
	none := func(*core.ModelInfo) (*core.Model, error) { return nil, nil }
	registry := New(Options{Store: store.Folder(t.TempDir()), Runtime: engine.Native, ModelFor: none, Budget: budget})
	t.Cleanup(registry.Close)
	return registry
}

// uploadOf returns one tool, with spaces after it to raise its cost.
func uploadOf(label string, padding int) Upload {
	text := fmt.Sprintf(`[{"name":%q}]`, label) + strings.Repeat(" ", padding)
	sources := func(data []byte) ([]core.Source, error) { return []core.Source{{Label: label, Data: data}}, nil }
	return Upload{Body: strings.NewReader(text), Bytes: int64(len(text)), Sources: sources}
}

// holdWrite starts a change to an index, which keeps its lock and its memory until finish is called.
func holdWrite(t *testing.T, r *Registry, name string, padding int) (finish func()) {
	t.Helper()
	started, resume, done := make(chan struct{}), make(chan struct{}), make(chan error)
	go func() {
		_, err := r.Change(t.Context(), name, nil, uploadOf("held", padding), func(ix engine.Index, data []byte) (engine.Index, error) {
			close(started)
			<-resume
			return ix.Update(t.Context(), core.Change{Replace: []core.Source{{Label: "held", Data: data}}})
		})
		done <- err
	}()
	<-started
	return func() {
		close(resume)
		if err := <-done; err != nil {
			t.Error(err)
		}
	}
}

func TestWritesToOneIndexTakeTurnsWhileOthersGoOn(t *testing.T) {
	r := newRegistry(t, 1<<20)
	testkit.Must(r.Replace(t.Context(), "a", nil, uploadOf("first", 0)))
	finish := holdWrite(t, r, "a", 0)
	var queued sync.WaitGroup
	for i := range 2 * attempts {
		label := fmt.Sprint("s", i)
		queued.Go(func() { testkit.Must(r.ReplaceSource(t.Context(), "a", label, nil, uploadOf(label, 0))) })
	}
	testkit.Must(r.Replace(t.Context(), "b", nil, uploadOf("other", 0)))
	testkit.Must(r.OpenPart(t.Context(), "a", nil, []string{"first"})).Release()
	finish()
	queued.Wait()
	ix := testkit.Must(r.Open(t.Context(), "a", nil))
	defer ix.Release()
	if tools := ix.Info().Tools; tools != 2+2*attempts || len(r.locks.locks) > 0 {
		t.Errorf("there are %d tools, and %d locks are left", tools, len(r.locks.locks))
	}
}

func TestAWriteThatFitsOnlyAloneIsRefusedForNow(t *testing.T) {
	const budget, padding = 1 << 20, 100_000
	r := newRegistry(t, budget)
	testkit.Must(r.Replace(t.Context(), "a", nil, uploadOf("first", 0)))
	finish := holdWrite(t, r, "a", padding)
	_, err := r.Replace(t.Context(), "b", nil, uploadOf("other", padding))
	if problem.Of(err).Kind != problem.Busy || r.Used() > budget {
		t.Errorf("got %v, with %d bytes used", err, r.Used())
	}
	_, err = r.Replace(t.Context(), "b", nil, uploadOf("other", 2*padding))
	if problem.Of(err).Status != http.StatusRequestEntityTooLarge {
		t.Errorf("a write that can never fit got %v", err)
	}
	finish()
	testkit.Must(r.Replace(t.Context(), "b", nil, uploadOf("other", padding)))
}
