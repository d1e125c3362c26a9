// Package toolbox is the agent's four tools. They pass sets of documents by handle, so totals are
// exact while what a model sees stays small.
package toolbox

import (
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/text"
)

// The fields that every document has.
const (
	IDField    = "id"
	TitleField = "title"
)

// RefSeparator stands between the source and the id in a [Corpus.Ref].
const RefSeparator = "#"

// Corpus is the documents of an index. It is safe for concurrent use.
type Corpus struct {
	Index   *index.Index
	Model   *embed.Model
	All     *Set
	Columns []*field.Column
	// Prose is the text fields that are searched for phrases: all except the title and links.
	Prose []*field.Column

	id, title *field.Column
	source    *field.Column                            // nil unless there are several
	keys      map[*field.Column]func() []string        // a column's values, folded for comparing
	places    map[*field.Column]func() []atomic.Uint64 // where each record's JSON has a text field, once that was found
	derived   map[string]func() *field.Column
	documents bits // the records of All
	rowOrder  func() []int32
}

// Set is some documents. They are in order of record unless it has been ranked or sorted.
type Set struct {
	Records []int32
	Scores  []float32     // set by a ranked search
	Query   string        // the words by which previews choose their passages
	By      *field.Column // what it is sorted by
}

// NewCorpus returns the documents of an index.
func NewCorpus(ix *index.Index, model *embed.Model) *Corpus {
	c := &Corpus{Index: ix, Model: model, All: &Set{Records: make([]int32, 0, ix.Len()-ix.ToolCount)}}
	for record := range ix.Len() {
		if ix.Kind(record) == catalog.Document {
			c.All.Records = append(c.All.Records, int32(record))
		}
	}
	c.keys = map[*field.Column]func() []string{}
	c.places = map[*field.Column]func() []atomic.Uint64{}
	c.id = &field.Column{Name: IDField, Type: field.Text, Present: len(c.All.Records), Unindexed: true}
	c.title = &field.Column{Name: TitleField, Type: field.Text, Present: len(c.All.Records)}
	c.Columns = []*field.Column{c.id, c.title}
	var columns []*field.Column
	for i := range ix.Columns {
		if ix.Columns[i].Name != TitleField {
			columns = append(columns, &ix.Columns[i])
		}
	}
	sources := c.sources()
	nameIsTaken := slices.ContainsFunc(columns, func(column *field.Column) bool { return column.Name == sources.Name })
	if sources.Values.Len() > 1 && !nameIsTaken {
		c.source, columns = sources, append(columns, sources)
	}
	for _, column := range columns {
		c.keys[column] = sync.OnceValue(func() []string { return foldValues(column) })
		c.places[column] = sync.OnceValue(func() []atomic.Uint64 { return make([]atomic.Uint64, ix.Len()) })
		c.Columns = append(c.Columns, column)
		if column.Type == field.Text && !column.Links && column.Name != "name" {
			c.Prose = append(c.Prose, column)
		}
	}
	c.deriveColumns()
	c.documents = c.bitsOf(c.All.Records)
	c.rowOrder = sync.OnceValue(c.sortRows)
	return c
}

func foldValues(column *field.Column) []string {
	keys := make([]string, column.Values.Len())
	for code := range keys {
		keys[code] = text.Key(column.Values.At(code))
	}
	return keys
}

// keysOf returns a keyword or list field's values, folded for comparing.
func (c *Corpus) keysOf(column *field.Column) []string {
	if kept := c.keys[column]; kept != nil {
		return kept()
	}
	return foldValues(column)
}

// sources returns a column that tells which file each document came from, without its extension.
func (c *Corpus) sources() *field.Column {
	var names []string
	codes, places := make([]uint32, c.Index.Len()), map[string]uint32{}
	for _, record := range c.All.Records {
		name := catalog.Stem(c.Index.SourceOf(int(record)))
		if _, known := places[name]; !known {
			places[name], names = uint32(len(names)), append(names, name)
		}
		codes[record] = places[name]
	}
	if len(names) < 2 {
		codes = nil
	}
	column := field.KeywordColumn("source", names, codes)
	column.Present = len(c.All.Records)
	return column
}

// Column finds a field by its name, whatever its case if that leaves no doubt.
func (c *Corpus) Column(name string) (*field.Column, error) {
	at := slices.IndexFunc(c.Columns, func(column *field.Column) bool { return column.Name == name })
	if at < 0 {
		at = slices.IndexFunc(c.Columns, func(column *field.Column) bool { return strings.EqualFold(column.Name, name) })
	}
	if at >= 0 {
		return c.Columns[at], nil
	}
	for own, derive := range c.derived {
		if own == name || c.derived[name] == nil && strings.EqualFold(own, name) {
			return derive(), nil
		}
	}
	var names []string
	for _, column := range c.Columns {
		names = append(names, column.Name)
	}
	return nil, fault.NotFound.Errorf("there is no field %.60q; there are %s", name, text.Clip(strings.Join(names, ", "), 1000))
}

// Text returns a document's value of a text field, or nothing.
func (c *Corpus) Text(column *field.Column, record int32) string {
	switch column {
	case c.id:
		return c.Index.IDs.At(int(record))
	case c.title:
		return c.Index.Names.At(int(record))
	}
	json, places := c.Index.JSON(int(record)), c.places[column]
	if places == nil {
		return column.TextOf(json)
	}
	// A question reads a cell many times. Its start and end are kept, unless escapes hide it in the JSON.
	place := &places()[record]
	if kept := place.Load(); kept != 0 {
		return json[(kept-1)>>32 : uint32(kept-1)]
	}
	value := column.TextOf(json)
	if start := strings.Index(json, value); start >= 0 {
		place.Store(1 + (uint64(start)<<32 | uint64(start+len(value)))) // 0 stands for unknown
	}
	return value
}

// Ref is what a model calls a document: its id, after its source's label if another source has that id too.
func (c *Corpus) Ref(record int32) string {
	id := c.Index.IDs.At(int(record))
	if first, end := c.Index.WithID(id); end-first > 1 {
		return c.Index.SourceOf(int(record)) + RefSeparator + id
	}
	return id
}

// Having returns the records that have a value of a field, or all of them if there is no such field.
func (c *Corpus) Having(records []int32, name string) []int32 {
	column, err := c.Column(name)
	if err != nil || column.Present == len(c.All.Records) && column.Type != field.List {
		return records
	}
	return (&Set{Records: records}).where(func(record int32) bool { return c.has(column, record) }).Records
}

// Body returns the prose of a document.
func (c *Corpus) Body(record int32) string {
	var parts []string
	for _, column := range c.Prose {
		if s := c.Text(column, record); s != "" {
			parts = append(parts, s)
		}
	}
	return strings.Join(parts, "\n")
}

// Value returns a document's value of a field as JSON has it, or nil.
func (c *Corpus) Value(column *field.Column, record int32) any {
	switch column.Type {
	case field.Text:
		if s := c.Text(column, record); s != "" {
			return s
		}
	case field.Keyword, field.List:
		codes, has := column.Codes(int(record))
		values := make([]string, len(codes))
		for i, code := range codes {
			values[i] = column.Values.At(int(code))
		}
		if column.Type == field.Keyword && len(values) == 1 {
			return values[0]
		} else if has {
			return values
		}
	default:
		return jsonValue(column, column.Numbers[record])
	}
	return nil
}

// jsonValue returns a stored number as a value of its column's type.
func jsonValue(column *field.Column, x float64) any {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return nil
	case column.Type == field.Date:
		return field.FormatDate(math.Round(x))
	case column.Type == field.Boolean:
		return x == 1
	}
	return x
}

// bits is a set of records, with one bit for each.
type bits []uint64

func (c *Corpus) bitsOf(records []int32) bits {
	b := make(bits, (c.Index.Len()+63)/64)
	for _, record := range records {
		b.add(record)
	}
	return b
}

func (b bits) add(record int32)      { b[record/64] |= 1 << (record % 64) }
func (b bits) has(record int32) bool { return b[record/64]>>(record%64)&1 != 0 }

// meeting returns the documents that pass a test, in the set's order, and how many it can't judge.
func (s *Set) meeting(meets test) (kept *Set, missing int) {
	kept = &Set{Query: s.Query, By: s.By}
	for i, record := range s.Records {
		if v := meets(record); v == unknown {
			missing++
		} else if v == yes {
			kept.Records = append(kept.Records, record)
			if s.Scores != nil {
				kept.Scores = append(kept.Scores, s.Scores[i])
			}
		}
	}
	return kept, missing
}

func (s *Set) where(keep func(record int32) bool) *Set {
	kept, _ := s.meeting(func(record int32) truth { return truthOf(keep(record)) })
	return kept
}
