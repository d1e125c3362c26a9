package stdio

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

func TestABlockedWriteEndsOnTimeAndSpoilsNoLine(t *testing.T) {
	for name, wrap := range map[string]func(*os.File) io.Writer{
		"with deadlines": func(file *os.File) io.Writer { return file },
		"without":        func(file *os.File) io.Writer { return struct{ io.Writer }{file} },
	} {
		t.Run(name, func(t *testing.T) {
			in, out, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer in.Close()
			w, long := NewWriter(wrap(out)), strings.Repeat("x", 2<<20)
			ctx, cancel := context.WithCancel(t.Context())
			reader := bufio.NewReader(in)
			go func() {
				_, _ = reader.Peek(1)
				time.AfterFunc(10*time.Millisecond, cancel)
			}()
			if err := w.writeLine(ctx, []byte(long)); !errors.Is(err, context.Canceled) {
				t.Fatal(err)
			}
			go func() { _, _ = w.writeLine(t.Context(), []byte("next")), out.Close() }()
			if got, _ := io.ReadAll(reader); string(got) != long+"\nnext\n" {
				t.Errorf("read %d bytes", len(got))
			}
		})
	}
}
