//go:build !wasm

package convert

import (
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/internal/testkit"
)

func TestOnlyItsOwnWeightsGetTheAdapter(t *testing.T) {
	if testkit.Must(tinyUnigram("", "")).Adapter != nil {
		t.Fatal("another model got the adapter")
	}
	dims, files := testkit.Must(tinyUnigram("", "")).Dims, testkit.TinyUnigramEncoder()
	var w section.Writer
	section.Put(&w, "BASE", []uint64{xxhash.Sum64(files["model.safetensors"].Data)})
	section.Put(&w, "QINT", make([]int8, 2*dims*embed.AdapterRank))
	section.Put(&w, "QFLT", append(make([]float32, 2*(dims+embed.AdapterRank)), 0.5))
	shipped := adapterFile
	t.Cleanup(func() { adapterFile = shipped })
	adapterFile = testkit.Must(w.Bytes(embed.Format))
	if adapter := testkit.Must(tinyUnigram("", "")).Adapter; adapter == nil || adapter.WeakCosine != 0.5 {
		t.Errorf("the adapter is %v", adapter)
	}
}

func TestTheShippedAdapterFitsItsModel(t *testing.T) {
	const dims = 384
	f := testkit.Must(embed.Format.Open(adapterFile))
	section.Get[int8](f, "QINT", 2*dims*embed.AdapterRank)
	section.Get[float32](f, "QFLT", 2*(dims+embed.AdapterRank)+1)
	if err := f.Err(); err != nil {
		t.Error(err)
	}
}
