// Package index builds and opens .sift files. An Index never changes. One that was built or opened is
// a view of one file's bytes. An update makes another, which shares those bytes and adds a small segment.
package index

import (
	"cmp"
	"slices"
	"sort"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/index/keyword"
	"github.com/toolsift/toolsift/core/internal/index/numbering"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/order"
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

// Index is the live records of one or more segments. They are numbered in order of id and then
// source, so the lower number wins a tie.
type Index struct {
	Meta
	// Learned holds the sections of what was taught. For a whole index, it is the index's file.
	Learned   *section.File
	IDs       Strings
	Names     Strings
	Keywords  keyword.Index
	Vectors   Vectors
	Centroid  []float32
	Links     Links
	ToolCount int

	// An index with documents is always whole.
	Columns []field.Column
	// A long document's own vector is that of its first chunk. Chunks has the vectors of the
	// further chunks, and ChunkOf has the record of each.
	Chunks  vector.Matrix
	ChunkOf []uint32

	segments []liveSegment
	order    *numbering.Numbering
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

// MetaOf reads only what a file says of itself.
func MetaOf(data []byte) (meta Meta, err error) {
	f, err := Format.Open(data)
	if err != nil {
		return meta, err
	}
	f.GetJSON("META", &meta)
	return meta, f.Err()
}

// OpenRecords opens an index of any analyzer version, to take its records.
func OpenRecords(data []byte) (*Index, error) {
	f, err := Format.Open(data)
	if err != nil {
		return nil, err
	}
	var meta Meta
	f.GetJSON("META", &meta)
	only := getSegment(f, &meta)
	n := only.len()
	ix := join(meta, []liveSegment{only}, numbering.OfWhole(n))
	ix.Learned = f
	for _, kind := range only.kinds {
		f.Check(kind == catalog.Tool || kind == catalog.Document, "RKND")
		if kind == catalog.Tool {
			ix.ToolCount++
		}
	}
	if ix.Dims != 0 || ix.Model != "" {
		ix.Centroid = section.Get[float32](f, "VMID", ix.Dims)
		f.Check(num.Finite(ix.Centroid), "VMID")
	}
	if _, found := f.Find("CREC"); found {
		ix.ChunkOf = section.Get[uint32](f, "CREC", section.AnyLength)
		ix.Chunks = vector.Get(f, "CROW", "CSCL", len(ix.ChunkOf), ix.Dims)
		f.Check(section.Below(ix.ChunkOf, n) && slices.IsSorted(ix.ChunkOf), "CREC")
	}
	ix.Columns = field.Get(f, n)
	if f.Err() != nil {
		return nil, f.Err()
	}
	return ix, nil
}

func join(meta Meta, segments []liveSegment, numbers *numbering.Numbering) *Index {
	ix := &Index{Meta: meta, segments: segments, order: numbers}
	ix.IDs.order, ix.Names.order, ix.Vectors.order, ix.Links.order = numbers, numbers, numbers, numbers
	var keywords []keyword.Segment
	servers := 0
	for i := range segments {
		s := &segments[i]
		ix.IDs.parts, ix.Names.parts = append(ix.IDs.parts, s.ids), append(ix.Names.parts, s.names)
		ix.Vectors.parts, ix.Links.parts = append(ix.Vectors.parts, s.vectors), append(ix.Links.parts, s.segment)
		keywords = append(keywords, s.keywords)
		s.firstServer, servers = servers, servers+s.serverGroups.Len()
	}
	ix.Keywords = keyword.New(keywords, numbers, ix.Names.At)
	return ix
}

// Len returns the number of records.
func (ix *Index) Len() int { return ix.order.Len }

func (ix *Index) locate(record int) (s *liveSegment, local int) {
	segment, local := ix.order.Locate(record)
	return &ix.segments[segment], local
}

// ChunksOf returns the range of a record's rows in Chunks.
func (ix *Index) ChunksOf(record int) (first, end int) {
	first, _ = slices.BinarySearch(ix.ChunkOf, uint32(record))
	end, _ = slices.BinarySearch(ix.ChunkOf, uint32(record+1))
	return first, end
}

// Kind returns a record's kind.
func (ix *Index) Kind(record int) catalog.Kind {
	s, local := ix.locate(record)
	return s.kinds[local]
}

// Tokens returns what a record costs in a prompt.
func (ix *Index) Tokens(record int) int {
	s, local := ix.locate(record)
	return int(s.tokens[local])
}

// TotalTokens returns what all the records cost in a prompt.
func (ix *Index) TotalTokens() (total int) {
	for i := range ix.segments {
		total += ix.segments[i].tokenSum
	}
	return total
}

// ServerOf returns the number of a record's server, which is one group of one source.
func (ix *Index) ServerOf(record int32) int {
	s, local := ix.locate(int(record))
	return s.firstServer + int(s.serverOf[local])
}

// Servers returns the number of servers.
func (ix *Index) Servers() (count int) {
	for i := range ix.segments {
		count += ix.segments[i].servers
	}
	return count
}

// ServerLimit is above every server's number. A deleted server keeps its number, and has no record.
func (ix *Index) ServerLimit() int {
	last := &ix.segments[len(ix.segments)-1]
	return last.firstServer + last.serverGroups.Len()
}

// Server returns the source and the group of a server.
func (ix *Index) Server(server int) (source, group string) {
	at := len(ix.segments) - 1
	for ix.segments[at].firstServer > server {
		at--
	}
	s := &ix.segments[at]
	source = s.labelOf(uint32(server - s.firstServer))
	return source, cmp.Or(s.serverGroups.At(server-s.firstServer), catalog.Stem(source))
}

// SourceOf returns the label of a record's source.
func (ix *Index) SourceOf(record int) string {
	s, local := ix.locate(record)
	return s.labelOf(s.serverOf[local])
}

// JSON returns a record's JSON, unchecked.
func (ix *Index) JSON(record int) string {
	s, local := ix.locate(record)
	return s.json.At(local)
}

// Record returns a record. Its JSON is checked here the first time, so that Open needn't read every record.
func (ix *Index) Record(record int) (catalog.Record, error) {
	s, i := ix.locate(record)
	r := catalog.Record{Kind: s.kinds[i], ID: s.ids.At(i), Name: s.names.At(i), Group: s.serverGroups.At(int(s.serverOf[i])), JSON: s.json.At(i)}
	marks, bit := &s.checked[i/32], uint32(1)<<(i%32)
	if marks.Load()&bit == 0 && !catalog.IsRecordJSON(r.JSON) {
		return r, fault.Corrupt.Errorf("the index is corrupt: record %.60q is not a JSON object", r.ID)
	}
	marks.Or(bit)
	return r, nil
}

// WithID returns the range of the records that have an id, one for each source that uses it.
func (ix *Index) WithID(id string) (first, end int) {
	first = sort.Search(ix.Len(), func(i int) bool { return ix.IDs.At(i) >= id })
	for end = first; end < ix.Len() && ix.IDs.At(end) == id; {
		end++
	}
	return first, end
}

// AppendNamed adds the records whose name or id is name, whatever its case and accents, in order.
func (ix *Index) AppendNamed(records []int32, name string) []int32 {
	key, start := text.Key(name), len(records)
	for segment := range ix.segments {
		for _, local := range ix.segments[segment].keysWithHash(section.Hash(key)) {
			record := ix.order.Record(segment, int(uint32(local)))
			if record >= 0 && (text.Key(ix.Names.At(record)) == key || text.Key(ix.IDs.At(record)) == key) {
				records = append(records, int32(record))
			}
		}
	}
	if len(ix.segments) > 1 {
		order.Sort(records[start:])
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
