package embed

import (
	"cmp"
	"math"
	"strings"

	"github.com/toolsift/toolsift/core/internal/num"
)

const (
	// maxContextTokens is how many of the last tokens of earlier turns are read.
	maxContextTokens = 24
	// contextWeight is the say of earlier turns, for an encoder that wasn't trained to read them.
	contextWeight = 0.6
)

// Request is a query in its clauses, and what was said before it.
type Request struct {
	Context string
	Clauses []string
	// Whole, if set, is what an encoder reads for the request's own vector in place of the joined clauses.
	Whole string
}

// EmbedRequest returns the vector of a request, followed by each clause's if it has several. It reuses
// the memory of out. A vector is zero for a text of which the model knows nothing.
func (m *Model) EmbedRequest(scratch *Scratch, out []float32, r Request) []float32 {
	rows := 1
	if len(r.Clauses) > 1 {
		rows += len(r.Clauses)
	}
	out = num.Zeroed(out, rows*m.Dims)
	if m.encoder == nil {
		m.static.embedRequest(&m.Tokenizer, scratch, out, r)
		return out
	}
	for row := 1; row < rows; row++ {
		m.encode(scratch, out[row*m.Dims:][:m.Dims], m.Encoder.QueryPrefix+r.Clauses[row-1])
	}
	m.encodeRequest(scratch, out[:m.Dims], r.Context, cmp.Or(r.Whole, strings.Join(r.Clauses, "")))
	return out
}

// EmbedUngated writes to out the vector of the last request as the plain sum of its clauses' tokens, and
// reports whether the model has a gate to leave out. A gate that is trained on everyday requests for
// tools can misjudge other text, so the ranker gets both.
func (m *Model) EmbedUngated(scratch *Scratch, out []float32) bool {
	if m.static.gate == nil {
		return false
	}
	clear(out)
	m.static.addPart(scratch, out, scratch.ids[scratch.ends[0]:], 1)
	return true
}

// EmbedQuery writes the vector of s to out, which has Dims values.
func (m *Model) EmbedQuery(scratch *Scratch, out []float32, s string) {
	m.EmbedRequest(scratch, out, Request{Clauses: []string{s}})
}

// EmbedPhrase writes the vector of a few words to out, for comparing them with others. A static table
// only sums them, since its gate reads every text as a request.
func (m *Model) EmbedPhrase(scratch *Scratch, out []float32, s string) {
	if m.encoder != nil {
		m.EmbedQuery(scratch, out, s)
		return
	}
	m.static.embedPassage(&m.Tokenizer, scratch, out, Passage{Text: s, IsDocument: true})
}

func (m *Model) encodeRequest(scratch *Scratch, out []float32, context, query string) {
	t := &m.Tokenizer
	if context != "" && m.Tuned {
		ids := append(t.appendContext(append(scratch.ids[:0], t.cls), context), t.sep)
		scratch.ids = t.Append(ids, query, m.Encoder.MaxTokens-1)
		m.encodeTokens(scratch, out)
		return
	}
	m.encode(scratch, out, m.Encoder.QueryPrefix+query)
	if context != "" {
		m.addEncoded(scratch, out, m.Encoder.QueryPrefix+context, contextWeight)
	}
}

// appendContext adds the last tokens of earlier turns to ids.
func (t *Tokenizer) appendContext(ids []int32, context string) []int32 {
	start := len(ids)
	ids = t.Append(ids, context, math.MaxInt)
	return append(ids[:start], ids[max(start, len(ids)-maxContextTokens):]...)
}

// addEncoded adds weight times the unit vector of s to out, which has length 1.
func (m *Model) addEncoded(scratch *Scratch, out []float32, s string, weight float32) {
	scratch.extra = num.Zeroed(scratch.extra, len(out))
	m.encode(scratch, scratch.extra, s)
	for j, x := range scratch.extra {
		out[j] += num.Mul(x, weight)
	}
}

// Salience is how much a tuned table makes of a word: about 1 for most, and less for one that seldom tells
// tools apart. Other models have no opinion.
func (m *Model) Salience(word string) float32 {
	if m.static.gate == nil {
		return 1
	}
	if id := m.Tokenizer.id(word); id >= 0 {
		return float32(m.static.weights[id]) / usualWeight
	}
	return 1
}

// usualWeight is about that of a content word in a tuned table.
const usualWeight = 9000
