//go:build !wasm

package convert

import (
	_ "embed" // for the adapter

	"github.com/cespare/xxhash/v2"

	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/section"
)

// adapterFile has the query adapter of paraphrase-multilingual-MiniLM-L12-v2, and the hash of that model's weights.
//
//go:embed adapter.bin
var adapterFile []byte

// withAdapter adds the adapter's sections to a model file, if it was trained for these weights.
func withAdapter(model, weights []byte) ([]byte, error) {
	adapter, err := embed.Format.Open(adapterFile)
	if err != nil {
		return nil, err
	}
	base := section.Get[uint64](adapter, "BASE", 1)
	if base == nil || base[0] != xxhash.Sum64(weights) {
		return model, adapter.Err()
	}
	file, err := embed.Format.Open(model)
	if err != nil {
		return nil, err
	}
	var w section.Writer
	for _, entry := range append(file.Entries, adapter.Entries...) {
		if entry.Tag != "BASE" {
			section.Put(&w, entry.Tag, entry.Data)
		}
	}
	return w.Bytes(embed.Format)
}
