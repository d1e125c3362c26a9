package wasm

import (
	"bytes"
	"compress/gzip"
	"testing"

	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/testkit"
)

func TestTheModuleIsWithinItsSizeLimit(t *testing.T) {
	const limit, limitWithModel = 1_500_000, 4_000_000
	module, model := gzipped(t, Module()), gzipped(t, fastmodel.Model().Bytes())
	t.Logf("gzipped, the module has %d bytes and the fast model %d", module, model)
	if module > limit {
		t.Errorf("the module is over the limit of %d", limit)
	}
	if module+model > limitWithModel {
		t.Errorf("together they are over the limit of %d", limitWithModel)
	}
}

func gzipped(t *testing.T, data []byte) int {
	t.Helper()
	var packed bytes.Buffer
	writer := testkit.Must(gzip.NewWriterLevel(&packed, gzip.BestCompression))
	testkit.Must(writer.Write(data))
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Len()
}
