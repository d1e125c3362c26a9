package rank

import (
	"github.com/toolsift/toolsift/core/internal/text"
	"github.com/toolsift/toolsift/core/internal/vector"
)

const (
	maxClauses      = 8
	maxCorrections  = 6
	maxContextBytes = 240
)

// Plan is a query as the ranker takes it.
type Plan struct {
	Text    string // folded
	Terms   []Term
	Clauses []Clause
	Vector  vector.Query // empty when only keywords count
	Named   []int32      // the records that the query names
	Seams   []int        // where a clause could be split
	Asks    []Ask        // from a rewrite

	words, unknown  int  // how many searchable words the query has, and how many of them no record has
	foreign         int  // how many are in another script, of which the models know little
	corrections     int  // how many it has tried to correct
	givesID         bool // the query brings an id of its own, so it needs no lookup
	inOtherLanguage bool // a multilingual model reads it, and the records have few of its words
	centrality      float32
	ungated         vector.Query // the vector without a static model's gate, if it has one
	unknownSalience float32      // of the words that no record has
	context         string       // the end of what was said before the query, folded
}

// Term is one occurrence of a term in a query.
type Term struct {
	ID        int32
	Weight    float32
	Clause    int
	text.Span // where it was typed
	Origin    Origin

	spelling                  string  // of a correction
	salience                  float32 // how much the model makes of the word, about 1
	leading, isValue, negated bool
}

// Origin is how a term came from the query's words.
type Origin uint8

// The origins of a term.
const (
	Typed       Origin = iota
	Weak               // small talk
	Compound           // a whole identifier
	Joined             // two words written as one
	Corrected          // the nearest word to a misspelt one
	Added              // by a rewrite
	FromContext        // a word of an earlier turn
)

// Clause is one intent of a query.
type Clause struct {
	text.Span
	Aside  bool         // it sets the scene and asks for nothing
	Vector vector.Query // empty if the whole query's vector stands for it
}
