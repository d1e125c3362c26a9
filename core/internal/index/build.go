package index

import (
	"maps"
	"slices"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/index/keyword"
	"github.com/toolsift/toolsift/core/internal/index/link"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/order"
	"github.com/toolsift/toolsift/core/internal/pace"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/text"
)

// Scoring is how the keyword index weighs name, group, description, parameters and response fields.
var Scoring = keyword.BM25F{K1: 1.1, Weight: [...]float64{1.7, 1.5, 1, 0.8, 0.4}, B: [...]float64{0.6, 0.6, 0.6, 0.75, 0.5}}

// usualLengths stands in for the mean lengths of those fields in a large index of tools. With the true
// means, every update would change every posting.
var usualLengths = keyword.Averages{3, 4, 16, 16, 8}

// Step is a progress callback, which is called between bounded amounts of work. If it returns an error, the work stops.
type Step func(done, total int) error

// Build makes the index, and uses the draft up. The bytes depend on the draft's content alone, not on the
// order of the changes that made it.
func (d *Draft) Build(step Step) (*Index, error) {
	if d.update != nil {
		return d.buildUpdate(step)
	}
	return d.buildFile(surroundings{}, step)
}

// surroundings describes the records of the segments that a new one will be searched beside.
type surroundings struct{ records, dims int }

func (d *Draft) buildFile(rest surroundings, step Step) (built *Index, err error) {
	at := progress{step: step}
	for _, source := range d.sources {
		at.total += len(source.entries)
	}
	err = pace.Run(at.report, func(pacer *pace.Pacer) error {
		data, err := d.file(rest, &at, pacer)
		if err == nil {
			built, err = Open(data)
		}
		return err
	})
	return built, err
}

// progress counts the records that have been analysed.
type progress struct {
	step        Step
	done, total int
}

func (p *progress) report() error { return p.step(p.done, p.total) }

// file makes the sections in the order that holds least at once: each builder is freed before the next one grows.
func (d *Draft) file(rest surroundings, at *progress, pacer *pace.Pacer) ([]byte, error) {
	meta, entries, err := d.sorted(rest, pacer)
	if err != nil {
		return nil, err
	}
	w, columns, analysis := section.Writer{Pacer: pacer}, section.Writer{Pacer: pacer}, section.Writer{Pacer: pacer}
	w.PutJSON("META", meta)
	moveJSON(entries, pacer)
	serverOf, json := putRecords(&w, meta, entries)
	docs := documentsOf(entries, json)
	var fields field.Builder
	docs.each(pacer, fields.Observe)
	if err := fields.DecideTypes(len(entries), func(i int) string { return entries[i].ID }); err != nil {
		return nil, err
	}
	if err := d.putAnalysis(&analysis, meta, entries, serverOf, rest, at); err != nil {
		return nil, err
	}
	fields.StartColumns()
	docs.each(pacer, fields.Fill)
	fields.Put(&columns)
	d.Warnings = append(d.Warnings, fields.Warnings...)
	w.Take(&columns)
	w.Take(&analysis)
	at.done = at.total
	if err := at.report(); err != nil {
		return nil, err
	}
	return w.Bytes(Format)
}

func (d *Draft) sorted(rest surroundings, pacer *pace.Pacer) (Meta, []*entry, error) {
	meta := Meta{Analyzer: text.AnalyzerVersion, Sources: []Source{}}
	var entries []*entry
	for _, label := range order.Keys(d.sources) {
		source := d.sources[label]
		if rest.records > 0 && len(source.entries) == 0 {
			continue
		}
		meta.Sources = append(meta.Sources, Source{label, source.format(pacer), len(source.entries), source.fields.Given})
		entries = slices.AppendSeq(entries, maps.Values(source.entries))
		source.entries = nil
	}
	if count := rest.records + len(entries); count > catalog.MaxRecords {
		return meta, nil, fault.Limit.Errorf("there are %d records, over the limit of %d", count, catalog.MaxRecords)
	}
	entries = byID(entries, pacer)
	if d.model != nil {
		meta.Model, meta.Fingerprint, meta.Dims = d.model.Name, d.model.Fingerprint, d.model.Dims
		return meta, entries, nil
	}
	meta.Dims = d.dims
	if rest.records > 0 {
		meta.Dims = rest.dims
	} else if at := slices.IndexFunc(entries, func(e *entry) bool { return e.stored != nil }); at >= 0 {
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

// byID keeps the order of the sources among records that share an id.
func byID(entries []*entry, pacer *pace.Pacer) []*entry {
	sorted := make([]*entry, len(entries))
	for i, place := range section.SortedPlaces(len(entries), func(i int) string { return entries[i].ID }, pacer) {
		sorted[i] = entries[place]
	}
	return sorted
}

// format returns the format of the record with the lowest id, so that it is the same after any series of updates.
func (s *draftSource) format(pacer *pace.Pacer) string {
	if len(s.entries) == 0 {
		return "empty"
	}
	var lowest *entry
	for _, e := range s.entries {
		pacer.Add(pace.Item)
		if lowest == nil || e.ID < lowest.ID {
			lowest = e
		}
	}
	return lowest.Format()
}

// documents is what the columns are made from. It has an item for each record.
type documents struct {
	sources []*field.Source // nil for a tool
	json    []string
}

func documentsOf(entries []*entry, json []string) documents {
	sources := make([]*field.Source, len(entries))
	for i, e := range entries {
		if e.Kind == catalog.Document {
			sources[i] = &e.source.fields
		}
	}
	return documents{sources, json}
}

func (d documents) each(pacer *pace.Pacer, visit func(source *field.Source, record int, json string)) {
	for i, source := range d.sources {
		if source != nil {
			pacer.Add(len(d.json[i]))
			visit(source, i, d.json[i])
		}
	}
}

// putAnalysis reads each record's JSON once, for its terms, its links and its vector.
func (d *Draft) putAnalysis(w *section.Writer, meta Meta, entries []*entry, serverOf []uint32, rest surroundings, at *progress) error {
	hasDocuments := false
	terms, links := keyword.NewBuilder(), link.NewFinder()
	vectors := newVectorBuilder(d.model, len(entries), meta.Dims, at.report)
	for i, e := range entries {
		view := e.View()
		addTerms(terms, &e.Record, e.source.label, &view, len(d.sources) > 1)
		hasDocuments = hasDocuments || e.Kind == catalog.Document
		if e.Kind == catalog.Tool {
			links.Add(i, int(serverOf[i]), e.Name, &view)
		}
		at.done = i
		w.Pacer.Add(len(e.JSON))
		err := vectors.add(i, e, view)
		if err == nil && i%256 == 0 {
			err = at.report()
		}
		if err != nil {
			return err
		}
	}
	clear(entries) // they take as much memory as the postings will
	averages := usualLengths
	if hasDocuments || rest.records+len(entries) < minSegmentedRecords {
		averages = terms.Averages()
	}
	terms.Put(w, Scoring, averages)
	w.Pack()
	linked := links.Links(len(entries))
	section.PutLists(w, "LINK", len(entries), func(i int) []link.Link { return linked[i] })
	w.Pack()
	vectors.put(w)
	return nil
}

func addTerms(terms *keyword.Builder, e *catalog.Record, label string, view *catalog.View, amongSources bool) {
	terms.Add(keyword.Name, e.Name)
	if e.Group == "" && amongSources {
		// The file's name is indexed only among several sources. With one source, it would match every tool.
		terms.AddRecurring(keyword.Group, catalog.Stem(label))
	}
	terms.AddRecurring(keyword.Group, e.Group)
	terms.AddRecurring(keyword.Group, view.Category)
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
		terms.AddRecurring(keyword.Params, param.Name)
		terms.Add(keyword.Params, param.About)
	}
	for _, output := range view.Outputs {
		terms.AddRecurring(keyword.Outputs, output)
	}
	terms.EndRecord()
}
