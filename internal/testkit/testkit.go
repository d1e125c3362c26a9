// Package testkit is what the tests of several packages share.
package testkit

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Root returns a path within the repository.
func Root(path ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", ".."}, path...)...)
}

// Data returns a path within the benchmark data. Without that data it skips the test, except in CI.
func Data(t testing.TB, path ...string) string {
	t.Helper()
	folder := os.Getenv("DATA")
	if folder == "" {
		folder = Root("..", "shared", "data")
	}
	if _, err := os.Stat(folder); err != nil {
		SkipOutsideCI(t, "the benchmark data is absent; set DATA to its folder")
	}
	return filepath.Join(append([]string{folder}, path...)...)
}

// SkipOutsideCI skips a test that lacks something, and fails it in CI, which must have everything.
func SkipOutsideCI(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// Must returns value, or panics with err.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// WantError fails a test unless err is of a kind, if one is given, and says each of the phrases.
func WantError(t testing.TB, err, kind error, phrases ...string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) {
		t.Fatalf("got the error %v, want one of kind %v", err, kind)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("the error %q doesn't say %q", err, phrase)
		}
	}
}
