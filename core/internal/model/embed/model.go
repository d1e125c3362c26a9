// Package embed turns text into unit vectors.
package embed

import (
	"fmt"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// Format is the format of model files.
var Format = section.Format{Magic: "\x89SIFM\r\n\x1a", Version: 1, Name: "model file"}

// The kinds of model.
const (
	KindStatic  = "static"
	KindEncoder = "encoder"
)

// Meta is the META section of a model file.
type Meta struct {
	Name   string `json:"-"` // it has its own section, since it is no part of the fingerprint
	Kind   string `json:"kind"`
	Dims   int    `json:"dims"`
	Casing Casing `json:"casing"`
	// Floor is the usual cosine of unrelated texts, which differs much between models.
	Floor float32 `json:"floor"`
	// Tuned marks the project's own models, which were trained on requests, earlier turns and every part of a tool.
	Tuned       bool   `json:"tuned,omitempty"`
	Encoder     *Shape `json:"encoder,omitempty"`
	Attribution string `json:"attribution,omitempty"`
}

// Model is an open model file. It is safe for concurrent use.
type Model struct {
	Meta
	Fingerprint string
	Tokenizer   Tokenizer
	Adapter     *Adapter // nil for most models
	static      staticTable
	encoder     *Encoder
}

// Open checks a model file and keeps data.
func Open(data []byte) (*Model, error) {
	f, err := Format.Open(data)
	if err != nil {
		return nil, err
	}
	m := &Model{Fingerprint: fmt.Sprintf("%016x", f.HashWithout("NAME"))}
	m.Name = string(section.Get[byte](f, "NAME", section.AnyLength))
	f.GetJSON("META", &m.Meta)
	if !f.Check(m.Name != "" && m.Dims > 0 && m.Dims <= vector.MaxDims && m.Dims%vector.Block == 0 && m.Floor >= 0 && m.Floor < 0.99, "META") {
		return nil, f.Err()
	}
	m.Tokenizer = getTokenizer(f, m.Casing)
	switch m.Kind {
	case KindStatic:
		m.static = getStaticTable(f, m.Meta, m.Tokenizer.vocabulary.Len())
	case KindEncoder:
		m.encoder = getEncoder(f, m.Meta, m.Tokenizer.vocabulary.Len())
		m.Adapter = getAdapter(f, m.Dims)
	default:
		return nil, fault.Mismatch.Errorf("the model is of kind %q, which this release can't run", m.Kind)
	}
	return m, f.Err()
}

// IsReader reports whether the model answers questions from a passage, and so isn't for making vectors.
func (m *Model) IsReader() bool { return m.encoder != nil && m.Encoder.Reads }

// Replaces reports whether the model is one of the project's own, and another version of the one named.
func (m *Model) Replaces(name, fingerprint string) bool {
	return m.Tuned && m.Name == name && m.Fingerprint != fingerprint
}

// Scratch is the working memory of one caller at a time. Its zero value is ready.
type Scratch struct {
	ids   []int32
	sums  []int32
	ends  []int // where each part of a request ends in ids
	gate  gateScratch
	group lastText
	encoderScratch
}

// Passage is the text of a record.
type Passage struct {
	Name, Group, Text string
	Params, Details   string // the names of its parameters, and what is said about them
	Route, Outputs    string // its HTTP method and path, and the names of the fields that it returns
	IsDocument        bool
}

// EmbedPassage writes a vector for a record to out.
func (m *Model) EmbedPassage(scratch *Scratch, out []float32, p Passage) {
	if m.encoder != nil {
		m.encodePassage(scratch, out, p)
		return
	}
	m.static.embedPassage(&m.Tokenizer, scratch, out, p)
}

// Batch is how many passages one core embeds in a few hundredths of a second.
func (m *Model) Batch() int {
	if m.encoder != nil {
		return 4
	}
	return 1024
}

// Knows reports whether a word is in the vocabulary whole, and so is unlikely to be a misspelling.
func (m *Model) Knows(word string) bool { return m.Tokenizer.hasWord(word) }

// Multilingual reports whether the model has a Unigram tokenizer, as those for many languages do. Such a
// model reads accents, and a word that it doesn't know whole is as likely to be foreign as misspelt.
func (m *Model) Multilingual() bool { return m.Tokenizer.unigram != nil }
