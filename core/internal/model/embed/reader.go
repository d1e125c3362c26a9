package embed

import (
	"unicode"
	"unicode/utf8"

	"github.com/toolsift/toolsift/core/internal/num"
)

// Word is a word of a passage, with the logits that an answer starts and that it ends there.
type Word struct {
	From, To   int // in the passage's bytes
	Start, End float32
}

// Read runs a reader on a question and as much of a passage as fits, and returns the words that it read.
func (m *Model) Read(question, passage string) (words []Word) {
	t, limit := &m.Tokenizer, m.Encoder.MaxTokens
	ids := append(t.Append([]int32{t.cls}, question, limit/4), t.sep)
	bounds := []int{len(ids)} // the first token of each word, and then the last [SEP]
	for from := 0; from < len(passage); {
		to := wordEnd(passage, from)
		before := len(ids)
		if ids = t.Append(ids, passage[from:to], limit); len(ids) == limit {
			ids = ids[:before]
			break
		}
		if len(ids) > before {
			words, bounds = append(words, Word{From: from, To: to}), append(bounds, len(ids))
		}
		from = to
	}
	states := m.encoder.run(new(encoderScratch), append(ids, t.sep), bounds[0], m.Encoder, m.Dims)
	logit := func(output, token int) float32 {
		sum := m.encoder.SpanBias[output]
		for j, weight := range m.encoder.Span[output*m.Dims:][:m.Dims] {
			sum += num.Mul(weight, states[token*m.Dims+j])
		}
		return sum
	}
	for i := range words {
		words[i].Start, words[i].End = logit(0, bounds[i]), logit(1, bounds[i+1]-1)
	}
	return words
}

// wordEnd ends a word where WordPiece does. A space is a word with no tokens.
func wordEnd(s string, from int) int {
	for i, r := range s[from:] {
		switch {
		case unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r': // the normaliser drops it
		case !unicode.IsSpace(r) && !standsAlone(r):
		case i == 0:
			return from + utf8.RuneLen(r)
		default:
			return from + i
		}
	}
	return len(s)
}
