// Package index builds and opens .sift files. An Index is a view of one file's bytes and never
// changes; an update builds another.
package index

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync/atomic"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/index/keyword"
	"github.com/toolsift/toolsift/core/internal/index/link"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/text"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// Format is the format of .sift files.
var Format = section.Format{Magic: "\x89SIFT\r\n\x1a", Version: 1, Name: "index"}

// Meta is the META section.
type Meta struct {
	Analyzer    int      `json:"analyzer"`
	Model       string   `json:"model,omitempty"`
	Fingerprint string   `json:"fingerprint,omitempty"`
	Dims        int      `json:"dims,omitempty"`
	Sources     []Source `json:"sources"` // in order of their labels
}

// Source describes one source of an index.
type Source struct {
	Label   string            `json:"label"`
	Format  string            `json:"format"`
	Records int               `json:"records"`
	Fields  map[string]string `json:"fields,omitempty"` // the types that the user gave
}

// Index is an open file. Its records are numbered in order of id and then source, so the lower
// number wins a tie.
type Index struct {
	Meta
	File      *section.File
	IDs       section.Strings
	Names     section.Strings
	Kinds     []catalog.Kind
	Tokens    []uint32 // what each record costs in a prompt
	ServerOf  []uint32 // a server is one group of one source
	Keywords  keyword.Index
	Vectors   vector.Matrix
	Centroid  []float32
	Links     section.Lists[link.Link]
	ToolCount int
	Columns   []field.Column
	// A long document's own vector is that of its first chunk. Chunks has the vectors of the
	// further chunks, and ChunkOf has the record of each.
	Chunks  vector.Matrix
	ChunkOf []uint32

	json          section.Strings
	checked       []atomic.Uint32 // a bit for each record whose JSON is known to be valid
	serverGroups  section.Strings
	serverSources []uint32
	nameKeys      []uint64 // sorted; each has the hash of a name or id in its high half, and the record's number in its low half
}

// Open checks a file and returns its index. The index keeps data, which must not change.
func Open(data []byte) (*Index, error) {
	ix, err := OpenRecords(data)
	if err == nil && ix.Analyzer != text.AnalyzerVersion {
		return nil, fault.Mismatch.Errorf("the index was made by analyzer version %d and this release has version %d; build it again, with the old file as the source",
			ix.Analyzer, text.AnalyzerVersion)
	}
	return ix, err
}

// OpenRecords opens an index of any analyzer version, to take its records.
func OpenRecords(data []byte) (*Index, error) {
	f, err := Format.Open(data)
	if err != nil {
		return nil, err
	}
	ix := &Index{File: f, IDs: f.GetStrings("RIDS", section.AnyLength), serverGroups: f.GetStrings("SGRP", section.AnyLength)}
	n := ix.Len()
	f.GetJSON("META", &ix.Meta)
	ix.Names, ix.json = f.GetStrings("RNAM", n), f.GetStrings("RJSN", n)
	ix.checked = make([]atomic.Uint32, n/32+1)
	ix.Kinds = section.Get[catalog.Kind](f, "RKND", n)
	for _, kind := range ix.Kinds {
		f.Check(kind == catalog.Tool || kind == catalog.Document, "RKND")
		if kind == catalog.Tool {
			ix.ToolCount++
		}
	}
	ix.ServerOf, ix.serverSources = section.Get[uint32](f, "RSRV", n), section.Get[uint32](f, "SSRC", ix.serverGroups.Len())
	f.Check(section.Below(ix.ServerOf, ix.serverGroups.Len()), "RSRV")
	f.Check(section.Below(ix.serverSources, len(ix.Sources)), "SSRC")
	ix.nameKeys = section.Get[uint64](f, "NKEY", section.AnyLength)
	f.Check(!slices.ContainsFunc(ix.nameKeys, func(key uint64) bool { return uint32(key) >= uint32(n) }), "NKEY")
	ix.Links = section.GetLists[link.Link](f, "LINK", n)
	f.Check(!slices.ContainsFunc(ix.Links.All(), func(l link.Link) bool { return int(l.Supplier()) >= n }), "LINK")
	ix.Keywords = keyword.Get(f, n)
	if ix.Dims != 0 || ix.Model != "" {
		ix.Vectors = vector.Get(f, "VROW", "VSCL", n, ix.Dims)
		ix.Centroid = section.Get[float32](f, "VMID", ix.Dims)
		f.Check(num.Finite(ix.Centroid), "VMID")
	}
	if _, found := f.Find("CREC"); found {
		ix.ChunkOf = section.Get[uint32](f, "CREC", section.AnyLength)
		ix.Chunks = vector.Get(f, "CROW", "CSCL", len(ix.ChunkOf), ix.Dims)
		f.Check(section.Below(ix.ChunkOf, n) && slices.IsSorted(ix.ChunkOf), "CREC")
	}
	ix.Columns = field.Get(f, n)
	ix.Tokens = ix.readTokens()
	if f.Err() != nil {
		return nil, f.Err()
	}
	return ix, nil
}

// readTokens returns the stored counts, or makes them for a file that has none.
func (ix *Index) readTokens() []uint32 {
	if _, found := ix.File.Find("RTOK"); found || ix.File.Err() != nil {
		return section.Get[uint32](ix.File, "RTOK", ix.Len())
	}
	tokens := make([]uint32, ix.Len())
	for i := range tokens {
		record := catalog.Record{Kind: ix.Kinds[i], JSON: ix.json.At(i)}
		tokens[i] = uint32(record.Tokens())
	}
	return tokens
}

// Len returns the number of records.
func (ix *Index) Len() int { return ix.IDs.Len() }

// ChunksOf returns the range of a record's rows in Chunks.
func (ix *Index) ChunksOf(record int) (first, end int) {
	first, _ = slices.BinarySearch(ix.ChunkOf, uint32(record))
	end, _ = slices.BinarySearch(ix.ChunkOf, uint32(record+1))
	return first, end
}

// Servers returns the number of servers.
func (ix *Index) Servers() int { return len(ix.serverSources) }

// Server returns the source and the group of a server.
func (ix *Index) Server(server int) (source, group string) {
	source = ix.Sources[ix.serverSources[server]].Label
	return source, cmp.Or(ix.serverGroups.At(server), catalog.Stem(source))
}

// SourceOf returns the label of a record's source.
func (ix *Index) SourceOf(record int) string {
	return ix.Sources[ix.serverSources[ix.ServerOf[record]]].Label
}

// JSON returns a record's JSON, unchecked.
func (ix *Index) JSON(record int) string { return ix.json.At(record) }

// Record returns a record. Its JSON is checked here the first time, so that Open needn't read every record.
func (ix *Index) Record(i int) (catalog.Record, error) {
	r := catalog.Record{Kind: ix.Kinds[i], ID: ix.IDs.At(i), Name: ix.Names.At(i), Group: ix.serverGroups.At(int(ix.ServerOf[i])), JSON: ix.json.At(i)}
	marks, bit := &ix.checked[i/32], uint32(1)<<(i%32)
	if marks.Load()&bit == 0 && !catalog.IsRecordJSON(r.JSON) {
		return r, fault.Corrupt.Errorf("the index is corrupt: record %.60q is not a JSON object", r.ID)
	}
	marks.Or(bit)
	return r, nil
}

// WithID returns the range of the records that have an id, one for each source that uses it.
func (ix *Index) WithID(id string) (first, end int) {
	first, _ = ix.IDs.Search(id)
	for end = first; end < ix.Len() && ix.IDs.At(end) == id; {
		end++
	}
	return first, end
}

// AppendNamed adds the records whose name or id is name, whatever its case and accents.
func (ix *Index) AppendNamed(records []int32, name string) []int32 {
	key := text.Key(name)
	hash := uint64(section.Hash(key))
	at := sort.Search(len(ix.nameKeys), func(i int) bool { return ix.nameKeys[i]>>32 >= hash })
	for ; at < len(ix.nameKeys) && ix.nameKeys[at]>>32 == hash; at++ {
		record := int(uint32(ix.nameKeys[at]))
		if text.Key(ix.Names.At(record)) == key || text.Key(ix.IDs.At(record)) == key {
			records = append(records, int32(record))
		}
	}
	return records
}

// Resolve returns the range of the records with an id. If there are none, it looks for the only record of that name.
func (ix *Index) Resolve(id string) (first, end int) {
	first, end = ix.WithID(id)
	if first == end {
		named := slices.DeleteFunc(ix.AppendNamed(nil, id), func(record int32) bool { return ix.Names.At(int(record)) != id })
		if len(named) == 1 {
			return int(named[0]), int(named[0]) + 1
		}
	}
	return first, end
}

// TotalTokens returns what all the records cost in a prompt.
func (ix *Index) TotalTokens() (total int) {
	for _, tokens := range ix.Tokens {
		total += int(tokens)
	}
	return total
}

// With returns the index with the sections that put adds, in place of those whose tags start with prefix.
func (ix *Index) With(prefix string, put func(*section.Writer)) (*Index, error) {
	var w section.Writer
	for _, entry := range ix.File.Entries {
		if !strings.HasPrefix(entry.Tag, prefix) {
			section.Put(&w, entry.Tag, entry.Data)
		}
	}
	put(&w)
	data, err := w.Bytes(Format)
	if err != nil {
		return nil, err
	}
	return Open(data)
}
