package wasm

import (
	"bytes"
	"os"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/testkit"
)

func TestAnIndexOfAnEarlierFastModelGetsItsNewFile(t *testing.T) {
	r := start(t, Options{})
	for _, name := range []string{"tools.sift", "corpus.sift"} {
		old := testkit.Must(os.ReadFile(testkit.Root("core", "testdata", "v1", name)))
		got, want := testkit.Must(r.Open(t.Context(), old, fastmodel.Model())), testkit.Must(core.Open(old, fastmodel.Model()))
		if bytes.Equal(got.Bytes(), old) || !bytes.Equal(got.Bytes(), want.Bytes()) {
			t.Errorf("%s: the file isn't the one that the native engine makes", name)
		}
	}
}
