//go:build !js

package learning

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/indexes"
	"github.com/toolsift/toolsift/internal/engine"
)

const (
	// A search waits this long for training, and then uses the index as it is.
	patience = time.Second
	saveTime = 5 * time.Second
)

// Learner implements service.Learner. It stores and trains in the background, so that a call never waits for it.
type Learner struct {
	file     File
	indexes  *indexes.Registry
	logger   *slog.Logger
	policy   []byte          // what the operator taught the index, or nil
	operator map[string]bool // the ids of that policy's queries, which a learned example never replaces
	lifetime context.Context
	end      context.CancelFunc

	// Only the goroutine that is catching up uses these.
	stamp, version string
	taught         []core.Example

	mutex     sync.Mutex
	histories map[string]*history
	unsaved   []core.Example
	again     bool
	caughtUp  chan struct{} // nil unless a goroutine is catching up
}

// New returns a Learner for a registry's default index.
func New(ctx context.Context, file File, registry *indexes.Registry, logger *slog.Logger) (*Learner, error) {
	ix, err := registry.Open(ctx, indexes.Default, nil)
	if err != nil {
		return nil, err
	}
	defer ix.Release()
	l := &Learner{file: file, indexes: registry, logger: logger, operator: map[string]bool{}, histories: map[string]*history{}}
	l.policy, err = ix.ExportPolicy(ctx)
	if err != nil && !errors.Is(err, core.ErrNotFound) {
		return nil, err
	}
	for _, query := range gjson.GetBytes(l.policy, "examples.#.query").Array() {
		l.operator[idOf(query.Str)] = true
	}
	l.lifetime, l.end = context.WithCancel(context.Background())
	return l, nil
}

func (l *Learner) historyOf(caller string) *history {
	if l.histories[caller] == nil {
		l.histories[caller] = &history{called: map[string]time.Time{}}
	}
	return l.histories[caller]
}

// Searched notes a search.
func (l *Learner) Searched(caller, query string, hasContext bool, hits []core.Hit) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.historyOf(caller).searched(query, hasContext, hits, time.Now())
}

// Succeeded notes a call that worked.
func (l *Learner) Succeeded(caller, id string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if example, made := l.historyOf(caller).succeeded(id, time.Now()); made {
		l.unsaved = append(l.unsaved, example)
		l.wake()
	}
}

// Ready waits a moment for the index to learn of any change to the examples or to its tools.
func (l *Learner) Ready(ctx context.Context) {
	l.mutex.Lock()
	caughtUp := l.wake()
	l.mutex.Unlock()
	select {
	case <-caughtUp:
	case <-time.After(patience):
	case <-ctx.Done():
	}
}

// Close stops training, and returns once the last examples are stored.
func (l *Learner) Close() {
	l.end()
	l.mutex.Lock()
	caughtUp := l.wake()
	l.mutex.Unlock()
	<-caughtUp
}

// wake must be called under the mutex.
func (l *Learner) wake() <-chan struct{} {
	l.again = true
	if l.caughtUp == nil {
		l.caughtUp = make(chan struct{})
		go l.catchUp()
	}
	return l.caughtUp
}

func (l *Learner) catchUp() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for l.again {
		unsaved := l.unsaved
		l.again, l.unsaved = false, nil
		l.mutex.Unlock()
		if err := l.save(unsaved); err != nil {
			l.logger.Warn("a learned example can't be stored", "error", err)
		}
		if err := l.teach(l.lifetime); err != nil && l.lifetime.Err() == nil {
			l.logger.Warn("the learned examples can't be used", "error", err)
		}
		l.mutex.Lock()
	}
	close(l.caughtUp)
	l.caughtUp = nil
}

func (l *Learner) save(examples []core.Example) error {
	if len(examples) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), saveTime)
	defer cancel()
	l.version = "" // a file's time may be too coarse to show this write
	return l.file.add(ctx, examples)
}

// teach brings the index up to date with the examples that it can use. If one is gone, it starts again from the
// operator's policy, so that the example leaves no trace.
func (l *Learner) teach(ctx context.Context) error {
	ix, err := l.indexes.Open(ctx, indexes.Default, nil)
	if err != nil {
		return err
	}
	defer ix.Release()
	stamp := l.file.stamp()
	if stamp == l.stamp && ix.Version() == l.version {
		return nil
	}
	l.stamp, l.version = stamp, ix.Version()
	examples, err := l.file.Read()
	if err != nil {
		return err
	}
	examples = l.usable(ctx, ix, examples)
	changed, keepsAll := changesTo(l.taught, examples)
	switch {
	case !keepsAll:
		err = l.indexes.TeachDefault(ctx, l.policy, examples)
	case len(changed) > 0:
		err = l.indexes.AddToDefault(ctx, changed)
	}
	if err == nil {
		l.taught = examples
	}
	return err
}

// changesTo returns the examples that are new or corrected, and whether every taught request still has its place.
func changesTo(taught, examples []core.Example) (changed []core.Example, keepsAll bool) {
	for i, old := range taught {
		if i == len(examples) || examples[i].Query != old.Query {
			return nil, false
		}
		if !slices.Equal(examples[i].Gold, old.Gold) {
			changed = append(changed, examples[i])
		}
	}
	return append(changed, examples[len(taught):]...), true
}

// usable leaves out the tools that no server lists just now, and the examples that this leaves with none.
func (l *Learner) usable(ctx context.Context, ix engine.Index, examples []core.Example) (usable []core.Example) {
	for _, example := range examples {
		gold := slices.DeleteFunc(example.Gold, func(id string) bool {
			_, err := ix.Get(ctx, core.Key{ID: id})
			return errors.Is(err, core.ErrNotFound)
		})
		if len(gold) > 0 && !l.operator[example.ID] {
			usable = append(usable, core.Example{Query: example.Query, Gold: gold})
		}
	}
	return usable
}
