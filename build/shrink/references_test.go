package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/toolsift/toolsift/internal/testkit"
)

// start runs a program whose main has some statements and then waits. The Worker's tests resume a snapshot.
func start(t *testing.T, statements string) (*references, error) {
	t.Helper()
	folder := t.TempDir()
	source := "package main\nimport \"syscall/js\"\nfunc main() { global := js.Global(); " + statements + "; select {} }"
	if err := os.WriteFile(filepath.Join(folder, "main.go"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	build := exec.Command("go", "build", "-o", "main.wasm", "main.go")
	build.Dir, build.Env = folder, append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	ctx, js := context.Background(), new(references)
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter())
	defer runtime.Close(ctx)
	_, err := startProgram(ctx, runtime, testkit.Must(os.ReadFile(filepath.Join(folder, "main.wasm"))), js)
	return js, err
}

func TestASnapshotNotesLookUpsAndRefusesOtherCalls(t *testing.T) {
	js, err := start(t, `global.Get("a"); global.Get("a").Get("b").Set("c", js.FuncOf(nil))`)
	const want = `{"values":["Object","Array","a","a.b",1],"assignments":[[10,"c",11]]}`
	if got := testkit.Must(json.Marshal(js)); err != nil || string(got) != want {
		t.Errorf("it noted %s, %v; want %s", got, err, want)
	}
	if _, err := start(t, `global.Get("console").Call("log")`); err == nil || !strings.Contains(err.Error(), "the method log") {
		t.Errorf("a call of a method gives %v", err)
	}
}
