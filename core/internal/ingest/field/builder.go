package field

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/order"
	"github.com/toolsift/toolsift/core/internal/section"
)

// This bounds the number of fields. An object that is used as a map has a new key for each item.
const maxProfiles = 16 * maxColumns

// Source is the documents of one source. Each source has its own ways of writing numbers and dates.
type Source struct {
	Label    string
	Given    map[string]string // the user's types
	New      map[string]string // those given for this build, which must name a field; a stored one's field may have gone
	profiles map[string]*Profile
	readings map[string]Reading
}

// Builder makes columns in two passes over the documents. Call Observe for each, then DecideTypes and
// StartColumns, and then Fill for each.
type Builder struct {
	Warnings []string
	sources  []*Source
	columns  map[string]*draft
	records  int
}

type draft struct {
	Column
	last   int // the last record that had the field, counting from 1
	values section.Dictionary
	ends   []uint32 // where each record's codes end
	codes  []uint32
}

// Observe notes what the fields of a document are like.
func (b *Builder) Observe(source *Source, record int, json string) {
	if source.profiles == nil {
		source.profiles, source.readings = map[string]*Profile{}, map[string]Reading{}
		b.sources = append(b.sources, source)
	}
	walk("", gjson.Parse(json), false, 0, "", func(name string, value gjson.Result, inList bool) {
		p := source.profiles[name]
		if p == nil && len(source.profiles) < maxProfiles {
			p = &Profile{Name: name}
			p.Given, _ = Given(source.Given, name) // Check has already refused an unknown type
			source.profiles[name] = p
		}
		if p != nil {
			p.Add(value, inList, record)
		}
	})
}

// Given returns the type that the user gave a field, whatever the case of its name.
func Given(types map[string]string, name string) (Reading, error) {
	for _, given := range order.Keys(types) {
		if strings.EqualFold(given, name) {
			return ParseReading(name, types[given])
		}
	}
	return Reading{}, nil
}

// Check refuses a type that doesn't exist.
func Check(types map[string]string) error {
	for _, name := range order.Keys(types) {
		if _, err := ParseReading(name, types[name]); err != nil {
			return err
		}
	}
	return nil
}

// DecideTypes decides the types, for an index of n records.
func (b *Builder) DecideTypes(n int, idOf func(record int) string) error {
	b.columns, b.records = map[string]*draft{}, n
	sizes, typed := map[string]int{}, map[string]bool{}
	for _, source := range b.sources {
		for _, name := range order.Keys(source.profiles) {
			if p := source.profiles[name]; p.values > 0 {
				b.merge(source, p, b.decide(source, p, idOf))
				sizes[name], typed[strings.ToLower(name)] = sizes[name]+p.values, true
			}
		}
	}
	for _, source := range b.sources {
		for _, name := range order.Keys(source.New) {
			if !typed[strings.ToLower(name)] {
				return fault.NotFound.Errorf("a type was given for the field %q, which no document has; there are %.300s", name, strings.Join(order.Keys(sizes), ", "))
			}
		}
	}
	names := order.Keys(sizes)
	sort.SliceStable(names, func(i, j int) bool { return sizes[names[i]] > sizes[names[j]] })
	for _, name := range names[min(len(names), maxColumns):] {
		delete(b.columns, name)
	}
	if len(names) > maxColumns {
		b.Warnings = append(b.Warnings, fmt.Sprintf("only the %d commonest fields can be filtered by; %q is the first that can't", maxColumns, names[maxColumns]))
	}
	return nil
}

// StartColumns takes the memory of the columns.
func (b *Builder) StartColumns() {
	for _, d := range b.columns {
		if d.Type.Numeric() {
			d.Numbers = slices.Repeat([]float64{math.NaN()}, b.records)
		} else if d.Type != Text {
			d.ends, d.codes = make([]uint32, 0, b.records), make([]uint32, 0, b.records)
		}
	}
}

func (b *Builder) decide(source *Source, p *Profile, idOf func(int) string) Reading {
	found := p.Find(false)
	warn := func(format string, args ...any) {
		b.Warnings = append(b.Warnings, source.Label+": "+fmt.Sprintf(format, args...))
	}
	switch {
	case found.Doubt.Value != "" && (found.Type == Date || strings.Contains(found.Doubt.Value, ",")):
		warn("record %.60q: %s; until then it is a keyword", idOf(found.Doubt.Place), found.Ambiguity(p.Name))
		return Reading{Type: Keyword}
	case found.Misfits > 0:
		warn("record %.60q: %.60q is not a %s, as the field %q is; %d such values count as missing", idOf(found.Misfit.Place), found.Misfit.Value, found.Type, p.Name, found.Misfits)
	case found.Note != "":
		warn("%s", found.Note)
	}
	return found.Reading
}

// merge gives a field that sources share the one type that holds them all.
func (b *Builder) merge(source *Source, p *Profile, reading Reading) {
	source.readings[p.Name] = reading
	d := cmp.Or(b.columns[p.Name], &draft{Column: Column{Name: p.Name, Type: reading.Type}})
	b.columns[p.Name], d.Unindexed = d, d.Unindexed || p.links > 0 || p.typed > 0 || p.Name == "group"
	d.Links = d.Links || 2*p.links > p.values
	if p.isList && d.Type == Keyword {
		d.Type = List
	}
	if d.Type == reading.Type {
		return
	}
	if d.Type.Numeric() || reading.Type.Numeric() {
		b.Warnings = append(b.Warnings, fmt.Sprintf("%s: the field %q is a %s here and a %s in another source, so its values are compared as text", source.Label, p.Name, reading.Type, d.Type))
	}
	widest := [...]Type{Keyword, List, Text}
	d.Type = widest[max(0, slices.Index(widest[:], d.Type), slices.Index(widest[:], reading.Type))]
}

// Fill stores the fields of a document. Documents come in the order of their records.
func (b *Builder) Fill(source *Source, record int, json string) {
	walk("", gjson.Parse(json), false, 0, "", func(name string, value gjson.Result, _ bool) {
		d, has := b.columns[name], false
		switch {
		case d == nil:
			return
		case d.Type.Numeric():
			d.Numbers[record] = cmp.Or(source.readings[name], Reading{Type: d.Type}).Scalar(value)
			has = !math.IsNaN(d.Numbers[record])
		case d.Type == Text:
			has = strings.TrimSpace(value.String()) != "" && !value.IsArray()
		case source.profiles[name] != nil && source.profiles[name].isMissing(value.Str):
		default:
			has = d.add(record, source.readings[name], value)
		}
		if has && d.last != record+1 {
			d.last, d.Present = record+1, d.Present+1
		}
	})
}

func (d *draft) add(record int, reading Reading, value gjson.Result) bool {
	var items []string
	if !value.IsArray() {
		items = reading.Items(value.String())
	}
	if len(items) == 0 && d.Type != List {
		return false
	}
	d.padTo(record)
	if len(d.ends) == record {
		d.ends = append(d.ends, 0)
	}
	for _, item := range items {
		code, _ := d.values.Add(item)
		d.codes = append(d.codes, uint32(code))
	}
	d.ends[record] = uint32(len(d.codes))
	return true
}

// padTo marks the records before this one that lack the field.
func (d *draft) padTo(record int) {
	for len(d.ends) < record {
		d.codes = append(d.codes, Absent)
		d.ends = append(d.ends, uint32(len(d.codes)))
	}
}

// Put adds the columns to a file.
func (b *Builder) Put(w *section.Writer) {
	for _, source := range b.sources {
		source.profiles, source.readings = nil, nil // their strings would keep all of the source's JSON
	}
	var columns []Column
	for i, name := range order.Keys(b.columns) {
		d := b.columns[name]
		d.Unindexed = d.Unindexed && d.Type == Text
		columns = append(columns, d.Column)
		if d.Type.Numeric() {
			section.Put(w, tagOf('N', i), d.Numbers)
		} else if d.Type != Text {
			d.padTo(b.records)
			d.put(w, i)
			w.Pack()
			delete(b.columns, name)
		}
	}
	if columns != nil {
		w.PutJSON("FLDS", columns)
	}
}

func (d *draft) put(w *section.Writer, column int) {
	sorted := d.values.Sorted(w.Pacer)
	places := make([]uint32, len(sorted))
	for place, code := range sorted {
		places[code] = uint32(place)
	}
	// A record's list starts where the one before it ends, so the lists are closed up in place.
	kept, start := d.codes[:0], uint32(0)
	bounds := make([]uint32, len(d.ends)+1)
	for record, end := range d.ends {
		codes := d.codes[start:end]
		for i, code := range codes {
			if code != Absent {
				codes[i] = places[code]
			}
		}
		slices.Sort(codes)
		kept, start = append(kept, slices.Compact(codes)...), end
		bounds[record+1] = uint32(len(kept))
	}
	w.PutStrings(tagOf('V', column), len(sorted), func(i int) string { return d.values.At(int(sorted[i])) })
	section.PutLists(w, tagOf('C', column), len(d.ends), func(i int) []uint32 { return kept[bounds[i]:bounds[i+1]] })
}
