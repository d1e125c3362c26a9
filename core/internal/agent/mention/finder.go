// Package mention splits text into tokens, finds the documents whose titles it names, and compares words by meaning.
package mention

import (
	"sync"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/text"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// Finder knows the titles and the words of one corpus. It is safe for concurrent use.
type Finder struct {
	*toolbox.Corpus
	titles     titleIndex
	titlesRead sync.Once

	mutex   sync.Mutex
	scratch embed.Scratch
}

// NewFinder returns the Finder of a corpus.
func NewFinder(corpus *toolbox.Corpus) *Finder { return &Finder{Corpus: corpus} }

// Embed returns a unit vector, or nil with no model.
func (l *Finder) Embed(s string) []float32 {
	if l.Model == nil {
		return nil
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	v := make([]float32, l.Model.Dims)
	l.Model.EmbedPhrase(&l.scratch, v, s)
	vector.Normalize(v)
	return v
}

// Alike is a cosine, rescaled so that unrelated words have about 0.
func (l *Finder) Alike(a, b []float32) float32 {
	if a == nil || b == nil {
		return 0
	}
	return (float32(vector.Dot(a, b)) - l.Model.Floor) / (1 - l.Model.Floor)
}

// Weight is how rare a word is, and so how much it tells.
func (l *Finder) Weight(word string) float32 {
	if text.IsStop(word) {
		return 0.3
	}
	if term := l.Index.Keywords.Term(word); term >= 0 {
		return l.Index.Keywords.IDF(term)
	}
	return l.Index.Keywords.Rarest()
}
