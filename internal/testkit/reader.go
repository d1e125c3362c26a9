package testkit

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"testing/fstest"
)

// TinyReader returns the files of a BERT reader that takes the word "Tarnby" for the answer to every question.
// Its one layer changes nothing, and its head looks at the one dimension in which that word differs from others.
func TinyReader() fstest.MapFS {
	const width, positions = 32, 128
	header := map[string]any{}
	var data []byte
	add := func(name string, rows int, weight func(row, column int) float32) {
		start, shape := len(data), []int{rows, width}
		if name == "qa_outputs.bias" {
			shape = []int{1, 2}
		}
		for i := range shape[0] * shape[1] {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(weight(i/width, i%width)))
		}
		header[name] = map[string]any{"dtype": "F32", "shape": shape, "data_offsets": []int{start, len(data)}}
	}
	zero, one := func(_, _ int) float32 { return 0 }, func(_, _ int) float32 { return 1 }
	identity := func(row, column int) float32 { return map[bool]float32{true: 1}[row == column] }
	add("embeddings.word_embeddings.weight", 4, identity)
	add("embeddings.position_embeddings.weight", positions, zero)
	add("embeddings.token_type_embeddings.weight", 2, zero)
	const layer = "encoder.layer.0."
	for _, name := range []string{"attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense", "intermediate.dense", "output.dense"} {
		add(layer+name+".weight", width, zero)
		add(layer+name+".bias", 1, zero)
	}
	for _, name := range []string{"embeddings.", layer + "attention.output.", layer + "output."} {
		add(name+"LayerNorm.weight", 1, one)
		add(name+"LayerNorm.bias", 1, zero)
	}
	add("qa_outputs.weight", 2, func(_, column int) float32 { return 2 * identity(0, column) })
	add("qa_outputs.bias", 1, zero)
	encoded := Must(json.Marshal(header))
	return fstest.MapFS{
		"model.safetensors": {Data: append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(encoded))), encoded...), data...)},
		"vocab.txt":         {Data: []byte("tarnby\n[UNK]\n[CLS]\n[SEP]\n")},
		"config.json": {Data: []byte(`{"model_type":"bert","architectures":["BertForQuestionAnswering"],"hidden_size":32,"intermediate_size":32,
			"num_hidden_layers":1,"num_attention_heads":1,"max_position_embeddings":128}`)},
	}
}
