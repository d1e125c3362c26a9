package convert

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/model/tensor"
	"github.com/toolsift/toolsift/core/internal/num"
)

const segmentsName = "embeddings.token_type_embeddings.weight"

// tensorNames are the names that an architecture gives to the parts of a layer.
type tensorNames struct{ layer, query, key, value, mixed, mixedNorm, up, down, downNorm string }

var (
	bertNames = tensorNames{
		"encoder.layer.", "attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense",
		"attention.output.LayerNorm", "intermediate.dense", "output.dense", "output.LayerNorm",
	}
	distilbertNames = tensorNames{
		"transformer.layer.", "attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin",
		"sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm",
	}
	oldNames = strings.NewReplacer("distilbert.", "", "bert.", "", ".gamma", ".weight", ".beta", ".bias")
)

// safetensors is an open weights file. After an error, which it keeps, it gives no more tensors.
type safetensors struct {
	entries map[string]gjson.Result
	data    []byte
	err     error
}

func openSafetensors(file []byte) (*safetensors, error) {
	if len(file) < 8 || binary.LittleEndian.Uint64(file) > uint64(len(file)-8) {
		return nil, fault.Corrupt.Errorf("model.safetensors has no valid header; is it truncated, or a Git LFS pointer?")
	}
	end := 8 + int(binary.LittleEndian.Uint64(file))
	header, err := catalog.SplitJSON(string(file[8:end]))
	if err != nil {
		return nil, fault.Corrupt.Errorf("the header of model.safetensors is damaged: %v", err)
	}
	s := &safetensors{entries: map[string]gjson.Result{}, data: file[end:]}
	for name, entry := range header[0].ForEach {
		s.entries[oldNames.Replace(name.Str)] = entry
	}
	return s, nil
}

// rows returns the first n rows of a tensor whose rows have the given width.
func (s *safetensors) rows(name string, n, width int) []float32 {
	data, kind := s.stored(name, n, width)
	return s.decode(name, data, kind)
}

// stored returns the bytes of those rows, and their type.
func (s *safetensors) stored(name string, n, width int) (data []byte, kind string) {
	entry, found := s.entries[name]
	kind, shape := entry.Get("dtype").Str, entry.Get("shape").Array()
	size := map[string]int{"F32": 4, "F16": 2, "BF16": 2}[kind]
	start, end := entry.Get("data_offsets.0").Uint(), entry.Get("data_offsets.1").Uint()
	switch {
	case s.err != nil:
	case !found:
		s.err = fault.Invalid.Errorf("model.safetensors has no tensor %s", name)
	case size == 0:
		s.err = fault.Invalid.Errorf("the model isn't supported: its tensor %s is %s, not F32, F16 or BF16", name, kind)
	case start > end || end > uint64(len(s.data)):
		s.err = fault.Corrupt.Errorf("model.safetensors ends before its tensor %s does; is it truncated?", name)
	case len(shape) == 0 || shape[len(shape)-1].Int() != int64(width) || end-start < uint64(n*width*size):
		s.err = fault.Invalid.Errorf("the tensor %s has the shape %s, and the model's settings need %d by %d", name, entry.Get("shape").Raw, n, width)
	default:
		return s.data[start:][:n*width*size], kind
	}
	return nil, kind
}

func (s *safetensors) decode(name string, data []byte, kind string) []float32 {
	values := floatsOf(data, kind)
	if !num.Finite(values) {
		s.err = fault.Corrupt.Errorf("the tensor %s holds a value that is not a number", name)
		return nil
	}
	return values
}

// words quantises the token table a row at a time, since a multilingual one is most of its file.
func (s *safetensors) words(n, width int) (levels []int8, scales []float32) {
	const name = "embeddings.word_embeddings.weight"
	data, kind := s.stored(name, n, width)
	if s.err != nil {
		return nil, nil
	}
	levels = make([]int8, n*width)
	for row := range slices.Chunk(data, len(data)/n) {
		values := s.decode(name, row, kind)
		if s.err != nil {
			return nil, nil
		}
		scales = append(scales, tensor.QuantiseWeights(levels[len(scales)*width:], values))
	}
	return levels, scales
}

func floatsOf(data []byte, kind string) []float32 {
	if kind == "F32" {
		values := make([]float32, len(data)/4)
		for i := range values {
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
		}
		return values
	}
	values := make([]float32, len(data)/2)
	for i := range values {
		switch bits := uint32(binary.LittleEndian.Uint16(data[2*i:])); {
		case kind == "BF16":
			values[i] = math.Float32frombits(bits << 16)
		case bits&0x7c00 == 0x7c00:
			values[i] = float32(math.NaN())
		default: // the product moves the exponent's bias from 15 to 127, for subnormal numbers too
			values[i] = math.Float32frombits(bits&0x8000<<16|bits&0x7fff<<13) * 0x1p112
		}
	}
	return values
}

func (s *safetensors) norm(name string, width int) tensor.Norm {
	return tensor.Norm{Gain: s.rows(name+".weight", 1, width), Bias: s.rows(name+".bias", 1, width)}
}

// linear joins the named layers, which share their input, into one.
func (s *safetensors) linear(inputs, outputs int, names ...string) tensor.Linear {
	var weights, bias []float32
	for _, name := range names {
		weights, bias = slices.Concat(weights, s.rows(name+".weight", outputs, inputs)), slices.Concat(bias, s.rows(name+".bias", 1, outputs))
	}
	if s.err != nil {
		return tensor.Linear{}
	}
	return tensor.NewLinear(weights, bias)
}

func readEncoder(file []byte, names tensorNames, meta embed.Meta, words int) (*embed.Encoder, error) {
	s, err := openSafetensors(file)
	if err != nil {
		return nil, err
	}
	dims, shape := meta.Dims, meta.Encoder
	e := &embed.Encoder{}
	e.Words, e.WordScales = s.words(words, dims)
	e.Norm = s.norm("embeddings.LayerNorm", dims)
	e.Positions = s.rows("embeddings.position_embeddings.weight", shape.MaxTokens, dims)
	if names == bertNames {
		for j, x := range s.rows(segmentsName, 1, dims) {
			for at := j; at < len(e.Positions); at += dims {
				e.Positions[at] += x
			}
		}
	}
	for i := range shape.Layers {
		in := names.layer + strconv.Itoa(i) + "."
		e.Layers = append(e.Layers, embed.Layer{
			QKV:   s.linear(dims, dims, in+names.query, in+names.key, in+names.value),
			Mixed: s.linear(dims, dims, in+names.mixed), MixedNorm: s.norm(in+names.mixedNorm, dims),
			Up:   s.linear(dims, shape.Inner, in+names.up),
			Down: s.linear(shape.Inner, dims, in+names.down), DownNorm: s.norm(in+names.downNorm, dims),
		})
	}
	if shape.Reads {
		e.Segment = make([]float32, dims)
		e.Span, e.SpanBias = s.rows("qa_outputs.weight", 2, dims), s.rows("qa_outputs.bias", 1, 2)
	}
	if shape.Reads && names == bertNames {
		segments := s.rows(segmentsName, 2, dims)
		for j := range len(segments) / 2 {
			e.Segment[j] = segments[dims+j] - segments[j]
		}
	}
	return e, s.err
}
