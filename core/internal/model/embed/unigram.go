package embed

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/section"
)

const (
	// wordMark starts each word.
	wordMark = "▁"
	// unknownPenalty puts an unknown character below the least likely piece.
	unknownPenalty = 10
	// MaxPieceBytes bounds the work for each character.
	MaxPieceBytes = 128
)

var unigramSpecials = []string{"<unk>", "<s>", "</s>", "<pad>", "<mask>"}

// unigram splits each word into the pieces that are likeliest together.
type unigram struct {
	scores       []float32
	unknownScore float64
	longest      int // the bytes of the longest piece
	charMap      charMap
}

func getUnigram(f *section.File, pieces *section.Strings) *unigram {
	u := &unigram{scores: section.Get[float32](f, "UNIG", pieces.Len()), charMap: getCharMap(f)}
	for i := range pieces.Len() {
		u.longest = max(u.longest, len(pieces.At(i)))
	}
	if f.Check(len(u.scores) > 0 && num.Finite(u.scores) && u.longest <= MaxPieceBytes, "UNIG") {
		u.unknownScore = float64(slices.Min(u.scores)) - unknownPenalty
	}
	return u
}

func (t *Tokenizer) appendUnigrams(ids []int32, s string, limit int) []int32 {
	if t.casing.Lowercase {
		s = strings.ToLower(s)
	}
	for field := range strings.FieldsSeq(t.unigram.charMap.normalize(s)) {
		// A mark in the text itself starts a word too.
		for word := range strings.SplitSeq(strings.TrimPrefix(field, wordMark), wordMark) {
			if ids = t.appendPieces(ids, wordMark+word); len(ids) >= limit {
				return ids
			}
		}
	}
	return ids
}

// split is the best split of a word's first bytes: its score, and its last piece.
type split struct {
	score    float64
	id, size int32 // size is 0 until a split is found
}

// appendPieces finds the best split by Viterbi's algorithm. A run of unknown characters is one token.
func (t *Tokenizer) appendPieces(ids []int32, word string) []int32 {
	u := t.unigram
	var short [48]split
	best := slices.Grow(short[:0], len(word)+1)[:len(word)+1]
	offer := func(start, end int, id int32, score float64) {
		if score += best[start].score; best[end].size == 0 || score > best[end].score {
			best[end] = split{score, id, int32(end - start)}
		}
	}
	for start := range word {
		for end := start; end < len(word) && end-start <= u.longest; {
			isFirst := end == start
			_, size := utf8.DecodeRuneInString(word[end:])
			end += size
			if id := t.id(word[start:end]); id >= 0 {
				offer(start, end, id, float64(u.scores[id]))
			} else if isFirst {
				offer(start, end, t.unk, u.unknownScore)
			}
		}
	}
	first := len(ids)
	for end := len(word); end > 0; end -= int(best[end].size) {
		if id := best[end].id; id != t.unk || len(ids) == first || ids[len(ids)-1] != t.unk {
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids[first:])
	return ids
}
