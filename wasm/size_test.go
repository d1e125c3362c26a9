package wasm

import (
	"bytes"
	"compress/gzip"
	"testing"

	"github.com/toolsift/toolsift/internal/testkit"
)

func TestTheModuleIsWithinItsSizeLimit(t *testing.T) {
	const limit = 1_500_000
	var packed bytes.Buffer
	writer := testkit.Must(gzip.NewWriterLevel(&packed, gzip.BestCompression))
	testkit.Must(writer.Write(Module()))
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	t.Logf("the module has %d bytes gzipped", packed.Len())
	if packed.Len() > limit {
		t.Errorf("that is over the limit of %d", limit)
	}
}
