package core

import (
	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/model/convert"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// Model turns text into vectors, or else is a reader for [AskOptions]. It is safe for concurrent use, and indexes can share one.
type Model struct {
	model *embed.Model
	data  []byte
}

// ModelInfo describes a model.
type ModelInfo struct {
	Name        string `json:"name"`
	Fingerprint string `json:"fingerprint"`
	Dims        int    `json:"dims"`
	// Reader is true of a model that reads answers out of text. It can't embed an index.
	Reader bool `json:"reader,omitempty"`
}

// OpenModel opens a model file. The Model keeps data, which must not change.
func OpenModel(data []byte) (*Model, error) {
	model, err := embed.Open(data)
	if err != nil {
		return nil, err
	}
	return &Model{model, data}, nil
}

// ConvertModel makes a model from the files of a BERT or DistilBERT sentence encoder or extractive reader,
// as Hugging Face stores them. read returns a file by its path, or fs.ErrNotExist; the weights are asked for
// last, and only if the model is supported. Keep [Model.Bytes], so that this is done once.
func ConvertModel(name string, read func(path string) ([]byte, error)) (*Model, error) {
	data, err := convert.Model(name, read)
	if err != nil {
		return nil, fault.In(name, err)
	}
	return OpenModel(data)
}

// Bytes returns the model's file. The caller must not change it.
func (m *Model) Bytes() []byte { return m.data }

// Info describes the model.
func (m *Model) Info() ModelInfo {
	return ModelInfo{m.model.Name, m.model.Fingerprint, m.model.Dims, m.model.IsReader()}
}

// Embed returns the unit vector of a text, read as a query.
func (m *Model) Embed(text string) []float32 {
	out := make([]float32, m.model.Dims)
	m.model.EmbedQuery(new(embed.Scratch), out, text)
	vector.Normalize(out)
	return out
}

// checkEmbeds refuses a reader where a model has to make vectors.
func (m *Model) checkEmbeds() error {
	if m.inner() != nil && m.model.IsReader() {
		return fault.Invalid.Errorf("%s is a reader, which doesn't make embeddings; give it as the reader of a question", m.model.Name)
	}
	return nil
}

func (m *Model) checkReads() error {
	if m.inner() != nil && !m.model.IsReader() {
		return fault.Invalid.Errorf("%s makes embeddings, and isn't a reader such as distilbert/distilbert-base-cased-distilled-squad", m.model.Name)
	}
	return nil
}

func (m *Model) inner() *embed.Model {
	if m == nil {
		return nil
	}
	return m.model
}
