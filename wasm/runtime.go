// Package wasm runs the engine as a WebAssembly module under wazero: the same bytes that browsers
// and Workers run, with a cap on memory. Package core is faster where that isolation isn't needed.
package wasm

import (
	"cmp"
	"context"
	_ "embed" // for the module
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/toolsift/toolsift/core"
)

//go:embed toolsift.wasm
var module []byte

// Module returns the WebAssembly module, to serve to a page. The caller must not change it.
func Module() []byte { return module }

const (
	pageBytes        = 64 << 10
	defaultMaxMemory = 1 << 30
	maxKeptGrowth    = 64 << 20
)

var (
	// ErrClosed is the error of using a Runtime or an Index after its Close.
	ErrClosed = errors.New("wasm: the runtime or the index is closed")
	// ErrTrap marks a call that stopped its instance. The instance is replaced, and no index is harmed.
	// If the cause was the cap on memory, the error is also a core.ErrLimit.
	ErrTrap = errors.New("the module stopped")

	// Runtimes without a cache folder share compiled code within the process.
	sharedCache = sync.OnceValue(wazero.NewCompilationCache)
)

// Options configures a Runtime. The zero value is usable.
type Options struct {
	// Instances is the most calls that run at once: GOMAXPROCS if it is 0. Each instance holds its
	// own copy of the indexes that it has served. Of several, one is kept from calls that wait for an LLM,
	// and one from calls that make an index.
	Instances int
	// MaxMemory caps each instance's memory, in bytes: 1 GiB if it is 0, and at most 4 GiB.
	MaxMemory int64
	// CacheDir keeps compiled code between processes, which saves seconds at each start.
	CacheDir string
}

// Runtime is a pool of instances of the module. It is safe for concurrent use.
type Runtime struct {
	wazero       wazero.Runtime
	compiled     wazero.CompiledModule
	ownCache     wazero.CompilationCache
	maxMemory    int64
	permits      chan struct{}
	llmPermits   chan struct{}
	writePermits chan struct{}
	closed       chan struct{}
	closing      sync.Once

	mutex sync.Mutex
	idle  []*instance
}

// New compiles the module, or takes it from the cache. Instances start when they are first needed.
func New(ctx context.Context, options Options) (*Runtime, error) {
	if options.Instances < 0 || options.MaxMemory < 0 || options.MaxMemory > 1<<32 {
		return nil, core.ErrInvalid.Errorf("Instances can't be negative, and MaxMemory must be from 0 to 4 GiB")
	}
	r := &Runtime{
		maxMemory: cmp.Or(options.MaxMemory, defaultMaxMemory),
		permits:   make(chan struct{}, cmp.Or(options.Instances, runtime.GOMAXPROCS(0))),
		closed:    make(chan struct{}),
	}
	r.llmPermits = make(chan struct{}, max(1, cap(r.permits)-1))
	r.writePermits = make(chan struct{}, cap(r.llmPermits))
	cache := sharedCache()
	if options.CacheDir != "" {
		var err error
		if cache, err = wazero.NewCompilationCacheWithDir(options.CacheDir); err != nil {
			return nil, fmt.Errorf("wasm: the cache folder: %w", err)
		}
		r.ownCache = cache
	}
	config := wazero.NewRuntimeConfig().WithCompilationCache(cache).WithMemoryLimitPages(uint32(r.maxMemory / pageBytes))
	r.wazero = wazero.NewRuntimeWithConfig(ctx, config)
	_, err := wasi_snapshot_preview1.Instantiate(ctx, r.wazero)
	if err == nil {
		r.compiled, err = r.wazero.CompileModule(ctx, module)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("wasm: can't compile the module: %w", err), r.Close(ctx))
	}
	return r, nil
}

// Close waits for running calls, then frees every instance.
func (r *Runtime) Close(ctx context.Context) error {
	var err error
	r.closing.Do(func() {
		close(r.closed)
		for range cap(r.permits) {
			r.permits <- struct{}{}
		}
		r.mutex.Lock()
		r.idle = nil
		r.mutex.Unlock()
		err = r.wazero.Close(ctx)
		if r.ownCache != nil {
			err = errors.Join(err, r.ownCache.Close(ctx))
		}
	})
	return err
}

// acquireLLMPermit waits until a call with an LLM may take an instance, and returns the function that
// releases the permit. Such calls are slow, so one instance is kept free for the others.
func (r *Runtime) acquireLLMPermit(ctx context.Context, llm core.LLM) (done func(), err error) {
	if llm == nil {
		return func() {}, nil
	}
	select {
	case r.llmPermits <- struct{}{}:
		return func() { <-r.llmPermits }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// useToWrite is use for work that makes an index. Such work is long, so one instance is kept free of it. An
// instance's memory never shrinks, so one that grew much is dropped unless it is the only one.
func (r *Runtime) useToWrite(ctx context.Context, work func(*instance) error) error {
	select {
	case r.writePermits <- struct{}{}:
		defer func() { <-r.writePermits }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return r.use(ctx, func(in *instance) error {
		before := in.module.Memory().Size()
		err := work(in)
		r.mutex.Lock()
		defer r.mutex.Unlock()
		hasOthers := len(r.idle) > 0 || len(r.permits) > 1
		in.oversized = hasOthers && in.module.Memory().Size()-before > maxKeptGrowth
		return err
	})
}

// use lends an instance to work. An instance that traps is dropped. If it had served before, what it
// held may have filled its memory, so the work gets one more try on a new one.
func (r *Runtime) use(ctx context.Context, work func(*instance) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case r.permits <- struct{}{}:
		defer func() { <-r.permits }()
	case <-r.closed:
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case <-r.closed:
		return ErrClosed
	default:
	}
	if in := r.takeIdle(); in != nil {
		if err := r.run(ctx, in, work); !errors.Is(err, ErrTrap) {
			return err
		}
	}
	in, err := r.newInstance(ctx)
	if err != nil {
		return err
	}
	return r.run(ctx, in, work)
}

func (r *Runtime) takeIdle() *instance {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.idle) == 0 {
		return nil
	}
	in := r.idle[len(r.idle)-1]
	r.idle = r.idle[:len(r.idle)-1]
	return in
}

func (r *Runtime) run(ctx context.Context, in *instance, work func(*instance) error) error {
	defer func() {
		if in.trapped || in.oversized {
			_ = in.module.Close(ctx)
			return
		}
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.idle = append(r.idle, in)
	}()
	if err := in.dropClosed(ctx); err != nil {
		return err
	}
	return work(in)
}
