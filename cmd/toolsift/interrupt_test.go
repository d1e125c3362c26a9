package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/toolsift/toolsift/internal/testkit"
)

func TestAnInterruptDoesNotWaitForASourceToBeRead(t *testing.T) {
	input, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer input.Close()
	path := fmt.Sprint("/dev/fd/", input.Fd())
	if _, err := os.Stat(path); err != nil {
		t.Skip("a pipe has no path here")
	}
	defer writer.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		// This is more than a pipe holds, so the command has begun to read. The input never ends.
		_, _ = writer.Write(make([]byte, 1<<20))
		interrupt()
	}()
	folder := t.TempDir()
	var out bytes.Buffer
	if code := run(ctx, []string{"build", path, "-o", filepath.Join(folder, "tools.sift")}, &out, &out); code != 130 {
		t.Errorf("it ended with %d and %q", code, &out)
	}
	if files := testkit.Must(os.ReadDir(folder)); len(files) > 0 {
		t.Errorf("it left %v", files)
	}
}
