package keyword

import (
	"encoding/binary"
	"math"

	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/pace"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/text"
)

// Field is a part of a record that has its own weight and length.
type Field int

// The fields.
const (
	Name Field = iota
	Group
	Description
	Params
	Outputs
	fieldCount
)

// BM25F holds the parameters of the scoring function.
type BM25F struct {
	K1        float64
	Weight, B [fieldCount]float64
}

const (
	stopWord = -1 // in place of a term
	unlisted = -1 // in place of a word's number
)

// Builder takes records one by one, in their final order.
type Builder struct {
	words   section.Dictionary
	termOf  []int32            // each word's term, so that it is stemmed once
	uses    []uint32           // of each word, by which an update knows when no record has it
	stems   section.Dictionary // a term is its stem's number
	terms   []termState
	counts  []termCount // of the current record
	docs    []docState
	doc     docState
	tokens  []text.Token
	scanner text.Scanner
	scanned []occurrence // of the last text that was added
	earlier countQueue   // the counts of the records in docs

	// The words of recurring text i are recurringWords[recurringEnds[i]:recurringEnds[i+1]].
	recurring      section.Dictionary
	recurringWords []occurrence
	recurringEnds  []uint32
}

// occurrence is one word of a text.
type occurrence struct {
	word, term int32
	isPlain    bool // it is no compound
}

type termState struct {
	docs    int32
	lastDoc int32  // the last record that had the term, counting from 1
	place   int32  // the term's position in that record's counts
	bytes   uint32 // of its postings
}

type termCount struct {
	term  int32
	times [fieldCount]uint8
}

type docState struct {
	lengths [fieldCount]int32
}

// NewBuilder returns an empty Builder.
func NewBuilder() *Builder { return &Builder{recurringEnds: []uint32{0}} }

// Add adds text to a field of the current record.
func (b *Builder) Add(field Field, s string) {
	b.scanned = b.scan(b.scanned[:0], s)
	b.count(field, b.scanned)
}

// AddRecurring is Add for a text that many records share, such as a parameter's name. It reads each only once.
func (b *Builder) AddRecurring(field Field, s string) {
	number, isNew := b.recurring.Add(s)
	if isNew {
		b.recurringWords = b.scan(b.recurringWords, s)
		b.recurringEnds = append(b.recurringEnds, uint32(len(b.recurringWords)))
	}
	b.count(field, b.recurringWords[b.recurringEnds[number]:b.recurringEnds[number+1]])
}

// scan appends the words of a text, except for stop words.
func (b *Builder) scan(words []occurrence, s string) []occurrence {
	b.tokens = b.scanner.Scan(b.tokens[:0], text.Fold(s))
	for i := range b.tokens {
		token := &b.tokens[i]
		found := occurrence{word: unlisted, isPlain: token.Role == text.Word}
		// Such a word is its own stem, and a table's ids would fill words with millions of them.
		if endsInDigit(token.Text) {
			found.term = b.termOfStem(token.Text)
		} else {
			number, isNew := b.words.Add(token.Text)
			if isNew {
				b.termOf, b.uses = append(b.termOf, b.stemmed(token.Text)), append(b.uses, 0)
			}
			found.word, found.term = int32(number), b.termOf[number]
		}
		if found.term != stopWord {
			words = append(words, found)
		}
	}
	return words
}

func (b *Builder) count(field Field, words []occurrence) {
	current := int32(len(b.docs) + 1)
	for _, found := range words {
		if found.word != unlisted {
			b.uses[found.word]++
		}
		state := &b.terms[found.term]
		if state.lastDoc != current {
			state.bytes += postingBytes(current - max(state.lastDoc, 1))
			state.lastDoc, state.place = current, int32(len(b.counts))
			b.counts = append(b.counts, termCount{term: found.term})
			state.docs++
		}
		times := &b.counts[state.place].times[field]
		if *times < 254 {
			*times += 2
		}
		// The low bit of a name's count marks a plain word of it, as opposed to a compound.
		if found.isPlain {
			*times |= 1
			b.doc.lengths[field]++
		}
	}
}

// AddChunks fills an empty field with a long text. A term's frequency is its highest in any
// one chunk, so that a long document's length doesn't hide a passage that matches well.
func (b *Builder) AddChunks(field Field, chunks []string) {
	if len(chunks) == 1 {
		b.Add(field, chunks[0])
		return
	}
	var most []uint8
	for _, chunk := range chunks {
		b.Add(field, chunk)
		most = append(most, make([]uint8, len(b.counts)-len(most))...)
		for _, found := range b.scanned {
			place := b.terms[found.term].place
			most[place], b.counts[place].times[field] = max(most[place], b.counts[place].times[field]), 0
		}
	}
	for place, times := range most {
		b.counts[place].times[field] = times
	}
	b.doc.lengths[field] /= int32(len(chunks))
}

// EndRecord ends the current record and starts the next.
func (b *Builder) EndRecord() {
	b.earlier.push(b.counts)
	b.docs = append(b.docs, b.doc)
	b.doc, b.counts = docState{}, b.counts[:0]
}

func (b *Builder) stemmed(word string) int32 {
	if text.IsStop(word) {
		return stopWord
	}
	return b.termOfStem(text.Stem(word))
}

func endsInDigit(word string) bool { return word != "" && word[len(word)-1]-'0' <= 9 }

func (b *Builder) termOfStem(stem string) int32 {
	term, isNew := b.stems.Add(stem)
	if isNew {
		b.terms = append(b.terms, termState{})
	}
	return int32(term)
}

// Put scores every posting and adds the index to a file. It frees the Builder's memory as it goes, so call it once.
func (b *Builder) Put(w *section.Writer, params BM25F, average Averages) {
	sorted := b.stems.Sorted(w.Pacer)
	place, idf := make([]uint32, len(sorted)), make([]float32, len(sorted))
	holders := make([]uint32, len(sorted))
	for at, term := range sorted {
		w.Pacer.Add(pace.Comparison)
		holders[at] = uint32(b.terms[term].docs)
		place[term], idf[at] = uint32(at), idfOf(int(holders[at]), len(b.docs))
	}

	// Each term's postings are written at ends[at+1], which moves from their start to their end.
	ends, last, size := make([]uint32, len(sorted)+1), make([]int32, len(sorted)), uint32(0)
	for at, term := range sorted {
		ends[at+1], size = size, size+b.terms[term].bytes
	}
	b.terms = nil
	postings := make([]byte, size)
	nameMass, lengths := make([]float32, len(b.docs)), make([]uint16, len(b.docs))
	for doc, state := range b.docs {
		lengths[doc] = uint16(min(state.lengths[Description], math.MaxUint16))
		var scale [fieldCount]float64
		for f, length := range state.lengths {
			scale[f] = params.Weight[f] / (1 - params.B[f] + params.B[f]*float64(max(length, 1))/average[f])
		}
		b.counts = b.earlier.pop(b.counts[:0])
		w.Pacer.Add(pace.Comparison * len(b.counts))
		for _, count := range b.counts {
			at, frequency := place[count.term], 0.0
			for f, times := range count.times {
				frequency += num.Mul(float64(times>>1), scale[f])
			}
			impact := byte(max(1, num.Round(float32(maxImpact*frequency/(params.K1+frequency)))))
			if count.times[Name]&1 != 0 {
				impact |= inName
				nameMass[doc] += idf[at]
			}
			end := ends[at+1] + uint32(binary.PutUvarint(postings[ends[at+1]:], uint64(int32(doc)-last[at])))
			postings[end], ends[at+1], last[at] = impact, end+1, int32(doc)
		}
	}

	b.docs = nil
	stems := make([]string, len(sorted))
	for at, term := range sorted {
		stems[at] = b.stems.At(int(term))
	}
	list := func(i int) []byte { return postings[ends[i]:ends[i+1]] }
	out := stored{stems, holders, idf, list, nameMass, lengths, b.latinWords(w.Pacer, place)}
	out.put(w)
}

func (b *Builder) latinWords(pacer *pace.Pacer, place []uint32) (words []storedWord) {
	var byLength [][]int32
	for _, number := range b.words.Sorted(pacer) {
		if word := b.words.At(int(number)); b.termOf[number] != stopWord && isLatin(word) {
			for len(byLength) <= len(word) {
				byLength = append(byLength, nil)
			}
			byLength[len(word)] = append(byLength[len(word)], number)
		}
	}
	for _, numbers := range byLength {
		for _, number := range numbers {
			words = append(words, storedWord{b.words.At(int(number)), int32(place[b.termOf[number]]), b.uses[number]})
		}
	}
	return words
}
