//go:build js

package main

import (
	"context"
	"io"
	"slices"
	"strings"
	"syscall/js"
	"time"

	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/store"
	"github.com/toolsift/toolsift/internal/retry"
)

// bucket is the R2 binding as a store. R2 has no conditional delete, so a deleted index is an empty object.
type bucket struct{}

// R2's errors end in a code. R2 allows one write a second to a key, and answers the others as busy.
const busy, unavailable, failed = "(10058)", "(10043)", "(10001)"

var patience = retry.Policy{Attempts: 5, FirstWait: time.Second, MaxWait: 2 * time.Second}

func hasCode(err error, codes ...string) bool {
	return err != nil && slices.ContainsFunc(codes, func(code string) bool { return strings.Contains(err.Error(), code) })
}

// read runs an operation that is safe to repeat.
func read(ctx context.Context, operation string, args ...any) (value js.Value, err error) {
	err = patience.Do(ctx, func(ctx context.Context) (err error) {
		value, err = await(ctx, operation, args...)
		if hasCode(err, busy, unavailable, failed) {
			return retry.Transient(err)
		}
		return err
	})
	return value, err
}

func entryOf(name string, object js.Value) store.Entry {
	if object.IsNull() {
		return store.Entry{Name: name}
	}
	return store.Entry{Name: name, Version: object.Get("etag").String(), Bytes: int64(object.Get("size").Int())}
}

func (bucket) Stat(ctx context.Context, name string) (store.Entry, error) {
	object, err := read(ctx, "head", name+store.Extension)
	return entryOf(name, object), err
}

func (bucket) Open(ctx context.Context, name string) (store.Entry, io.ReadCloser, error) {
	object, err := read(ctx, "get", name+store.Extension)
	entry := entryOf(name, object)
	if entry.Bytes == 0 {
		return entry, nil, err
	}
	return entry, &stream{ctx: ctx, inflow: object.Get("body")}, nil
}

func (bucket) Put(ctx context.Context, old store.Entry, data []byte) (store.Entry, error) {
	object := js.Null()
	err := patience.Do(ctx, func(ctx context.Context) error {
		outflow, err := await(ctx, "put", old.Name+store.Extension, old.Version, len(data))
		if err == nil {
			err = send(ctx, outflow, data)
		}
		if err == nil {
			object, err = await(ctx, "close", outflow)
		}
		if hasCode(err, busy, unavailable) { // a write that failed inside R2 may have taken effect, so it isn't repeated
			return retry.Transient(err)
		}
		return err
	})
	if err == nil && object.IsNull() {
		err = store.ErrConflict
	} else if hasCode(err, busy) {
		err = problem.Conflict.Errorf("other writes kept the index %q busy, and this one wasn't made; send it again", old.Name)
	}
	return entryOf(old.Name, object), err
}

func (bucket) List(ctx context.Context) (entries []store.Entry, err error) {
	objects, err := read(ctx, "list")
	for i := 0; err == nil && i < objects.Length(); i++ {
		if name, isIndex := strings.CutSuffix(objects.Index(i).Get("key").String(), store.Extension); isIndex && store.IsName(name) {
			entries = append(entries, entryOf(name, objects.Index(i)))
		}
	}
	return entries, err
}
