package keyword

import (
	"encoding/binary"
	"slices"

	"github.com/toolsift/toolsift/core/internal/section"
)

// Put adds the live records to a file as one segment, with the bytes that a Builder would give. Of their
// text, it reads only the names again.
func (ix *Index) Put(w *section.Writer) {
	var out stored
	termCount := 0
	for i := range ix.segments {
		termCount += ix.segments[i].terms.Len()
	}
	places, idfByTerm, lists := make([]int32, termCount), make([]float32, termCount), [][]byte{}
	var postings []Posting
	for _, stem := range ix.union(func(s *Segment) *section.Strings { return &s.terms }, func(a, b string) bool { return a < b }) {
		term := ix.OfStem(stem)
		if term == None {
			continue
		}
		places[term], postings = int32(len(out.stems)), ix.AppendPostings(postings[:0], term)
		list, last := make([]byte, 0, 2*len(postings)+2), int32(0)
		for _, posting := range postings {
			list, last = append(binary.AppendUvarint(list, uint64(posting.Record-last)), posting.level), posting.Record
		}
		out.stems, out.termRecords = append(out.stems, stem), append(out.termRecords, uint32(len(postings)))
		idfByTerm[term] = idfOf(len(postings), ix.order.Len)
		out.idf, lists = append(out.idf, idfByTerm[term]), append(lists, list)
	}
	out.postings = func(i int) []byte { return lists[i] }
	idf := func(term int32) float32 { return idfByTerm[term] }
	for record := range int32(ix.order.Len) {
		out.nameMass, out.lengths = append(out.nameMass, ix.sumOverName(record, idf)), append(out.lengths, ix.Length(record))
	}
	for _, word := range ix.union(func(s *Segment) *section.Strings { return &s.words.Strings }, func(a, b string) bool { return shortestFirst(a, b) < 0 }) {
		if term := ix.Spelled(word); term != None {
			out.words = append(out.words, storedWord{word, places[term], uint32(ix.uses(word))})
		}
	}
	out.put(w)
}

// union merges a sorted list of each segment.
func (ix *Index) union(listOf func(*Segment) *section.Strings, less func(a, b string) bool) (all []string) {
	for i := range slices.Backward(ix.segments) { // the small ones first
		list := listOf(&ix.segments[i])
		merged := make([]string, 0, len(all)+list.Len())
		for at := range list.Len() {
			for len(all) > 0 && !less(list.At(at), all[0]) {
				merged, all = append(merged, all[0]), all[1:]
			}
			if len(merged) == 0 || merged[len(merged)-1] != list.At(at) {
				merged = append(merged, list.At(at))
			}
		}
		all = append(merged, all...)
	}
	return all
}

func (ix *Index) uses(word string) (count int) {
	for i := range ix.segments {
		if at := ix.segments[i].words.Find(word); at >= 0 {
			count += ix.segments[i].liveUses(at)
		}
	}
	return count
}
