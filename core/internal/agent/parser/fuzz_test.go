package parser_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/internal/agent/parser"
)

func FuzzParserWeights(f *testing.F) {
	small := parser.Model{Embedding: parser.NewEmbedding(map[uint32][]float32{7: make([]float32, parser.EmbeddingDims)})}
	small.Weights.Add(3, 0.5)
	small.Weights.Add(parser.Size-1, -2)
	f.Add(small.Bytes(0))
	f.Add([]byte{0, 0, 0, 0, 1, 1})
	f.Fuzz(func(t *testing.T, data []byte) {
		model, err := parser.ReadModel(data)
		if err != nil {
			if !errors.Is(err, core.ErrCorrupt) {
				t.Fatal(err)
			}
			return
		}
		model.Weights.Get(parser.Size / 3) // which would never return from a full table
		stored := model.Bytes(0)
		if again, err := parser.ReadModel(stored); err != nil || !bytes.Equal(again.Bytes(0), stored) {
			t.Fatalf("it changed when it was stored and read again: %v", err)
		}
	})
}
