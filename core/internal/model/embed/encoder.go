package embed

import (
	"strings"

	"github.com/toolsift/toolsift/core/internal/model/tensor"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/text"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// The ways to pool tokens into one vector.
const (
	PoolMean = "mean"
	PoolCLS  = "cls"
)

// The limits of an encoder.
const (
	MaxLayers = 48
	MaxTokens = 512
)

// Shape describes a BERT encoder.
type Shape struct {
	Layers        int     `json:"layers"`
	Heads         int     `json:"heads"`
	Inner         int     `json:"inner"`     // the width of the feed-forward layers
	MaxTokens     int     `json:"maxTokens"` // with [CLS] and [SEP]
	Epsilon       float32 `json:"epsilon"`
	Pooling       string  `json:"pooling"`
	QueryPrefix   string  `json:"queryPrefix,omitempty"`
	PassagePrefix string  `json:"passagePrefix,omitempty"`
	// Reads marks an extractive reader, which finds the span of a passage that answers a question.
	Reads bool `json:"reads,omitempty"`
}

// Fits reports whether the kernels can run an encoder of this shape and width.
func (s *Shape) Fits(dims int) bool {
	sized := func(n int) bool { return n > 0 && n <= tensor.MaxInputs && n%tensor.Width == 0 }
	return sized(dims) && sized(s.Inner) && s.Heads > 0 && dims%s.Heads == 0 && sized(dims/s.Heads) &&
		s.Layers > 0 && s.Layers <= MaxLayers && s.MaxTokens > 2 && s.MaxTokens <= MaxTokens && s.Epsilon > 0
}

// Encoder holds the weights of a BERT encoder.
type Encoder struct {
	Words      []int8
	WordScales []float32
	Positions  []float32 // with the embedding of the first segment added
	Norm       tensor.Norm
	Layers     []Layer
	// A reader also has what to add to the tokens of the second segment, and the layer that scores starts and ends.
	Segment, Span, SpanBias []float32
}

// Layer is one transformer block.
type Layer struct {
	QKV, Mixed, Up, Down tensor.Linear
	MixedNorm, DownNorm  tensor.Norm
}

// walk visits every array in the order of the file, with the length that the shape gives it.
func (e *Encoder) walk(shape *Shape, dims, words int, ints func(*[]int8, int), floats func(*[]float32, int)) {
	norm := func(n *tensor.Norm) {
		n.Epsilon = shape.Epsilon
		floats(&n.Gain, dims)
		floats(&n.Bias, dims)
	}
	linear := func(l *tensor.Linear, inputs, outputs int) {
		l.Inputs = inputs
		ints(&l.Weights, inputs*outputs)
		floats(&l.Scales, outputs)
		floats(&l.Bias, outputs)
	}
	ints(&e.Words, words*dims)
	floats(&e.WordScales, words)
	floats(&e.Positions, shape.MaxTokens*dims)
	norm(&e.Norm)
	for i := range e.Layers {
		layer := &e.Layers[i]
		linear(&layer.QKV, dims, 3*dims)
		linear(&layer.Mixed, dims, dims)
		norm(&layer.MixedNorm)
		linear(&layer.Up, dims, shape.Inner)
		linear(&layer.Down, shape.Inner, dims)
		norm(&layer.DownNorm)
	}
	if shape.Reads {
		floats(&e.Segment, dims)
		floats(&e.Span, 2*dims)
		floats(&e.SpanBias, 2)
	}
}

// File returns the model file of an encoder.
func (e *Encoder) File(meta Meta, vocabulary *Vocabulary) ([]byte, error) {
	var ints [][]int8 // they are most of the file, and are copied only into it
	var floats []float32
	intCount := 0
	e.walk(meta.Encoder, meta.Dims, len(vocabulary.Tokens),
		func(values *[]int8, _ int) { ints, intCount = append(ints, *values), intCount+len(*values) },
		func(values *[]float32, _ int) { floats = append(floats, *values...) })
	var w section.Writer
	section.Put(&w, "NAME", []byte(meta.Name))
	w.PutJSON("META", meta)
	vocabulary.put(&w)
	w.Reserve("EINT", intCount, func(to []byte) {
		for _, values := range ints {
			to = to[copy(to, section.Cast[byte](values)):]
		}
	})
	section.Put(&w, "EFLT", floats)
	return w.Bytes(Format)
}

func getEncoder(f *section.File, meta Meta, words int) *Encoder {
	shape := meta.Encoder
	if !f.Check(shape != nil && shape.Fits(meta.Dims) && (shape.Pooling == PoolMean || shape.Pooling == PoolCLS), "META") {
		return nil
	}
	e := &Encoder{Layers: make([]Layer, shape.Layers)}
	e.walk(shape, meta.Dims, words, slicerOf(f, "EINT", getLevels(f)), slicer[float32](f, "EFLT"))
	return e
}

// slicer hands out a section piece by piece.
func slicer[T section.Number](f *section.File, tag string) func(*[]T, int) {
	return slicerOf(f, tag, section.Get[T](f, tag, section.AnyLength))
}

func slicerOf[T section.Number](f *section.File, tag string, rest []T) func(*[]T, int) {
	return func(to *[]T, n int) {
		if f.Check(n <= len(rest), tag) {
			*to, rest = rest[:n:n], rest[n:]
		}
	}
}

type encoderScratch struct {
	extra, states, other, wide []float32
	linear                     tensor.Scratch
	attention                  tensor.Attention
}

// encode writes the unit vector of s to out.
func (m *Model) encode(scratch *Scratch, out []float32, s string) {
	scratch.ids = m.Tokenizer.Append(append(scratch.ids[:0], m.Tokenizer.cls), s, m.Encoder.MaxTokens-1)
	m.encodeTokens(scratch, out)
}

// encodeTokens ends scratch's tokens with [SEP], and writes their unit vector to out.
func (m *Model) encodeTokens(scratch *Scratch, out []float32) {
	shape, dims := m.Encoder, m.Dims
	scratch.ids = append(scratch.ids[:min(len(scratch.ids), shape.MaxTokens-1)], m.Tokenizer.sep)
	states := m.encoder.run(&scratch.encoderScratch, scratch.ids, len(scratch.ids), shape, dims)
	copy(out, states)
	for at := dims; at < len(states) && shape.Pooling == PoolMean; at += dims {
		for j, x := range states[at : at+dims] {
			out[j] += x
		}
	}
	vector.Normalize(out)
	if !num.Finite(out) {
		clear(out)
	}
}

const (
	nameWeight   = 0.55
	maxTextBytes = 16 * MaxTokens // more than any encoder reads
)

func (m *Model) encodePassage(scratch *Scratch, out []float32, p Passage) {
	p.Text = text.Clip(p.Text, maxTextBytes)
	if m.Tuned && !p.IsDocument {
		m.encodeTool(scratch, out, p)
		return
	}
	name, about := strings.TrimSpace(p.Name+" "+p.Group), strings.TrimSpace(p.Text+" "+p.Params)
	if p.IsDocument || name == "" || about == "" {
		m.encode(scratch, out, m.Encoder.PassagePrefix+strings.TrimSpace(name+" "+about))
		return
	}
	// A tool's name is read apart from its description, in which it would be lost.
	m.encode(scratch, out, m.Encoder.PassagePrefix+about)
	m.addEncoded(scratch, out, m.Encoder.PassagePrefix+name, nameWeight)
}

// encodeTool reads a tool as the tuned encoder was trained to: the first tokens of each part, and the part's mark.
func (m *Model) encodeTool(scratch *Scratch, out []float32, p Passage) {
	t := &m.Tokenizer
	ids := scratch.ids[:0]
	ids = append(ids, t.cls)
	for _, part := range [...]struct {
		text, mark string
		tokens     int
	}{{p.Name, ":", 16}, {p.Route, "/", 16}, {p.Text, "|", 56}, {p.Params, ";", 12}, {p.Outputs, "=", 20}} {
		start := len(ids)
		if ids = t.Append(ids, part.text, start+part.tokens); len(ids) > start {
			ids = t.Append(ids, part.mark, len(ids)+1)
		}
	}
	scratch.ids = ids
	m.encodeTokens(scratch, out)
}

// run returns the last state of each token. The second segment starts at the token numbered second.
func (e *Encoder) run(s *encoderScratch, ids []int32, second int, shape *Shape, dims int) []float32 {
	rows := tensor.Rows(len(ids))
	s.states, s.other = num.Zeroed(s.states, rows*dims), num.Zeroed(s.other, rows*dims)
	s.wide = num.Zeroed(s.wide, rows*max(3*dims, shape.Inner))
	for t, id := range ids {
		row, scale := s.states[t*dims:][:dims], e.WordScales[id]
		for j, level := range e.Words[int(id)*dims:][:dims] {
			row[j] = num.Mul(float32(level), scale)
		}
		for j := 0; t >= second && j < dims; j++ {
			row[j] += e.Segment[j]
		}
	}
	states, mixed, inner := s.states[:len(ids)*dims], s.other[:len(ids)*dims], s.wide[:len(ids)*shape.Inner]
	e.Norm.AddAndApply(states, e.Positions)
	for i := range e.Layers {
		layer := &e.Layers[i]
		layer.QKV.Apply(s.wide, states, &s.linear)
		s.attention.Apply(mixed, s.wide, len(ids), dims, shape.Heads)
		layer.Mixed.Apply(s.wide, mixed, &s.linear)
		layer.MixedNorm.AddAndApply(states, s.wide)
		layer.Up.Apply(s.wide, states, &s.linear)
		tensor.GELU(inner)
		layer.Down.Apply(s.other, inner, &s.linear)
		layer.DownNorm.AddAndApply(states, s.other)
	}
	return states
}
