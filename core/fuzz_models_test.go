package core_test

import (
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/vector"
	"github.com/toolsift/toolsift/internal/testkit"
)

// packed returns an encoder's file in the form that precise has. Its weights are no longer the same.
func packed(file []byte) []byte {
	var w section.Writer
	for _, entry := range testkit.Must(embed.Format.Open(file)).Entries {
		if entry.Tag != "EINT" {
			section.Put(&w, entry.Tag, entry.Data)
			continue
		}
		section.Put(&w, "LEVL", entry.Data[:16])
		section.Put(&w, "CODE", entry.Data[:vector.Block/2])
		section.Put(&w, "ESIX", entry.Data[:(len(entry.Data)-vector.Block)/4*3])
	}
	return testkit.Must(w.Bytes(embed.Format))
}

// FuzzModelKinds damages a packed encoder, a Unigram encoder with an adapter, and a reader.
func FuzzModelKinds(f *testing.F) {
	unigram, _ := multilingual()
	files := [][]byte{packed(v1("tiny.siftmodel")), testkit.Must(adapted(unigram, 0.2)).Bytes(), tinyReader().Bytes()}
	for _, file := range files {
		testkit.Must(core.OpenModel(file))
	}
	seedPatches(f, len(files))
	prose := build(nil, source("p.jsonl", `{"title":"Harrow Mill","text":"Harrow Mill was designed by Ada Voss. She was born in Tarnby."}`))
	f.Fuzz(func(t *testing.T, which uint8, patches []byte) {
		model, err := core.OpenModel(resealed(patched(files[int(which)%len(files)], patches)))
		if !accepted(t, err) {
			return
		}
		if !model.Info().Reader {
			useModel(t, model)
		} else if answer, err := prose.Ask(t.Context(), "Who designed Harrow Mill?", core.AskOptions{Reader: model}); accepted(t, err) {
			wantJSON(t, answer)
		}
	})
}
