package index

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/index/link"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/order"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// These begin the tags of the sections that hold what an index has learned.
const (
	SearchPolicyPrefix = "Q"
	AgentPolicyPrefix  = "A"
)

// IsWhole reports whether the index is just one file.
func (ix *Index) IsWhole() bool { return ix.order.Whole }

// Size returns the size of the index's file. Unless the index is whole, that is an estimate.
func (ix *Index) Size() int {
	size := len(ix.Learned.Data)
	for i := 0; i < len(ix.segments) && !ix.IsWhole(); i++ {
		s := &ix.segments[i]
		size += int(int64(s.ownSize()) * int64(s.records) / int64(max(s.len(), 1)))
	}
	return size
}

// ownSize leaves out what an index that was once this segment had learned.
func (s *segment) ownSize() (size int) {
	for _, entry := range s.file.Entries {
		if !isLearned(entry.Tag) {
			size += len(entry.Data)
		}
	}
	return size
}

func isLearned(tag string) bool {
	return tag[:1] == SearchPolicyPrefix || tag[:1] == AgentPolicyPrefix
}

// With returns the index with the sections that put adds, in place of those whose tags start with prefix.
func (ix *Index) With(prefix string, put func(*section.Writer)) (*Index, error) {
	var w section.Writer
	for _, entry := range ix.Learned.Entries {
		if !strings.HasPrefix(entry.Tag, prefix) {
			section.Put(&w, entry.Tag, entry.Data)
		}
	}
	put(&w)
	data, err := w.Bytes(Format)
	if err != nil {
		return nil, err
	}
	if ix.IsWhole() {
		return Open(data)
	}
	changed := *ix
	changed.Learned, err = Format.Open(data)
	return &changed, err
}

// Bytes returns the index's file. Unless the index is whole, it merges the segments into the bytes that a
// build would give, without reading or embedding any record again.
func (ix *Index) Bytes() []byte {
	if ix.IsWhole() {
		return ix.Learned.Data
	}
	var w section.Writer
	w.PutJSON("META", ix.Meta)
	ix.putRecords(&w)
	ix.Keywords.Put(&w)
	section.PutLists(&w, "LINK", ix.Len(), func(i int) []link.Link { return ix.Links.At(i) })
	if ix.Dims > 0 {
		matrix := vector.NewMatrix(ix.Len(), ix.Dims)
		for record := range ix.Len() {
			ix.Vectors.copyTo(&matrix, record, record)
		}
		putVectors(&w, &matrix, ix.vectorSum())
	}
	for _, entry := range ix.Learned.Entries {
		section.Put(&w, entry.Tag, entry.Data)
	}
	data, _ := w.Bytes(Format) // it can fail only for its size, and an update leaves room: see maxSegmentedSize
	return data
}

// Compact returns the index as a whole one.
func (ix *Index) Compact() (*Index, error) {
	if ix.IsWhole() {
		return ix, nil
	}
	return Open(ix.Bytes())
}

func (ix *Index) putRecords(w *section.Writer) {
	n := ix.Len()
	table := recordTable{kinds: make([]catalog.Kind, n), tokens: make([]uint32, n), serverOf: make([]uint32, n)}
	numbers := make([]uint32, ix.ServerLimit()) // each server's new number + 1
	for record := range n {
		s, local := ix.locate(record)
		server := s.serverOf[local]
		number := &numbers[s.firstServer+int(server)]
		if *number == 0 {
			*number = table.addServer(&ix.Meta, s.labelOf(server), s.serverGroups.At(int(server))) + 1
		}
		table.kinds[record], table.tokens[record], table.serverOf[record] = s.kinds[local], s.tokens[local], *number-1
	}
	for segment := range slices.Backward(ix.segments) { // the small ones first
		var keys []uint64
		for _, key := range ix.segments[segment].nameKeys {
			if record := ix.order.Record(segment, int(uint32(key))); record >= 0 {
				keys = append(keys, key>>32<<32|uint64(record))
			}
		}
		table.nameKeys = order.Merge(table.nameKeys, keys)
	}
	table.put(w, ix.IDs.At, ix.Names.At, ix.JSON)
}

func (ix *Index) vectorSum() []int64 {
	sum := make([]int64, ix.Dims)
	for i := range ix.segments {
		for j, x := range ix.segments[i].vectorSum {
			sum[j] += x
		}
	}
	return sum
}
