package testkit

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"testing/fstest"
)

// TinyEncoder returns the files of a BERT of one layer, with random weights in F32, BF16 or F16.
// Each weight is a multiple of 1/64, which all three hold exactly.
func TinyEncoder(kind string) fstest.MapFS { return tinyEncoder(kind, 16) }

// TinyUnigramEncoder is [TinyEncoder] with the tokenizer that build/reference/unigram.py writes.
func TinyUnigramEncoder() fstest.MapFS {
	files := tinyEncoder("F32", 64)
	delete(files, "vocab.txt")
	files["tokenizer.json"] = &fstest.MapFile{Data: Must(os.ReadFile(Root("internal", "testkit", "testdata", "unigram.json")))}
	return files
}

func tinyEncoder(kind string, rows int) fstest.MapFS {
	const width = 32
	random, header := rand.New(rand.NewPCG(1, 1)), map[string]any{}
	var data []byte
	add := func(name string, shape ...int) {
		start, n := len(data), width
		if len(shape) == 2 {
			n *= shape[0]
		}
		for range n {
			bits := math.Float32bits(float32(random.IntN(64)*2-63) / 64)
			switch kind {
			case "BF16":
				data = binary.LittleEndian.AppendUint16(data, uint16(bits>>16))
			case "F16":
				data = binary.LittleEndian.AppendUint16(data, uint16(bits>>16&0x8000|(bits&0x7fffffff-112<<23)>>13))
			default:
				data = binary.LittleEndian.AppendUint32(data, bits)
			}
		}
		header["bert."+name] = map[string]any{"dtype": kind, "shape": shape, "data_offsets": []int{start, len(data)}}
	}
	for _, name := range []string{"word", "position", "token_type"} {
		add("embeddings."+name+"_embeddings.weight", rows, width)
	}
	const layer = "encoder.layer.0."
	for _, name := range []string{"attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense", "intermediate.dense", "output.dense"} {
		add(layer+name+".weight", width, width)
		add(layer+name+".bias", width)
	}
	for _, name := range []string{"embeddings.", layer + "attention.output.", layer + "output."} {
		add(name+"LayerNorm.gamma", width)
		add(name+"LayerNorm.beta", width)
	}
	encoded := Must(json.Marshal(header))
	return fstest.MapFS{
		"model.safetensors": {Data: append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(encoded))), encoded...), data...)},
		"vocab.txt":         {Data: []byte("[UNK]\r\n[CLS]\r\n[SEP]\r\nquery\r\n:\r\ncat\r\nCat\r\n")},
		"config.json": {Data: []byte(`{"model_type":"bert","hidden_size":32,"intermediate_size":32,"num_hidden_layers":1,
			"num_attention_heads":1,"max_position_embeddings":16}`)},
	}
}
