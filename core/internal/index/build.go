package index

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/index/keyword"
	"github.com/toolsift/toolsift/core/internal/index/link"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/order"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/text"
)

// Scoring is how the keyword index weighs name, group, description, parameters and response fields.
var Scoring = keyword.BM25F{K1: 1.1, Weight: [...]float64{1.7, 1.5, 1, 0.8, 0.4}, B: [...]float64{0.6, 0.6, 0.6, 0.75, 0.5}}

// Step is a progress callback, which is called between bounded amounts of work. If it returns an error, the work stops.
type Step func(done, total int) error

// Build makes the index. Its bytes depend on the draft's content alone, not on the order of the changes that made it.
func (d *Draft) Build(step Step) (*Index, error) {
	meta, entries, err := d.sorted()
	if err != nil {
		return nil, err
	}
	var w section.Writer
	w.PutJSON("META", meta)
	serverOf := putRecords(&w, meta, entries)
	if err := d.putFields(&w, entries, step); err != nil {
		return nil, err
	}
	if err := d.putAnalysis(&w, meta, entries, serverOf, step); err != nil {
		return nil, err
	}
	data, err := w.Bytes(Format)
	if err != nil {
		return nil, err
	}
	return Open(data)
}

func (d *Draft) sorted() (Meta, []*entry, error) {
	meta := Meta{Analyzer: text.AnalyzerVersion, Sources: []Source{}}
	var entries []*entry
	for _, label := range order.Keys(d.sources) {
		source := d.sources[label]
		meta.Sources = append(meta.Sources, Source{label, source.format(), len(source.entries), source.fields.Given})
		entries = slices.AppendSeq(entries, maps.Values(source.entries))
	}
	if len(entries) > catalog.MaxRecords {
		return meta, nil, fault.Limit.Errorf("there are %d records, over the limit of %d", len(entries), catalog.MaxRecords)
	}
	order.SortFunc(entries, func(a, b *entry) int {
		return cmp.Or(strings.Compare(a.ID, b.ID), strings.Compare(a.source.label, b.source.label))
	})
	if d.model != nil {
		meta.Model, meta.Fingerprint, meta.Dims = d.model.Name, d.model.Fingerprint, d.model.Dims
		return meta, entries, nil
	}
	meta.Dims = d.dims
	if at := slices.IndexFunc(entries, func(e *entry) bool { return e.stored != nil }); at >= 0 {
		meta.Dims = entries[at].dims()
	}
	for _, e := range entries {
		if e.dims() == 0 && meta.Dims > 0 {
			return meta, nil, fault.In(e.source.label, fault.Invalid.Errorf("record %.60q has no vector, and other records do", e.ID))
		} else if e.dims() != meta.Dims {
			return meta, nil, fault.In(e.source.label, wrongSize(e, meta.Dims))
		}
	}
	return meta, entries, nil
}

// format returns the format of the record with the lowest id, so that it is the same after any series of updates.
func (s *draftSource) format() string {
	if len(s.entries) == 0 {
		return "empty"
	}
	return s.entries[slices.Min(slices.Collect(maps.Keys(s.entries)))].Format()
}

func putRecords(w *section.Writer, meta Meta, entries []*entry) (serverOf []uint32) {
	type server struct{ source, group string }
	numbers := map[server]uint32{}
	var groups []string
	var sources []uint32
	serverOf, kinds := make([]uint32, len(entries)), make([]catalog.Kind, len(entries))
	keys, tokens := make([]uint64, 0, 2*len(entries)), make([]uint32, len(entries))
	for i, e := range entries {
		number, known := numbers[server{e.source.label, e.Group}]
		if !known {
			source, _ := slices.BinarySearchFunc(meta.Sources, e.source.label, func(s Source, label string) int { return strings.Compare(s.Label, label) })
			number = uint32(len(groups))
			groups, sources = append(groups, e.Group), append(sources, uint32(source))
			numbers[server{e.source.label, e.Group}] = number
		}
		serverOf[i], kinds[i], tokens[i] = number, e.Kind, uint32(e.Tokens())
		for _, name := range [...]string{e.ID, e.Name} {
			keys = append(keys, uint64(section.Hash(text.Key(name)))<<32|uint64(i))
		}
	}
	order.Sort(keys)
	w.PutStrings("RIDS", len(entries), func(i int) string { return entries[i].ID })
	w.PutStrings("RNAM", len(entries), func(i int) string { return entries[i].Name })
	w.PutStrings("RJSN", len(entries), func(i int) string { return entries[i].JSON })
	section.Put(w, "RKND", kinds)
	section.Put(w, "RTOK", tokens)
	section.Put(w, "RSRV", serverOf)
	w.PutStrings("SGRP", len(groups), func(i int) string { return groups[i] })
	section.Put(w, "SSRC", sources)
	section.Put(w, "NKEY", slices.Compact(keys))
	return serverOf
}

// putFields reads the documents twice: for their fields' types, then for the values.
func (d *Draft) putFields(w *section.Writer, entries []*entry, step Step) error {
	var fields field.Builder
	each := func(visit func(*field.Source, int, string)) error {
		for i, e := range entries {
			if e.Kind != catalog.Document {
				continue
			}
			visit(&e.source.fields, i, e.JSON)
			if i%2048 == 2047 {
				if err := step(0, len(entries)); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if err := each(fields.Observe); err != nil {
		return err
	}
	if err := fields.DecideTypes(len(entries), func(i int) string { return entries[i].ID }); err != nil {
		return err
	}
	if err := each(fields.Fill); err != nil {
		return err
	}
	fields.Put(w)
	d.Warnings = append(d.Warnings, fields.Warnings...)
	return nil
}

// putAnalysis reads each record's JSON once, for its terms, its links and its vector.
func (d *Draft) putAnalysis(w *section.Writer, meta Meta, entries []*entry, serverOf []uint32, step Step) error {
	done := 0
	pause := func() error { return step(done, len(entries)) }
	terms, links := keyword.NewBuilder(), link.NewFinder()
	vectors := newVectorBuilder(d.model, len(entries), meta.Dims, pause)
	for i, e := range entries {
		view := e.View()
		addTerms(terms, e, &view, len(meta.Sources) > 1)
		if e.Kind == catalog.Tool {
			links.Add(i, int(serverOf[i]), e.Name, &view)
		}
		done = i
		err := vectors.add(i, e, view)
		if err == nil && i%256 == 0 {
			err = pause()
		}
		if err != nil {
			return err
		}
	}
	terms.Put(w, Scoring)
	linked := links.Links(len(entries))
	section.PutLists(w, "LINK", len(entries), func(i int) []link.Link { return linked[i] })
	vectors.put(w)
	return step(len(entries), len(entries))
}

func addTerms(terms *keyword.Builder, e *entry, view *catalog.View, amongSources bool) {
	terms.Add(keyword.Name, e.Name)
	if e.Group == "" && amongSources {
		// The file's name is indexed only among several sources. With one source, it would match every tool.
		terms.Add(keyword.Group, catalog.Stem(e.source.label))
	}
	terms.Add(keyword.Group, e.Group)
	terms.Add(keyword.Group, view.Category)
	terms.Add(keyword.Description, view.Title)
	if e.Kind == catalog.Document {
		terms.AddChunks(keyword.Description, text.Chunks(view.Description))
	} else {
		terms.Add(keyword.Description, view.Description)
	}
	if view.Path != e.Name {
		terms.Add(keyword.Params, view.Path)
	}
	for _, param := range view.Params {
		terms.Add(keyword.Params, param.Name)
		terms.Add(keyword.Params, param.About)
	}
	for _, output := range view.Outputs {
		terms.Add(keyword.Outputs, output)
	}
	terms.EndRecord()
}
